import gzip
import re
from dataclasses import dataclass, field
from email.utils import formatdate
from random import Random
from secrets import token_hex
from types import SimpleNamespace

import pytest

from seoaudit import __version__
from seoaudit.crawl.delta import why_in_full
from seoaudit.model import Site
from seoaudit.options import Options
from tests.support.command import Workspace
from tests.support.server import Reply, Server, html, text, urlset

WORDS = [first + second for first in ("ba", "ko", "mi", "tu", "re") for second in ("lan", "der", "sok", "pim", "vu")]
HEADS = [
    "",
    '<meta name="robots" content="noindex">',
    '<meta name="description" content="The same words">',
    '<link rel="canonical" href="ORIGIN/1">',
    '<meta http-equiv="refresh" content="0; url=/2">',
]
HEADERS = [{}, {"X-Robots-Tag": "noindex"}, {"Link": '<ORIGIN/3>; rel="canonical"'}, {"Refresh": "0; url=/4"}]
OPTIONS = {"export": "pages,issues,links,resources,images,content", "render": "html", "auth": "me:pw"}


@dataclass
class Served:
    """A page with new tokens in every answer, which honours its validator."""

    validator: str | None
    title: str
    words: str
    links: list
    head: str = ""
    headers: dict = field(default_factory=dict)
    status: int = 200
    version: int = 0
    unmodified: int = 0

    def __call__(self, seen):
        mark = f'"{self.version}"' if self.validator == "ETag" else formatdate(self.version, usegmt=True)
        headers = self.headers | ({self.validator: mark} if self.validator else {}) | {"Content-Encoding": "gzip"}
        if self.status != 200:
            return Reply("Gone", self.status, {"Location": "/5"} if self.status == 301 else {})
        if mark in (seen.headers["If-None-Match"], seen.headers["If-Modified-Since"]):
            self.unmodified += 1
            return Reply(status=304, headers=headers | {"Content-Type": None, "Content-Length": None})
        token = token_hex(8)
        head = f'{self.head}<meta name="csrf-token" content="{token}"><style nonce="{token}"></style>'
        body = f'<main><h1>{self.title}</h1><p>{self.words}</p><img src="/photo.png"></main>'
        source = html(*self.links, title=self.title, head=head, body=body)
        # Not packed, so that its size does not depend on the token.
        packed = gzip.compress(source.replace("ORIGIN", f"http://{seen.headers['Host']}").encode(), 0)
        return Reply(packed, headers=headers)


class Changing:
    def __init__(self, site, outside):
        self.site, self.outside, self.pages = site, outside, []
        random = Random(0)
        for _ in range(60):
            self.add(random)
        paths = [f"/{number}" for number in range(60)]
        site.routes["/"] = Served("ETag", "Home", "Welcome", [*paths[:45], outside.url, "/my/password"])
        # Neither is a sign of a lost login, although a 304 does not show the form.
        site.routes["/my/password"] = Served("ETag", "Password", '<form><input type="password"></form>', ["/my/admin"])
        site.routes["/my/admin"] = Reply("Forbidden", 403)
        site.routes["/sitemap.xml"] = urlset(*paths[20:])
        site.routes["/photo.png"] = text("image", "image/png")

    def add(self, random):
        number = len(self.pages)
        links = [f"/{random.randrange(number + 5)}" for _ in range(3)]
        validator = ("ETag", "Last-Modified", None)[number % 3]
        self.pages.append(Served(validator, f"Page {number}", " ".join(random.choices(WORDS, k=120)), links))
        self.site.routes[f"/{number}"] = self.pages[-1]
        return f"/{number}"

    def edit(self, random):
        page, other = random.sample(self.pages, 2)
        name, value = random.choice(
            [
                ("title", other.title),
                ("words", other.words),
                ("links", page.links[1:]),
                ("links", [*page.links, None]),
                ("head", random.choice(HEADS)),
                ("status", random.choice((404, 410, 301)) if page.status == 200 else 200),
            ]
        )
        setattr(page, name, [link or self.add(random) for link in value] if name == "links" else value)
        page.version += 1

    def change(self, random):
        for _ in range(25):
            self.edit(random)
        for page in [page for page in self.pages if page.headers] + random.sample(self.pages, 12):
            page.headers = {} if page.headers else random.choice(HEADERS)  # which leaves the validator as it is


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """A first crawl, then rounds of edits with a delta and a full crawl. Each delta is the next round's baseline."""
    work = Workspace(tmp_path_factory.mktemp("delta"))
    with Server() as site, Server({"/": "Here"}) as outside:
        changing = Changing(site, outside)
        first = last = work.crawl(site, mode="delta", **OPTIONS)
        outside.routes["/"] = site.routes["/photo.png"] = Reply(status=404)
        rounds = []
        for seed in (1, 2):
            changing.change(Random(seed))
            options = OPTIONS | {"baseline": last.summary["run"]}
            last = work.crawl(site, mode="delta", settings={"LOG_LEVEL": "INFO", "STATS_DUMP": 1}, **options)
            rounds.append((last, work.crawl(site, **options)))
        yield SimpleNamespace(first=first, rounds=rounds, pages=changing.pages, outside=outside.url)


