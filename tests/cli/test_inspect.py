import re

import pytest

from tests.support.command import Workspace
from tests.support.server import Server, html, redirect, text

APP = """
document.title = "Green tea";
root.innerHTML = "<h1>Sencha</h1><p style=width:900px>" + "Leaves are picked in spring. ".repeat(30);
fetch("/api/price");
document.head.insertAdjacentHTML("beforeend", "<link rel=stylesheet href=/gone.css>");
null.price;
"""
FITTING = '<meta name="viewport" content="width=device-width">'
ROUTES = {
    "/old": redirect("/moving"),
    "/moving": html(body="<script>location = '/'</script>"),
    "/": html(title="App", head=FITTING, body="<div id=root></div><script src=/app.js></script>"),
    "/app.js": text(APP, "text/javascript"),
    "/plain": html("/", title="[bold]Tea\x1b[2J"),
}


@pytest.fixture(scope="module")
def site():
    with Server(ROUTES) as server:
        yield server


@pytest.fixture(scope="module")
def inspected(site, browser, tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("inspect"))
    outcome = work.seoaudit("inspect", f"{site.origin}/old", "--viewport", "mobile")
    assert (outcome.code, outcome.stderr) == (0, "")
    assert [file.name for file in work.folder.iterdir()] == ["scrapy.cfg"]
    return outcome.stdout.replace(site.origin, "")


@pytest.fixture
def browserless(work):
    work.env["SEOAUDIT_BROWSER_PATH"] = str(work.folder / "no-browser")
    return work


def rules_on(output, path):
    section = output.split(f" on {path}\n")[1].split("\n\n")[0]
    return set(re.findall(r"^(?:error|warning|notice) +(\S+)", section, re.M))


def test_each_hop_is_shown(inspected):
    assert inspected.startswith("/old  301, http redirect\n/moving  200, js redirect\n/  200\nIndexable")


def test_raw_and_rendered_stand_side_by_side(inspected):
    assert re.search(r"^title +App +Green tea +differs", inspected, re.M)
    assert re.search(r"^canonical +- +- *$", inspected, re.M)


def test_findings_stand_under_their_url(inspected):
    found = rules_on(inspected, "/")
    assert {"content-overflows-viewport", "stylesheet-broken"} <= found
    assert {rule for rule in found if rule.startswith("js-")} == {"js-empty-shell", "js-error", "js-request-blocked"}
    assert rules_on(inspected, "/moving") == {"js-redirect"}
    assert rules_on(inspected, "/app.js") == {"asset-cache-short"}


def test_a_broken_file_is_reported_once(inspected):
    assert (inspected.count("/gone.css"), inspected.count("/api/price")) == (1, 1)


def test_without_a_browser_a_shell_is_not_called_empty(site, browserless):
    outcome = browserless.seoaudit("inspect", site.url)
    assert outcome.code == 0 and "not rendered: no browser" in outcome.stdout and "install" in outcome.stderr
    found = rules_on(outcome.stdout, site.url)
    assert {"js-empty-shell", "nosniff-missing"} <= found and not found & {"h1-missing", "content-thin"}


def test_a_pages_text_cannot_steer_the_terminal(site, work):
    outcome = work.seoaudit("inspect", f"{site.origin}/plain", "--render", "html")
    assert "[bold]Tea" in outcome.stdout and "\x1b" not in outcome.stdout and "Rendered" not in outcome.stdout


def test_a_missing_page_is_a_failure(site, browserless):
    outcome = browserless.seoaudit("inspect", f"{site.origin}/none")
    assert outcome.code == 1 and "answers 404" in outcome.stderr


def test_doctor_starts_the_browser(work, browser):
    outcome = work.seoaudit("doctor")
    assert outcome.code == 0 and f"{browser} starts" in outcome.stdout and "Database: none yet" in outcome.stdout


def test_doctor_says_how_to_get_a_browser(browserless):
    outcome = browserless.seoaudit("doctor")
    assert outcome.code == 1 and "names no program" in outcome.stdout and "playwright install" in outcome.stdout


def test_doctor_tells_a_browser_that_does_not_start(browserless):
    browserless.write("no-browser", "#!/bin/sh\nexit 1\n").chmod(0o755)
    outcome = browserless.seoaudit("doctor")
    assert outcome.code == 1 and "does not start" in outcome.stdout and "Traceback" not in outcome.output
