"""What the benchmarks share: a served site, and the time and memory of a whole command."""

import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

BIN = Path(sys.executable).parent
OPTIONS = {"concurrency": 16, "external": "off", "resources": "none", "max_pages": 0}


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the resident memory of all its processes together
    output: str

    def stat(self, name):
        """From the statistics at the end of Scrapy's log."""
        found = re.search(rf"'{name}': ([\d.]+)", self.output)
        return float(found[1]) if found else 0


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def serving(*command):
    """Runs a server that takes --port, and gives its origin."""
    port = free_port()
    server = subprocess.Popen([*command, "--port", str(port)], stdout=subprocess.DEVNULL)
    try:
        for _ in range(1200):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0 or server.poll() is not None:
                    break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


def measure(command, folder=None, **environment):
    began = time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, cwd=folder, env=os.environ | environment, stdout=log, stderr=log)
        threading.Thread(target=sample, args=(process, sizes := [0]), daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        seconds = time.perf_counter() - began
        log.seek(0)
        output = log.read()
    if status:
        sys.exit(f"{command} failed:\n{output}")
    return Cost(seconds, max(usage.ru_maxrss / 1024, max(sizes) / 2**20), output)


def sample(process, sizes):
    while process.returncode is None:
        with suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            sizes.append(sum(member.memory_info().rss for member in [parent, *parent.children()]))
        time.sleep(0.5)


def crawl(start, folder=None, database=None, **options):
    """`scrapy crawl site`, by default into a new SQLite database that is thrown away."""
    arguments = [f"-a{name}={value}" for name, value in (OPTIONS | {"start": start} | options).items() if value != ""]
    environment = {"SCRAPY_SETTINGS_MODULE": "seoaudit.settings", "SEOAUDIT_DATABASE_URL": database or ""}
    command = [BIN / "scrapy", "crawl", "site", "-sLOG_LEVEL=INFO", *arguments]
    with tempfile.TemporaryDirectory() as scratch:
        return measure(command, folder or scratch, **environment)


def median(costs):
    return statistics.median(cost.seconds for cost in costs)
