"""The requests that a page makes: which may go out, which are pending, and what became of each."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playwright.async_api import Request, Response

from seoaudit import traps, urls
from seoaudit.extract.robots import Group
from seoaudit.model import Kind, Load
from seoaudit.options import Options

Answer = tuple[int, list[tuple[str, str]], bytes]
MAX_LOADS = 1000
_POLLS = 3  # like requests, after which more of them are polling
_UNSURE = re.compile(r"[^\w/.*?=&-]", re.A)
_TYPES = {"images": "Image", "media": "Media", "fonts": "Font"}
_KINDS = {
    "image": Kind.IMAGE,
    "script": Kind.SCRIPT,
    "stylesheet": Kind.STYLESHEET,
    "font": Kind.FONT,
    "media": Kind.MEDIA,
    "document": Kind.FRAME,
}
# Hosts that only count visitors or show advertisements. Tag managers are not here, since they can change a page.
_ANALYTICS = (
    *(
        "google-analytics.com",
        "analytics.google.com",
        "doubleclick.net",
        "googlesyndication.com",
        "googleadservices.com",
    ),
    *("connect.facebook.net", "hotjar.com", "clarity.ms", "bat.bing.com", "segment.io", "mixpanel.com", "plausible.io"),
    *("amplitude.com", "fullstory.com", "scorecardresearch.com", "mc.yandex.ru", "hm.baidu.com", "matomo.cloud"),
    *("cloudflareinsights.com", "hs-analytics.net", "snap.licdn.com", "analytics.tiktok.com", "nr-data.net"),
)


@dataclass
class Policy:
    options: Options
    robots: Callable[[str], Group | None]  # the rules that are obeyed on a URL's host, if they are known
    login_origin: str | None
    fetch: Callable[[str, dict[str, Any]], Awaitable[Answer | None]]

    def patterns(self, page_url: str) -> list[dict[str, str]]:
        """The requests to decide on. The rest go out unseen by Python, which keeps them quick and cached."""
        blocked, group = self.options.block, self.robots(page_url)
        types = ["Document", *(_TYPES[name] for name in blocked if name in _TYPES)]
        globs = [f"*{host}*" for host in (_ANALYTICS if "analytics" in blocked else ())]
        globs += [f"{self.login_origin}/*"] if self.login_origin else []
        # Each rule up to the first character that has two spellings. `bars` does the real matching.
        rules = [rule.value for rule in (group.rules if group else ()) if rule.field == "disallow" and rule.value]
        starts = {_UNSURE.split(rule, maxsplit=1)[0] for rule in rules}
        globs += [f"{urls.origin(page_url)}{start}*" for start in sorted(starts)]
        return [{"resourceType": name} for name in types] + [{"urlPattern": glob} for glob in globs]

    def bars(self, url: str, resource_type: str, page_url: str) -> str | None:
        """The state of a request that is not to be made."""
        blocked, host = self.options.block, f".{urls.hostname(url)}"
        if (
            any(_TYPES.get(name) == resource_type for name in blocked)
            or ("analytics" in blocked and host.endswith(tuple(f".{name}" for name in _ANALYTICS)))
            or (self.options.skip_actions and self.needs_login(url) and traps.is_action(url))
        ):
            return "blocked"
        # Whether another host's robots.txt is known yet is a matter of timing, which must not decide a result.
        group = self.robots(url) if urls.origin(url) == urls.origin(page_url) else None
        return "disallowed" if group and group.barring(url) else None

    def needs_login(self, url: str) -> bool:
        return urls.origin(url) == self.login_origin


class Traffic:
    """Of one page."""

    def __init__(self) -> None:
        self.count = 0  # of the requests that were waited for
        self.busy_at = 0.0
        self.framed = False
        self.barred: dict[str, str] = {}
        self._loads: dict[Request, Load] = {}
        self._pending: set[Request] = set()
        self._paths: Counter[str] = Counter()
        self._repeats: Counter[tuple[str, int]] = Counter()
        self._idle = asyncio.Event()
        self._idle.set()

    def began(self, request: Request) -> None:
        kind, url = request.resource_type, urls.web_url(request.url)
        if url is None or len(self._loads) >= MAX_LOADS:
            return
        if kind == "document":
            with suppress(Exception):  # a popup's first request has no frame
                if request.frame.parent_frame is None:
                    return
            self.framed = True
        # A redirect's hops are one load, under the URL that the page asked for.
        first = self._loads.pop(request.redirected_from, None) if request.redirected_from else None
        self._loads[request] = Load(first.url if first else url, _KINDS.get(kind, Kind.REQUEST))
        self._paths[path := url.partition("?")[0]] += 1
        self._repeats[asked := (url, hash(request.post_data_buffer))] += 1  # GraphQL asks one URL for everything
        polling = self._repeats[asked] > _POLLS or self._paths[path] >= 50
        if kind not in ("eventsource", "media", "ping", "websocket") and not polling:
            self.count += 1
            self._pending.add(request)
            self._idle.clear()

    def answered(self, response: Response) -> None:
        if load := self._loads.get(response.request):
            load.status = response.status

    def ended(self, request: Request) -> None:
        if load := self._loads.get(request):
            failure = request.failure or ""
            # The gate and the page's own scripts end requests too, which says nothing of the server.
            ours = any(word in failure for word in ("ABORTED", "SOCKS", "BLOCKED_BY_CLIENT"))
            load.state = self.barred.get(urls.web_url(request.url) or "") or (
                "loaded" if load.status else "unverified" if ours else "failed"
            )
        if request in self._pending:
            self._pending.discard(request)
            self.busy_at = time.time()
            if not self._pending:
                self._idle.set()

    async def quiet(self, deadline: float) -> None:
        with suppress(TimeoutError):
            while self._pending:
                await asyncio.wait_for(self._idle.wait(), deadline - time.monotonic())

    def report(self) -> list[Load]:
        """Each URL once, sorted, since the order of requests is a matter of timing."""
        loads = {load.url: load for load in sorted(self._loads.values(), key=lambda load: load.state != "unverified")}
        return sorted(loads.values(), key=lambda load: load.url)
