"""One audited site, partly repaired, and each way of looking at it again."""

import json
from types import SimpleNamespace

import pytest

from seoaudit.analysis.compare import Comparison
from seoaudit.cli.main import main
from seoaudit.rules.registry import load_rules
from seoaudit.rules.runner import Runner
from seoaudit.store import schema
from seoaudit.store.database import Database
from seoaudit.store.runs import Run
from tests.rules.examples import database_of
from tests.rules.test_changes import page
from tests.support.command import Workspace
from tests.support.server import Reply, Server, redirect, text, urlset

DOWN = Reply("Not now", 403)
LINKED = ["/t1", "/t2", "/t3", "/a1", "/a2", "/b1", "/b2", "/c1", "/c2", "/links", "/hub"]
TARGETS = ["/restored", "/still", "/guarded", "/via"]
BEFORE = {
    "/": page("/", *LINKED),
    **{path: page(path, title="") for path in ("/t1", "/t2", "/t3")},
    **{f"/{pair}{n}": page(f"/{pair}{n}", title=f"Twins {pair}") for pair in "abc" for n in (1, 2)},
    **{path: page(path) for path in ("/adopted", "/orphan", "/child")},
    "/links": page("/links", *TARGETS, "/unlinked"),
    "/via": redirect("/end"),
    "/hub": page("/hub", "/child"),
    "/robots.txt": text("User-agent: *\nDisalow: /private\nSitemap: ORIGIN/sitemap.xml"),
    "/sitemap.xml": text(urlset("/", "/adopted", "/orphan").body.replace("</loc>", "</loc><lastmod>soon</lastmod>", 1)),
}
REPAIRS = {
    "/": page("/", *LINKED, "/adopted"),
    **{path: page(path) for path in ("/t1", "/a2", "/restored")},
    **dict.fromkeys(("/t3", "/c2", "/guarded", "/end", "/hub"), DOWN),
    "/links": page("/links", *TARGETS),
    "/robots.txt": text("User-agent: *\nDisallow: /private\nSitemap: ORIGIN/sitemap.xml"),
}


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("verify"))
    with Server(BEFORE) as site:
        first = work.crawl(site, project_name="shop", render="html")
        site.routes |= REPAIRS
        yield SimpleNamespace(work=work, site=site, first=first, database=Database(database_of(work)))


def verify(audited, rule, *more):
    """The exit code, the answers by URL and target, and the paths that were asked for."""
    audited.site.seen.clear()
    runs = audited.database.read(schema.runs.select())
    outcome = audited.work.seoaudit("verify", 1, "--rule", rule, *more)
    assert audited.database.read(schema.runs.select()) == runs
    for table in schema.RUN_TABLES:
        assert not audited.database.read(table.select().where(table.c.run_id.not_in([run.id for run in runs])))
    lines = outcome.stdout.replace(audited.site.origin, "").splitlines()[:-1]
    assert lines, outcome.output
    answers = {" ".join(line[17:].split()): line[:15].strip() for line in lines}
    return outcome.code, answers, set(audited.site.paths()) - {"/robots.txt"}


def test_a_page_rule_asks_for_its_pages_alone(audited):
    answers = {"/t1": "fixed", "/t2": "still present", "/t3": "could not check"}
    assert verify(audited, "title-empty") == (3, answers, set(answers))


def test_a_link_rule_asks_for_both_ends_and_follows_redirects(audited):
    code, answers, asked = verify(audited, "link-to-broken")
    assert (code, asked) == (3, {"/links", "/unlinked", "/end", *TARGETS})
    assert answers == {
        "/links /restored": "fixed",
        "/links /unlinked": "fixed",
        "/links /still": "still present",
        "/links /guarded": "could not check",
        "/links /via": "could not check",
    }


def test_a_duplicate_is_fixed_by_its_twin_but_not_by_a_twin_that_cannot_be_read(audited):
    by_pair = {"a": "fixed", "b": "still present", "c": "could not check"}
    answers = {f"/{pair}{n}": answer for pair, answer in by_pair.items() for n in (1, 2)}
    assert verify(audited, "title-duplicate") == (3, answers, set(answers))


def test_an_orphan_is_fixed_by_a_fresh_link_and_never_confirmed_by_a_few_pages(audited):
    code, answers, asked = verify(audited, "orphan-page")
    assert (code, answers) == (1, {"/adopted": "fixed", "/orphan": "could not check"})
    assert not asked & set(LINKED)


def test_one_url_can_be_chosen_and_robots_txt_is_read_afresh(audited):
    code, answers, _ = verify(audited, "robots-txt-misspelt-field", "--url", "/")
    assert (code, set(answers.values())) == (0, {"fixed"})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--rule", "title-emty"], "title-empty"),
        (["--rule", "redirect-loop"], "has no finding of redirect-loop"),
        (["--rule", "title-empty", "--url", "/a1"], "has no finding of title-empty on"),
    ],
)
def test_wrong_usage_is_named(audited, capsys, arguments, message):
    assert main(["verify", "1", *arguments, "--database", database_of(audited.work)]) == 2
    assert message in capsys.readouterr().err


def since_the_audit(audited, outcome):
    old, new = Run(audited.database, 1), Run(audited.database, outcome.summary["run"])
    changes = Comparison(old, new, Runner(load_rules(), new.config), new.summary).changes()
    return {(one.name, one.url.removeprefix(outcome.origin), one.change) for one in changes}


def test_a_validation_fetches_the_given_urls_alone_and_settles_nothing_else(audited):
    site = audited.site
    site.seen.clear()
    listed = json.dumps([site.origin + path for path in ("/t1", "/a1", "/links")])
    outcome = audited.work.crawl(site, start=None, listed=listed, mode="validate", render="html")
    assert set(site.paths()) == {"/robots.txt", "/t1", "/a1", "/links"}
    assert outcome.pages["/still"]["outcome"] == "skipped" and outcome.summary["changes"] is None
    changes = since_the_audit(audited, outcome)
    fixed = {(name, url) for name, url, change in changes if change in ("fixed", "missing")}
    assert fixed == {("title-empty", "/t1"), ("link-to-broken", "/links")}
    assert ("title-duplicate", "/a1", "not rechecked") in changes


def test_a_validation_without_urls_takes_the_projects_top_pages(audited):
    audited.site.seen.clear()
    audited.work.crawl(audited.site, start=None, project_name="shop", mode="validate", render="html")
    indexable = {url for url, row in audited.first.pages.items() if row["indexable"] == "true"}
    assert set(audited.site.paths()) - {"/robots.txt"} == indexable


def test_another_host_is_paired_and_a_page_behind_an_unread_one_is_not_missing(audited, serve):
    outcome = audited.work.crawl(serve(BEFORE | REPAIRS), render="html")
    changes = since_the_audit(audited, outcome)
    assert {(name, url) for name, url, change in changes if change == "changed" and name in ("title", "status")} == {
        *(("title", url) for url in ("/t1", "/a2")),
        *(("status", url) for url in ("/t3", "/c2", "/guarded", "/end", "/hub", "/restored")),
    }
    assert not [one for one in changes if one[2] == "missing"]
    assert {("title-duplicate", "/a1", "fixed"), ("title-duplicate", "/c1", "not rechecked")} <= changes
    assert ("sitemap-lastmod-invalid", "/sitemap.xml", "persisting") in changes
