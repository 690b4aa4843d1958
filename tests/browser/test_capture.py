"""What a crawl learns from the browser."""

import gzip
import json

import pytest

from tests.browser.pages import app, png, scripted, with_home
from tests.support.command import Workspace
from tests.support.prose import prose
from tests.support.server import Reply, Server, html, redirect, text

pytestmark = pytest.mark.usefixtures("browser")
ROUTES = {"/app": ["/app/a", "/app/b"], "/app/a": ["/app/a/deep"], "/app/b": ["/app"], "/app/a/deep": []}
SETTINGS = "show([innerWidth, navigator.language, Intl.DateTimeFormat().resolvedOptions().timeZone].join(' '))"
GBK = "<meta charset=gbk><title>中文标题</title><h1>raw</h1><script src=/gbk.js></script>"
SHADOW = """
const root = document.querySelector("x-nav").attachShadow({mode: "open"});
root.innerHTML = '<a href="/in-shadow">Inside</a><slot></slot>'; show("shadow")
"""
# The H1 that each page ends with.
SHOWN = {
    "/settings": (scripted(SETTINGS), "1366 en-US UTC"),
    "/timer": (scripted("setTimeout(() => setTimeout(show, 300, 'late'), 700)"), "late"),
    "/graphql": (
        scripted("let said; for (const body of 'abcde') said = await ask('/q', {method: 'POST', body}); show(said)"),
        "e",
    ),
    "/polling": (scripted("show('polls'); setInterval(() => fetch('/tick'), 200)"), "polls"),
    "/ticking": (scripted("show('ticks'); setInterval(() => add('<i>.</i>'), 50)"), "ticks"),
    "/dialogs": (scripted("alert(1); confirm(2); prompt(3); print(); onbeforeunload = () => 'no'; show('on')"), "on"),
    "/popups": (
        scripted(
            "open('/popup'); b.click(); await ask('/tick'); show('on')",
            "<form action=/popup target=_blank><button id=b></form>",
        ),
        "on",
    ),
    "/download": (scripted("a.click(); show('on')", "<a id=a href=/file.zip download>File</a>"), "on"),
    "/back": (scripted("history.back(); await ask('/tick'); show('stays')"), "stays"),
    "/tidied": (scripted("history.replaceState(null, '', '/tidied/?tab=1#top'); show('same')"), "same"),
    "/posts": (scripted("f.submit(); show('stays')", "<form id=f method=post action=/posted></form>"), "stays"),
    "/old-library": (scripted("Array.prototype.toJSON = () => 'x'; window.JSON = null; show('read')"), "read"),
    "/shadow": (scripted(SHADOW, "<x-nav><a href=/slotted>Slotted</a></x-nav>"), "shadow"),
    "/gbk": (Reply(GBK.encode("gbk"), headers={"Content-Type": "text/html"}), "脚本"),
    "/zipped": (Reply(gzip.compress(scripted("show('once')").encode()), headers={"Content-Encoding": "gzip"}), "once"),
    "/robots": (
        scripted("show(await Promise.all(['/private/x', '/private/open', '/tick?secret=1'].map((url) => ask(url))))"),
        "refused,open,refused",
    ),
    "/worker": (scripted("new Worker('/worker.js').onmessage = (event) => show(event.data)"), "refused"),
    "/reloads": (
        scripted("if (sessionStorage.seen) show('again'); else { sessionStorage.seen = 1; location.reload() }"),
        "again",
    ),
    "/c": (scripted("show('end')"), "end"),
}
LEAVING = {
    "/at-once": scripted("location.href = '/gone'"),
    "/later": scripted("await ask('/tick'); setTimeout(() => location.replace('/c'), 200)"),
    "/meta": scripted("", head='<meta http-equiv=refresh content="0;url=/c">'),
    "/router": scripted("history.replaceState(null, '', '/only/routed')", "<a href=beside>Beside</a>"),
    "/a": redirect("/b"),
    "/get": redirect("/a.pdf", 302),
}
LOADS = scripted(
    "await Promise.all([ask('/tick'), ask('/api/missing'), ask('/private/x')]);"
    "await ask(`//plausible.io:${location.port}/event`);"
    "add('<img src=/i.png alt=a width=20 height=10 style=display:block><img src=/i.png alt=b>')",
    head="<style>@font-face { font-family: f; src: url(/f.woff2) } h1 { font-family: f }</style>",
)
FILES = {
    "/robots.txt": text("User-agent: *\nDisallow: /private/\nAllow: /private/open\nDisallow: /*?secret"),
    "/private/open": text("open"),
    "/tick": text("tock"),
    "/q": lambda seen: text(seen.body, delay=0.8 if seen.body == b"e" else 0),
    "/gbk.js": text("document.querySelector('h1').textContent = '脚本'".encode("gbk"), "text/javascript"),
    "/worker.js": text("fetch('/private/w').then(() => 'sent', () => 'refused').then(postMessage)", "text/javascript"),
    "/file.zip": text("PK", "application/zip"),
    "/b": redirect("/c", 302),
    "/a.pdf": text("%PDF-1.4", "application/pdf"),
    "/i.png": png(40, 20),
}


