"""For crawls by several workers: a site with faults, and a view of how it is requested."""

import threading
import time

import psutil

from tests.support.server import html, redirect, urlset

TIMED = ("slow", "response-time")  # words in the ids of rules that depend on the clock


def shop(size):
    """A tree of pages, with duplicate titles, a redirect, a broken link and an orphan."""
    routes = {
        f"/{n}": html(*(f"/{child}" for child in range(4 * n + 1, min(4 * n + 5, size))), "/", title=f"Page {n % 50}")
        for n in range(size)
    }
    extras = {"/old": redirect("/3"), "/orphan": html("/"), "/sitemap.xml": urlset("/", "/orphan")}
    return routes | extras | {"/": html("/0", "/old", "/gone")}


def results(outcome):
    pages = {url: row | {"response_ms": ""} for url, row in outcome.pages.items()}
    return pages, [issue for issue in outcome.issues if not any(word in issue["rule"] for word in TIMED)]


class Gauge:
    """Slows a server's answers, and counts those under way. The first request for `held` waits for `kill_holder`."""

    def __init__(self, site, delay, held=None):
        self.most = self._now = 0
        self.holder = None
        self._lock, self._killed = threading.Lock(), threading.Event()
        routes = site.routes

        def answer(seen):
            with self._lock:
                self._now += 1
                self.most = max(self.most, self._now)
            if seen.path == held and not self.holder:
                self.holder = seen.connection.getpeername()
                self._killed.wait(60)
            else:
                time.sleep(delay)
            with self._lock:
                self._now -= 1
            return routes[seen.path]

        site.routes = dict.fromkeys(routes, answer)

    def kill_holder(self, pids):
        (victim,) = (p for p in map(psutil.Process, pids) if self.holder in [c.laddr for c in p.net_connections()])
        victim.suspend()  # so that it cannot take the answer
        self._killed.set()
        victim.kill()