def rows(outcome, table):
    return sorted(sorted((row | {"response_ms": ""}).items()) for row in outcome.table(table))


@pytest.mark.parametrize("table", OPTIONS["export"].split(","))
def test_after_random_edits_a_delta_gives_what_a_full_crawl_gives(runs, table):
    for delta, full in runs.rounds:
        assert rows(delta, table) == rows(full, table) != []


def test_a_delta_is_complete_and_sees_the_same_changes(runs):
    for delta, full in runs.rounds:
        assert (delta.summary["complete"], delta.summary["in_full"]) == (True, None)
        assert delta.summary["changes"] == full.summary["changes"]
        assert delta.summary["score"] == full.summary["score"]


def test_unchanged_pages_are_not_parsed_with_either_validator_or_with_none(runs):
    assert {page.validator for page in runs.pages if page.unmodified} == {"ETag", "Last-Modified"}
    spared = sum(int(re.search(r"'seoaudit/unchanged': (\d+)", delta.output)[1]) for delta, _ in runs.rounds)
    assert spared > sum(page.unmodified for page in runs.pages) + 20


def test_outside_links_and_resources_of_unchanged_pages_are_checked_again(runs):
    for outcome, status in ((runs.first, "200"), (runs.rounds[0][0], "404")):
        assert {row["status"] for row in outcome.table("links") if row["target"] == runs.outside} == {status}
        assert {row["status"] for row in outcome.table("resources")} == {status}


def test_without_a_baseline_a_delta_crawls_in_full_and_says_so(runs):
    assert runs.first.summary["in_full"] == "there is no baseline"
    assert "Crawled in full, since there is no baseline" in runs.first.stdout


@pytest.mark.parametrize(
    ("options", "baseline", "why"),
    [
        ({"concurrency": 1, "max_pages": 5}, {}, None),
        ({"user_agent": "googlebot"}, {}, "user_agent differs from the baseline's"),
        ({"content_selector": "main"}, {}, "content_selector differs from the baseline's"),
        ({"keep_html": True}, {}, "pipelines, queries or keep_html need every page's HTML"),
        ({}, {"summary": {"version": "0"}}, "the baseline is from another release"),
        ({}, {"site": Site(["example.org"])}, "the baseline's site had other hosts"),
    ],
)
def test_a_baseline_that_was_made_otherwise_is_not_carried_forward(options, baseline, why):
    same = {"options": Options(start="example.com"), "summary": {"version": __version__}, "site": Site(["example.com"])}
    run = SimpleNamespace(baseline=lambda: SimpleNamespace(**same | baseline), site=same["site"])
    assert why_in_full(run, Options(start="example.com", **options), shares_html=False) == why


def test_a_page_whose_content_came_from_a_script_is_rendered_again(browser, serve, work):
    def script(title):
        return text(f"document.getElementById('root').innerHTML = '<h1>{title}</h1>'", "text/javascript")

    shell = Reply(html(body='<div id="root"></div><script src="/app.js"></script>'), headers={"ETag": '"1"'})
    site = serve({"/": lambda seen: Reply(status=304) if seen.headers["If-None-Match"] else shell})
    for title in ("Before", "After"):
        site.routes["/app.js"] = script(title)
        outcome = work.crawl(site, mode="delta", export="pages")
        assert outcome.pages["/"]["h1"] == title
    assert outcome.summary["in_full"] is None
