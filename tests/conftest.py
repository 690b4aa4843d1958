import os
from contextlib import ExitStack

import pytest
from hypothesis import settings

from seoaudit.browser.find import ADVICE, find_browser
from tests.support.command import Workspace
from tests.support.mariadb import MariaDB
from tests.support.server import Server

pytest.register_assert_rewrite("tests.rules.examples")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


@pytest.fixture
def serve():
    """Starts servers that end with the test."""
    with ExitStack() as stack:
        yield lambda routes=None, **how: stack.enter_context(Server(routes, **how))


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture(scope="session")
def browser():
    """The program that the crawls will render with."""
    return find_browser(None) or pytest.skip(f"No browser was found. {ADVICE}")


@pytest.fixture(scope="session")
def mariadb(tmp_path_factory):
    server = MariaDB(tmp_path_factory.mktemp("db"))
    yield server
    server.stop()


@pytest.fixture(params=["sqlite", "mysql"])
def either(request, tmp_path):
    """A workspace on each database in turn."""
    return Workspace(tmp_path, request.getfixturevalue("mariadb").new_database() if request.param == "mysql" else None)


def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a slow site or a timeout."""
    return min(os.cpu_count() + 1, 12)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("CI allows no skipped test", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
