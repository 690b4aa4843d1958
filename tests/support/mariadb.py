"""A MariaDB server of the tests' own, in a temporary folder."""

import getpass
import itertools
import os
import shutil
import subprocess

import pymysql
import pytest

from tests.support.server import free_port, wait_for

PATH = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
PASSWORD = "s3cret-of-the-database"


class MariaDB:
    def __init__(self, folder):
        self.program = shutil.which("mariadbd", path=PATH)
        if not self.program:
            pytest.skip("MariaDB is not installed: apt-get install mariadb-server, or brew install mariadb")
        self.folder, self.port, self._numbers = folder, free_port(), itertools.count(1)
        # Defaults as wrong as a real server's may be: latin1, and a collation that ignores case.
        self._shared = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
        self._shared += ["--innodb-log-file-size=16M", f"--tmpdir={folder}", "--character-set-server=latin1"]
        install = [shutil.which("mariadb-install-db", path=PATH), *self._shared, "--skip-test-db"]
        subprocess.run([*install, "--auth-root-authentication-method=normal"], check=True, capture_output=True)
        self.start()
        self.execute(f"CREATE USER audit@'127.0.0.1' IDENTIFIED BY '{PASSWORD}'")

    def start(self):
        listen = [f"--port={self.port}", "--bind-address=127.0.0.1", f"--socket={self.folder}/s", "--skip-name-resolve"]
        self.process = subprocess.Popen([self.program, *self._shared, *listen], stderr=subprocess.DEVNULL)
        wait_for(self._answers)

    def _answers(self):
        assert self.process.poll() is None, "mariadbd ended"
        try:
            return self.execute("SELECT 1")
        except pymysql.OperationalError:
            return False

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def execute(self, statement):
        with pymysql.connect(host="127.0.0.1", port=self.port, user="root") as connection:
            cursor = connection.cursor()
            cursor.execute(statement)
            return cursor.fetchall()

    def new_database(self):
        name = f"audits{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name}")
        self.execute(f"GRANT ALL ON {name}.* TO audit@'127.0.0.1'")
        return f"mysql://audit:{PASSWORD}@127.0.0.1:{self.port}/{name}"
