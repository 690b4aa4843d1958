import pytest

from seoaudit.cli.main import main
from seoaudit.config import Config
from seoaudit.errors import UsageError
from seoaudit.model import Site
from seoaudit.options import Options
from seoaudit.store.baseline import choose_baseline
from seoaudit.store.database import Database
from seoaudit.store.history import delete_run
from seoaudit.store.runs import ADMINISTRATOR, Run
from tests.rules.examples import database_of
from tests.support.command import Workspace
from tests.support.server import Reply, Server, html, text, urlset

START = {"start": "https://shop.test/"}


@pytest.fixture
def database(tmp_path):
    return Database(f"sqlite:///{tmp_path}/runs.db", create=True)


def stored(database, options=None, **row):
    options = Options.parse(START | (options or {})).model_dump(mode="json")
    run = Run(database, database.write(lambda connection: Run.create(connection, "shop", options, Config(), Site())))
    run.update(**{"state": "finished", "summary": {"outage": False}} | row)
    return run.id


def chosen(database, **options):
    run = choose_baseline(database, "shop", ADMINISTRATOR, Options.parse(START | options))
    return run and run.id


@pytest.mark.parametrize(
    ("options", "row", "serves"),
    [
        ({"concurrency": 1, "mode": "delta"}, {}, True),
        ({"start": "https://shop.test/blog/"}, {}, False),
        ({"scope": "subdomains"}, {}, False),
        ({"exclude": "/admin/*"}, {}, False),
        ({"mode": "validate", "scope": "host"}, {}, False),
        ({}, {"summary": {"outage": True}}, False),
        ({}, {"state": "paused"}, False),
        ({}, {"project": "other"}, False),
        ({}, {"owner": "other"}, False),
    ],
)
def test_the_baseline_is_the_latest_like_run(database, options, row, serves):
    older, latest = stored(database), stored(database, options, **row)
    assert chosen(database) == (latest if serves else older)


def test_a_baseline_can_be_named_or_declined(database):
    unlike, _ = stored(database, {"scope": "folder"}), stored(database)
    assert chosen(database, baseline=str(unlike)) == unlike
    assert chosen(database, baseline="None") is None


@pytest.mark.parametrize(("row", "message"), [({"owner": "other"}, "no run 1"), ({"state": "paused"}, "is paused")])
def test_a_named_baseline_has_to_be_ones_own_and_finished(database, row, message):
    with pytest.raises(UsageError, match=message):
        chosen(database, baseline=str(stored(database, **row)))


@pytest.fixture(scope="module")
def downturn(tmp_path_factory):
    """Most pages go down, and robots.txt and the sitemap say the same in another order."""
    work = Workspace(tmp_path_factory.mktemp("downturn"))
    files = {"/robots.txt": text("User-agent: *\nDisallow: /x\nDisallow: /y"), "/sitemap.xml": urlset("/", "/a")}
    with Server({"/": html("/a", "/b"), "/a": html(), "/b": html()} | files) as site:
        first = work.crawl(site, render="html")
        site.routes |= dict.fromkeys(("/a", "/b"), Reply(status=500)) | {
            "/robots.txt": text("# Ours\nuser-agent: *\ndisallow: /y\ndisallow: /x"),
            "/sitemap.xml": urlset("/a", "/"),
        }
        return database_of(work), first, work.crawl(site, render="html", settings={"RETRY_TIMES": 0})


def test_a_run_with_most_pages_down_had_an_outage(downturn):
    assert [outcome.summary["outage"] for outcome in downturn[1:]] == [False, True]


def test_another_order_of_rules_or_entries_is_no_change(downturn):
    assert {issue["rule"] for issue in downturn[2].issues if issue["category"] == "changes"} == {"became-broken"}


def test_what_a_run_found_outlives_its_baseline(downturn):
    address, _, outcome = downturn
    before = outcome.summary
    delete_run(Run(Database(address), 1))
    assert main(["analyse", "2", "--database", address]) == 0
    after = Run(Database(address), 2).summary
    assert (after["changes"], after["issues"]) == (before["changes"], before["issues"])
    assert after["changes"]["regressions"] == 2
