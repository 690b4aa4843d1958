import json
from datetime import UTC, datetime

import pytest
from sqlalchemy import select

from seoaudit.cli.main import main
from seoaudit.config import Config
from seoaudit.jobs.scheduler import tick
from seoaudit.model import Site
from seoaudit.options import Options
from seoaudit.store import schema
from seoaudit.store.crew import enlist
from seoaudit.store.database import Database
from seoaudit.store.projects import saved_project
from seoaudit.store.runs import Run

START = "http://127.0.0.1:9/"  # never crawled
HOUR, DAY = 3600, 86400
FIRST = datetime(2090, 1, 31, 3, tzinfo=UTC).timestamp()


class Desk:
    """The schedule command in this process, with a clock and launches that the test controls."""

    def __init__(self, address, capsys, hook):
        self.address, self.capsys, self.hook = address, capsys, hook
        self.database = Database(address)
        self.started = []

    def command(self, *arguments, code=0):
        ended = main(["schedule", *map(str, arguments), "--database", self.address])
        output = "".join(self.capsys.readouterr())
        assert ended == code, output
        return output

    def add(self, *more, every="daily", code=0):
        timing = "--every", every, "--at", "2090-01-31T03:00"
        return self.command("add", START, *timing, "--project-name=shop", "--webhook", self.hook.url, *more, code=code)

    def tick(self, now):
        """Returns how many runs it started."""
        before = len(self.started)
        tick(self.database, now, lambda database, schedule, job_id: self.started.append(job_id))
        return len(self.started) - before

    def run(self, state="finished", *, job=None, alive=False, **options):
        """A stored run of the project, as a crawl would leave it."""
        options = Options.parse(self.project.options | options).model_dump(mode="json")

        def create(connection):
            run_id = Run.create(connection, "shop", options, Config(), Site())
            if job:
                connection.execute(schema.jobs.insert().values(run_id=run_id, id=job))
            if alive:
                enlist(connection, run_id, "worker")
            return run_id

        run = Run(self.database, self.database.write(create))
        run.update(state=state, summary={"outage": None})
        return run

    def rows(self, table):
        return self.database.read(select(table).order_by(table.c.id))

    @property
    def project(self):
        return saved_project(self.database, "shop")

    @property
    def told(self):
        return [(message["events"], message["reason"]) for message in (json.loads(x.body) for x in self.hook.seen)]


@pytest.fixture
def desks(tmp_path, capsys, serve, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")
    made = []
    yield lambda address=None: made.append(Desk(address or "sqlite:///my.db", capsys, serve({"/": ""}))) or made[-1]
    for desk in made:
        desk.database.close()


@pytest.fixture
def desk(desks):
    return desks()


@pytest.fixture
def either_desk(desks, either):
    return desks(either.env.get("SEOAUDIT_DATABASE_URL"))
