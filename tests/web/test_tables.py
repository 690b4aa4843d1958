"""The tables hold what the exports hold, however they are sorted, filtered and paged."""

from urllib.parse import urlencode

import pytest

from seoaudit.store.database import Database
from seoaudit.store.runs import Run
from seoaudit.web import paging
from seoaudit.web.tables import LISTINGS
from tests.support.command import Workspace
from tests.support.dashboard import serving
from tests.support.server import Server, html, redirect, text

SIZE = 620


def page(n):
    pictures = f'<img src="/{n % 3}.png"{" alt=Hat width=9 height=9" * (n % 2)}>' if n < 60 else ""
    links = "/", f"/{(n + 1) % SIZE}", *(["/gone", "/old", "mailto:a@a.test"] if n % 100 == 7 else [])
    return html(*links, title=f"{'Ärger' if n % 9 else '100%'} {n % 40}" if n % 50 else "", body=pictures)


@pytest.fixture(scope="module", params=["sqlite", "mysql"])
def stored(request, tmp_path_factory):
    database = request.getfixturevalue("mariadb").new_database() if request.param == "mysql" else None
    work = Workspace(tmp_path_factory.mktemp("tables"), database)
    routes = {f"/{n}": page(n) for n in range(SIZE)} | {"/old": redirect("/1")}
    routes |= {"/0.png": text("x" * 300_000, "image/png"), "/1.png": text("x", "image/png")}
    with Server(routes | {"/": html(*(f"/{n}" for n in range(0, SIZE, 5)))}) as site:
        outcome = work.crawl(site, export="pages,issues,links,images,resources", concurrency=16)
    with serving(work) as board:
        outcome.client = board.client().sign_in("admin")
        outcome.database = database or f"sqlite:///{work.folder}/audits/seoaudit.db"
        yield outcome


def walk(stored, name, **asked):
    """All rows, which have to be the same on the way back."""

    def ask(**cursor):
        return stored.client.call("GET", f"/runs/1/tables/{name}?{urlencode(asked | cursor)}")

    forth = [ask()]
    while forth[-1]["next"]:
        forth.append(ask(after=forth[-1]["next"]))
    assert [len(page["rows"]) for page in forth[:-1]] == [50] * (len(forth) - 1)
    back = [forth[-1]]
    while back[0]["previous"] and len(back) < 3:
        back.insert(0, ask(before=back[0]["previous"]))
    assert [page["rows"] for page in back] == [page["rows"] for page in forth[-3:]]
    return [row for page in forth for row in page["rows"]]


def column(stored, rows, *names):
    return [tuple(str(row[name] or "").replace(stored.origin + "/", "/") for name in names) for row in rows]


@pytest.mark.parametrize(
    ("name", "sort"),
    [("pages", x) for x in ("url", "status", "indexable", "bytes")]
    + [("titles", "title")]
    + [("links", "source"), ("links", "target"), ("images", "source"), ("content", "word_count")],
)
def test_sorting_loses_and_repeats_nothing(stored, name, sort):
    rising, falling = (walk(stored, name, sort=way + sort) for way in ("", "-"))
    assert falling == rising[::-1]
    values = [row[sort] for row in rising if row[sort] not in (None, "", "mailto:a@a.test")]
    assert values == sorted(values)
    if name in ("content", "titles"):
        assert len({row["url"] for row in rising}) == len(rising) == SIZE + 1
    else:
        keys = {"pages": ["url"], "links": ["source", "target"], "images": ["source", "url"]}[name]
        assert sorted(column(stored, rising, *keys)) == sorted(column(stored, stored.table(name), *keys))


@pytest.mark.parametrize(
    ("name", "asked", "keep"),
    [
        ("pages", {"status": "4xx"}, lambda row: row["status"] == "404"),
        ("pages", {"q": "ärger 3"}, lambda row: row["title"].startswith("Ärger 3")),
        ("pages", {"q": "0%"}, lambda row: "0%" in row["title"]),
        ("pages", {"issue": "title-empty"}, lambda row: row["status"] == "200" and not row["title"]),
        ("links", {"status": "3xx"}, lambda row: row["status"] == "301"),
        ("links", {"status": "4xx", "sort": "-source"}, lambda row: row["status"] == "404"),
        ("links", {"q": "MAILTO", "in": "anchor"}, lambda row: "mailto" in row["anchor"]),
        ("links", {"q": "/61", "in": "source", "status": "2xx"}, lambda row: row["source"].startswith("/61")),
        ("images", {"alt": "missing"}, lambda row: row["alt_state"] == "missing"),
        ("images", {"dimensions": "declared", "file": "heavy"}, lambda row: row["width"] and row["url"] == "/0.png"),
        ("images", {"alt": "missing", "sort": "source"}, lambda row: row["alt_state"] == "missing"),
        ("links", {"q": "/50", "in": "source", "sort": "target"}, lambda row: row["source"].startswith("/50")),
        ("images", {"file": "error"}, lambda row: row["status"] == "404"),
        ("images", {"file": "unknown size"}, lambda row: not row["bytes"]),
    ],
    ids=lambda value: "" if callable(value) else str(value),
)
def test_filters_and_searches(stored, name, asked, keep):
    keys = {"pages": ["url"], "links": ["source", "target"], "images": ["source", "url"]}[name]
    expected = sorted(column(stored, filter(keep, stored.table(name)), *keys))
    assert sorted(column(stored, walk(stored, name, **asked), *keys)) == expected != []
    count = stored.client.call("GET", f"/runs/1/tables/{name}/count?{urlencode(asked)}")["count"]
    assert count == (len(expected) if name == "pages" else None)


def test_resources_lead_to_their_pages_and_issues_to_their_findings(stored):
    files = walk(stored, "resources", kind="image", sort="-bytes")
    assert column(stored, files, "url", "kind", "bytes") == [
        ("/0.png", "image", "300000"),
        ("/1.png", "image", "1"),
        ("/2.png", "image", ""),
    ]
    users = sorted((row["source"],) for row in stored.table("resources") if row["url"] == "/0.png")
    assert sorted(column(stored, walk(stored, "uses", to=files[0]["id"]), "source")) == users
    for rule in ("link-to-broken", "title-duplicate"):
        expected = [row for row in stored.issues if row["rule"] == rule]
        found = walk(stored, "findings", issue=rule)
        assert sorted(column(stored, found, "url", "target")) == sorted(column(stored, expected, "url", "target")) != []


def test_a_search_that_runs_out_of_time_goes_on_where_it_stopped(stored, monkeypatch):
    monkeypatch.setattr(paging, "PATIENCE", 0)
    search = paging.Search(Run(Database(stored.database), 1), LISTINGS["links"], {"q": "mailto", "in": "anchor"})
    found = [search.page(None, None)]
    while found[-1]["partial"]:
        found.append(search.page(tuple(map(int, found[-1]["next"].split("."))), None))
    assert len(found) > 1
    assert [row for page in found for row in page["rows"]] == walk(stored, "links", q="mailto", **{"in": "anchor"})


def test_every_table_has_a_page_and_a_wrong_question_is_named(stored):
    for name in LISTINGS.keys() - {"findings"}:
        assert "<td data-label" in stored.client.get(f"/runs/1/{name}").text
    for query, word in (("sort=password", "sort takes"), ("colour=red", "filter takes"), ("after=x", "after")):
        assert word in stored.client.call("GET", f"/runs/1/tables/pages?{query}", 400)["error"]