class TestAuto:
    @pytest.fixture(scope="class")
    @classmethod
    def site(cls):
        pages = {path: page for path, (page, _) in SHOWN.items()} | LEAVING
        pages |= {"/loads": LOADS, "/article": scripted("show('changed')", prose(1))}
        resets = {f"/reset/{n}": Reply(raw=b"") for n in range(6)}
        with Server(with_home(app(ROUTES, 0.7) | pages | resets | FILES, *resets, *pages, "/app")) as site:
            yield site

    @pytest.fixture(scope="class")
    @classmethod
    def crawl(cls, site, tmp_path_factory):
        work = Workspace(tmp_path_factory.mktemp("auto"))
        how = {"resolve": "plausible.io:127.0.0.1", "external": "off", "settings": {"RETRY_TIMES": 0}}
        return work.crawl(site, export="all", timeout=60, **how)

    def test_a_client_routed_app_is_crawled_completely(self, crawl, site):
        for path in ROUTES:
            row = crawl.pages[path]
            assert (row["title"], row["rendered"], row["render_reason"]) == (
                f"Route {path}",
                "true",
                "empty mount point",
            )
            assert int(row["render_ms"]) >= 1400
            assert site.paths().count(path) == 1
        assert crawl.pages["/app/a/deep"]["depth"] == "3"

    def test_pages_that_need_no_browser_get_none(self, crawl):
        assert [crawl.pages[path]["rendered"] for path in ("/", "/article")] == ["false", "false"]
        assert crawl.pages["/article"]["h1"] == "raw"

    @pytest.mark.parametrize("path", SHOWN)
    def test_a_page_is_read_once_it_has_settled(self, crawl, path):
        row = crawl.pages[path]
        assert (row["h1"], row["render_error"], row["redirect_to"]) == (SHOWN[path][1], "", "")

    def test_an_encoding_survives(self, crawl):
        assert crawl.pages["/gbk"]["title"] == "中文标题"

    def test_links_in_shadow_trees_are_followed(self, crawl):
        assert [row["target"] for row in crawl.table("links") if row["source"] == "/shadow"] == [
            "/in-shadow",
            "/slotted",
        ]
        assert crawl.pages["/in-shadow"]["status"] == "404"

    @pytest.mark.parametrize(
        ("path", "answer"),
        [
            ("/at-once", ["200", "/gone", "/gone", "404"]),
            ("/later", ["200", "/c", "/c", "200"]),
            ("/meta", ["200", "/c", "/c", "200"]),
            ("/router", ["200", "/only/routed", "/only/routed", "404"]),
            ("/a", ["301", "/b", "/c", "200"]),
            ("/get", ["302", "/a.pdf", "/a.pdf", "200"]),
        ],
    )
    def test_redirects_keep_every_hop(self, crawl, path, answer):
        assert [crawl.pages[path][name] for name in ("status", "redirect_to", "final_url", "final_status")] == answer

    def test_links_are_followed_from_where_a_router_went(self, crawl):
        assert "/only/beside" in crawl.pages

    def test_files_and_failures_never_reach_the_browser(self, crawl):
        assert (crawl.pages["/a.pdf"]["content_type"], crawl.pages["/a.pdf"]["title"]) == ("application/pdf", "")
        assert {crawl.pages[f"/reset/{n}"]["outcome"] for n in range(6)} == {"failed"}

    def test_what_is_barred_is_not_requested(self, crawl, site):
        assert not {
            "/private/x",
            "/private/w",
            "/tick?secret=1",
            "/popup?",
            "/popup",
            "/f.woff2",
            "/event",
            "/posted",
        } & set(site.paths())

    def test_requests_join_the_resources(self, crawl, site):
        rows = [row for row in crawl.table("resources") if row["source"] == "/loads"]
        assert {row["url"]: (row["kind"], row["outcome"], row["status"], row["browser"]) for row in rows} == {
            "/tick": ("request", "fetched", "200", "loaded"),
            "/api/missing": ("request", "fetched", "404", "loaded"),
            "/private/x": ("request", "blocked", "", "disallowed"),
            "/f.woff2": ("font", "blocked", "", "blocked"),
            "/i.png": ("image", "fetched", "200", "blocked"),
            f"http://plausible.io:{site.port}/event": ("request", "blocked", "", "blocked"),
        }

    def test_a_blocked_image_has_only_the_size_that_it_declares(self, crawl):
        sizes = [(row["natural_width"], row["drawn_width"], row["drawn_height"]) for row in crawl.table("images")]
        assert sizes == [("", "20", "10"), ("", "", "")]

    def test_nothing_is_logged_as_an_error(self, crawl):
        assert "Traceback" not in crawl.output
        assert "ERROR" not in crawl.output


