"""Runs the real commands in a folder of their own, and reads what they wrote."""

import csv
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

BIN = Path(sys.executable).parent
csv.field_size_limit(100_000_000)


@dataclass
class Outcome:
    code: int
    stdout: str
    stderr: str
    out: Path
    origin: str = ""

    @property
    def output(self):
        return self.stdout + self.stderr

    @property
    def summary(self):
        return json.loads((self.out / "summary.json").read_text())

    def table(self, name):
        """A CSV file's rows, with the crawled origin taken off every URL."""
        with (self.out / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        own = self.origin + "/" if self.origin else "/"
        return [{column: value.replace(own, "/") for column, value in row.items()} for row in rows]

    @cached_property
    def pages(self):
        rows = self.table("pages")
        assert len({row["url"] for row in rows}) == len(rows), "a URL has two rows"
        return {row["url"]: row for row in rows}

    @cached_property
    def issues(self):
        return self.table("issues")

    def found(self, rule):
        """The URLs on which the rule fired."""
        return {issue["url"] for issue in self.issues if issue["rule"] == rule}


class Workspace:
    def __init__(self, folder, database=None):
        self.folder = Path(folder)
        self.folder.mkdir(exist_ok=True)
        (self.folder / "scrapy.cfg").write_text("[settings]\ndefault = seoaudit.settings\n")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("SEOAUDIT_") and "proxy" not in k.lower()}
        self.env["PYTHONPATH"] = str(self.folder)
        if database:
            self.env["SEOAUDIT_DATABASE_URL"] = database
        self._count = 0

    def write(self, name, content):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def spawn(self, program, *arguments, **popen):
        return subprocess.Popen(
            [BIN / program, *map(str, arguments)],
            cwd=self.folder,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,
            **popen,
        )

    def wait(self, process, out=None, origin="", seconds=120):
        try:
            stdout, stderr = process.communicate(timeout=seconds)
        finally:
            process.kill()
        return Outcome(process.returncode, stdout, stderr, self.folder / (out or "out"), origin)

    def seoaudit(self, *arguments, out=None, origin=""):
        return self.wait(self.spawn("seoaudit", *arguments), out, origin)

    def begin(self, *scrapy_arguments, settings=None, popen=None, **options):
        """Start `scrapy crawl site` without waiting for it."""
        arguments = [f"-a{name}={value}" for name, value in options.items() if value is not None]
        arguments += [f"-s{name}={value}" for name, value in (settings or {}).items()]
        return self.spawn("scrapy", "crawl", "site", *arguments, *scrapy_arguments, **popen or {})

    def crawl(self, site=None, *scrapy_arguments, code=0, **options):
        """Crawl a `Server`, from its root unless `start` says otherwise, and expect that exit code."""
        self._count += 1
        options = {"start": site and site.url, "out": f"out{self._count}"} | options
        outcome = self.wait(self.begin(*scrapy_arguments, **options), options["out"], site.origin if site else "")
        assert outcome.code == code, outcome.output
        return outcome
