import json

import pytest

from seoaudit.build import SERVER_RULES, file_for
from seoaudit.errors import UsageError
from seoaudit.options import Options
from seoaudit.rules.registry import load_rules
from tests.support.command import Workspace
from tests.support.server import Server, html, urlset

SITE = "https://site.test/docs"


@pytest.fixture(scope="module")
def live():
    with Server({"*": html(title="Live")}) as server:
        yield server


@pytest.fixture(scope="module")
def crawl(tmp_path_factory, live):
    work = Workspace(tmp_path_factory.mktemp("build"))
    links = "about", "guide", "gone", "/shop", "leak.html", "..%2Fsecret.html", "caf%C3%A9.html?x=1"
    secure = f"https://127.0.0.1:{live.port}/docs/about"
    work.write("dist/index.html", html(*links, secure, body="<img src=i.png><img src=absent.png>"))
    for name in ("about.html", "guide/index.html", "café.html", "lone.html", "i.png"):
        work.write(f"dist/{name}", html(title=name))
    work.write("dist/sitemap.xml", urlset(f"{live.url}docs/lone").body)
    (work.folder / "dist/leak.html").symlink_to(work.write("secret.html", html(title="Secret")))
    flags = "--site-url", f"{live.url}docs", "--export", "pages,issues,sarif", "--out", "out", "-s", "JOBDIR=job"
    outcome = work.seoaudit("crawl", "dist", *flags, origin=live.origin)
    assert outcome.code == 0, outcome.output
    outcome.again = lambda: work.seoaudit("crawl", "dist", *flags)
    return outcome


@pytest.mark.parametrize(
    ("path", "status", "title"),
    [
        ("about", "200", "about.html"),
        ("guide", "301", ""),
        ("guide/", "200", "guide/index.html"),
        ("caf%C3%A9.html?x=1", "200", "café.html"),
        ("lone", "200", "lone.html"),
        ("gone", "404", ""),
        ("leak.html", "404", ""),
        ("..%2Fsecret.html", "404", ""),
    ],
)
def test_a_build_answers_as_a_static_host(crawl, path, status, title):
    page = crawl.pages[f"/docs/{path}"]
    assert (page["status"], page["title"]) == (status, title)


def test_the_live_site_is_never_asked(crawl, live):
    assert (crawl.pages["/shop"]["outcome"], crawl.pages["/shop"]["reason"]) == ("skipped", "scope")
    assert crawl.pages[f"https://127.0.0.1:{live.port}/docs/about"]["redirect_to"] == "/docs/about"
    assert live.seen == []


def test_files_are_judged_and_the_server_is_not(crawl):
    assert [issue["target"] for issue in crawl.issues if issue["rule"] == "image-broken"] == ["/docs/absent.png"]
    assert set(SERVER_RULES) <= load_rules().keys()
    assert not {issue["rule"] for issue in crawl.issues} & set(SERVER_RULES)
    assert f"since a build has no server: {', '.join(SERVER_RULES[:3])} and {len(SERVER_RULES) - 3} " in crawl.stdout


def test_sarif_names_the_file(crawl):
    results = json.loads((crawl.out / "audit.sarif").read_text())["runs"][0]["results"]
    place = next(result["locations"][0] for result in results if result["ruleId"] == "image-broken")
    assert place["physicalLocation"]["artifactLocation"]["uri"] == "dist/index.html"


def test_the_same_command_finds_its_run_again(crawl):
    assert "already finished" in crawl.again().output


def test_the_browser_reads_the_build_and_cannot_reach_the_live_site(work, serve, browser):
    live = serve()
    work.write("index.html", html(title="", body='<div id="root"></div><script src="/app.js"></script>'))
    work.write("data.json", '"From the build"')
    script = """const socket = new WebSocket(`ws://${location.host}/socket`);
        fetch("/data.json").then(r => r.json()).then(t => { document.title = t; root.innerHTML = `<h1>${t}</h1>` })"""
    work.write("app.js", script)
    page = work.crawl(live, start=".", site_url=live.url).pages["/"]
    assert (page["rendered"], page["title"], live.seen) == ("true", "From the build", [])


@pytest.mark.parametrize("path", ["..%2Fdist/a.html", "A.html", "a.html/", "a%00", "x" * 5000], ids=lambda p: p[:20])
def test_what_a_host_would_not_find_is_no_file(work, path):
    file = work.write("dist/a.html", "")
    assert [file_for(file.parent, SITE, f"{SITE}/{name}") for name in ("a.html", path)] == [file, None]


@pytest.mark.parametrize("start", [".", "dist", "./dist/"])
def test_a_folder_is_a_start_only_with_site_url(tmp_path, monkeypatch, start):
    (tmp_path / "dist").mkdir()
    monkeypatch.chdir(tmp_path)
    options = Options.parse({"start": start, "site_url": SITE})
    assert (options.build, options.start) == (str(tmp_path / start), f"{SITE}/")
    with pytest.raises(UsageError, match="is a folder: add site_url"):
        Options.parse({"start": start})


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"site_url": SITE}, "goes with a folder"),
        ({"site_url": SITE, "start": f"{SITE}/"}, "goes with a folder"),
        ({"site_url": f"{SITE}?a=1", "start": "dist"}, "no query"),
        ({"site_url": SITE, "build": "dist", "start": "https://other.test/"}, "not in the build"),
    ],
)
def test_a_build_that_makes_no_sense_is_refused(given, message):
    with pytest.raises(UsageError, match=message):
        Options.parse(given)