RECORDER = """
import msgspec

class Recorder:
    def process_item(self, item):
        with open("renderings.jsonl", "ab") as file:
            file.write(msgspec.json.encode([item.page.url, item.page.rendering]) + b"\\n")
        return item
"""
VIEWPORT = '<meta name=viewport content="width=device-width">'
LAZY = "new IntersectionObserver(([seen]) => seen.isIntersecting && show('scrolled')).observe(end)"
IMAGES = (
    """<img src=/i.png alt=a><img src=/i.png alt=b style="width:10px"><img src=/none.png srcset="/big.png 1x" alt=c>"""
)


def test_options_shape_the_rendering(either, serve):
    ready = "<p class=ready></p>"
    pages = {
        "/settings": scripted(SETTINGS, ready, VIEWPORT),
        "/lazy": scripted(LAZY, f'{ready}<div style="height:3000px"></div><p id=end>End</p>', VIEWPORT),
        "/slow": scripted(f"setTimeout(() => {{ show('awaited'); add('{ready}') }}, 3000)"),
        "/errors": scripted("console.error('logged'); setTimeout(() => missing()); ask('/api/missing')", ready),
    }
    site = serve({"/": html(*pages, body=ready + IMAGES), "/big.png": png(80, 40), **pages, **FILES})
    either.write("recording.py", RECORDER)
    options = {"viewport": "mobile", "locale": "de_AT", "timezone": "Asia/Tokyo", "scroll": "on", "wait_for": ".ready"}
    settings = {"ITEM_PIPELINES": '{"recording.Recorder": 500}'}
    crawl = either.crawl(site, render="rendered", block="none", export="all", timeout=60, settings=settings, **options)

    shown = [crawl.pages[path]["h1"] for path in ("/settings", "/lazy", "/slow")]
    assert shown == ["360 de-AT Asia/Tokyo", "scrolled", "awaited"]
    assert crawl.pages["/"]["render_reason"] == "render=rendered"
    columns = ("current_src", "natural_width", "natural_height", "drawn_width", "drawn_height")
    assert [[row[name] for name in columns] for row in crawl.table("images")] == [
        ["/i.png", "40", "20", "40", "20"],
        ["/i.png", "40", "20", "10", "5"],
        ["/big.png", "80", "40", "80", "40"],
    ]
    resources = {row["url"]: (row["outcome"], row["status"], row["browser"]) for row in crawl.table("resources")}
    assert resources["/api/missing"] == ("fetched", "404", "loaded")
    assert resources["/i.png"] == ("fetched", "200", "loaded")
    renderings = dict(map(json.loads, (either.folder / "renderings.jsonl").read_text().splitlines()))
    errors = renderings[site.origin + "/errors"]["errors"]
    assert errors == ["console.error: logged", "ReferenceError: missing is not defined"]
