"""No page, and nothing that happens to the browser or the crawl, loses a row or leaves a process behind."""

import os
import signal
import threading
from contextlib import suppress

import psutil
import pytest

from tests.browser.pages import SHELL, app, scripted, with_home
from tests.support.server import text, wait_for

NOWHERE, BROKEN = "/no/such/browser", "./broken"


def without_browser(work, serve, program, **options):
    work.write("broken", "#!/bin/sh\ntouch started\nexit 1\n").chmod(0o755)
    site = serve(with_home({"/a": SHELL, "/b": SHELL, "/c": scripted("show('changed')")}, "/a", "/b", "/c"))
    return site, work.crawl(site, settings={"SEOAUDIT_BROWSER_PATH": program}, **options)


@pytest.mark.parametrize("program", [NOWHERE, BROKEN])
def test_without_a_browser_auto_marks_the_pages_that_needed_one(work, serve, program):
    _, crawl = without_browser(work, serve, program)
    assert crawl.output.count("playwright install chromium") == 1
    rows = [[crawl.pages[path][name] for name in ("reason", "render_error", "h1")] for path in ("/a", "/b", "/c")]
    assert rows == [["needs_browser", "no browser", ""]] * 2 + [["", "no browser", "raw"]]
    assert not {"/a", "/b"} & crawl.found("h1-missing")


@pytest.mark.parametrize("program", [NOWHERE, BROKEN])
def test_without_a_browser_rendered_refuses(work, serve, program):
    site, crawl = without_browser(work, serve, program, render="rendered", code=1)
    assert "render=rendered needs a browser" in crawl.output
    assert "Traceback" not in crawl.output
    assert "/a" not in site.paths()


def test_html_starts_no_browser(work, serve):
    _, crawl = without_browser(work, serve, BROKEN, render="html")
    assert not (work.folder / "started").exists()
    assert crawl.pages["/a"]["reason"] == "needs_browser"


class Trap:
    """A route that holds its first request until the test has acted."""

    def __init__(self, reply):
        self.reply, self.reached, self.released = reply, threading.Event(), threading.Event()

    def __call__(self, seen):
        if not self.reached.is_set():
            self.reached.set()
            self.released.wait(60)
        return self.reply

    def family(self, crawl):
        """The processes that the crawl has started by then."""
        assert self.reached.wait(60)
        family = psutil.Process(crawl.pid).children(recursive=True)
        assert any(map(is_renderer, family))
        return family


def is_renderer(process):
    with suppress(psutil.Error):
        return "--type=renderer" in " ".join(process.cmdline())


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


@pytest.mark.usefixtures("browser")
def test_a_page_that_fails_keeps_its_raw_result(work, serve):
    crash = Trap(text(""))
    pages = {
        "/crash": scripted("show('changed'); await ask('/trap')", "<a href=/busy>Next</a>"),
        "/busy": scripted("show('changed'); for (;;);", "<a href=/spoilt>Next</a>"),
        "/spoilt": scripted("document.createTreeWalker = null", "<a href=/good>Next</a>"),
        "/good": scripted("show('changed')"),
    }
    site = serve(with_home(pages | {"/trap": crash}, "/crash"))
    process = work.begin(start=site.url, out="out", timeout=8)
    family = crash.family(process)
    kill(filter(is_renderer, family))
    crawl = work.wait(process, origin=site.origin)
    crash.released.set()
    assert {path: (crawl.pages[path]["h1"], crawl.pages[path]["render_error"][:26]) for path in pages} == {
        "/crash": ("raw", "the page crashed"),
        "/busy": ("raw", "the page kept the browser "),
        "/spoilt": ("raw", "the page could not be read"),
        "/good": ("changed", ""),
    }
    wait_for(lambda: all(map(is_gone, family)))


@pytest.mark.usefixtures("browser")
def test_a_crawl_outlives_its_browser_and_resumes_after_signals(work, serve):
    links = {"/": ["/1", "/2", "/3"]} | {f"/{n}": ["/", f"/{n + 3}" if n < 7 else "/gone"] for n in range(1, 10)}
    site = serve(app(links))
    options = {"start": site.url, "export": "all", "timeout": 60}

    def interrupted(path, act, **more):
        trap = site.routes[f"/api/page{path}"] = Trap(site.routes[f"/api/page{path}"])
        process = work.begin(**options, **more)
        act(process, family := trap.family(process))
        outcome = work.wait(process, more["out"], site.origin)
        trap.released.set()
        wait_for(lambda: all(map(is_gone, family)))
        assert "Traceback" not in outcome.output
        return outcome

    def files(outcome):
        timeless = [row | {"response_ms": "", "render_ms": ""} for row in outcome.pages.values()]
        issues = [issue for issue in outcome.issues if issue["rule"] != "slow-first-byte"]
        return timeless, issues, outcome.table("links"), outcome.table("resources")

    # The first of the family is Playwright's driver.
    whole = interrupted("/3", lambda _, family: kill(family[1:]), out="whole")
    assert [whole.pages[path]["title"] for path in links] == [f"Route {path}" for path in links]

    job = {"out": "out", "settings": {"JOBDIR": "job"}}
    paused = interrupted("/2", lambda process, _: os.killpg(process.pid, signal.SIGINT), **job)
    assert (paused.code, paused.summary["state"]) == (0, "paused")
    assert interrupted("/8", lambda process, _: process.kill(), **job).code == -signal.SIGKILL
    assert files(work.crawl(site, **options, **job)) == files(whole)
