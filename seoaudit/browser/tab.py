"""One tab in a context of its own, used for page after page."""

import json
import time
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec
from playwright.async_api import BrowserContext, CDPSession, Error, Page

from seoaudit import urls
from seoaudit.browser.traffic import Policy, Traffic
from seoaudit.model import Rendering

SETTLE_LIMIT = 10  # seconds after which a page is read as it is
_PASSED_ON = ("content-language", "content-security-policy", "content-type", "referrer-policy", "set-cookie")
_MAX_ERRORS = 10
_STAY = {"responseCode": 204, "body": ""}  # the answer to a navigation that leaves the page as it is


@dataclass
class Job:
    url: str
    body: bytes
    headers: dict[str, list[str]]
    shell: bool  # the raw page is all but empty


class Tab:
    def __init__(self, context: BrowserContext, page: Page, devtools: CDPSession, policy: Policy) -> None:
        self.context, self.page, self.devtools, self.policy = context, page, devtools, policy
        self.options = policy.options
        self.uses = 0
        self._job: Job | None = None
        self._traffic = Traffic()
        self._rendering = Rendering()
        self._patterns: list[dict[str, str]] = []
        self._served = 0
        self._frame: str | None = None
        self.crashed = False
        page.on("crash", lambda _: setattr(self, "crashed", True))
        page.on("request", lambda request: self._traffic.began(request))
        page.on("response", lambda response: self._traffic.answered(response))
        page.on("requestfinished", lambda request: self._traffic.ended(request))
        page.on("requestfailed", lambda request: self._traffic.ended(request))
        page.on("pageerror", lambda error: self._note_error(f"{error.name or 'Error'}: {error.message}"))
        page.on("console", self._console)
        devtools.on("Fetch.requestPaused", self._paused)

    async def render(self, job: Job) -> tuple[Rendering, str | None]:
        """What happened, and the DOM as HTML unless a script left the page."""
        self._job, self._traffic, self._served = job, Traffic(), 0
        rendering = self._rendering = Rendering()
        self.uses += 1
        began = time.monotonic()
        deadline = began + min(SETTLE_LIMIT, 0.7 * self.options.timeout)
        if (patterns := self.policy.patterns(job.url)) != self._patterns:
            self._patterns = patterns
            await self.devtools.send("Fetch.enable", {"patterns": patterns})
        await self.devtools.send("Page.navigate", {"url": job.url})
        capture = await self._settled(job, deadline)
        if self.options.wait_for and not rendering.redirect:
            left = began + 0.8 * self.options.timeout - time.monotonic()
            try:
                await self.page.wait_for_selector(
                    f"css={self.options.wait_for}", state="attached", timeout=max(left, 0.1) * 1000
                )
                capture = await self._settled(job, deadline)
            except Error:
                rendering.waited_in_vain = True
        moved = capture.get("moved")  # by a router. Later, an endless list may name each of its parts
        for _ in range(5 if self.options.scroll and not rendering.redirect else 0):  # an endless list grows each time
            await self._evaluate("__seoaudit.scroll()")
            before, capture = capture, await self._settled(job, deadline)
            if len(capture.get("html", "")) == len(before.get("html", "")) or time.monotonic() > deadline:
                break
        # The DOM of a route is kept, since the server may not know the address that the router gave it.
        html = None if rendering.redirect else capture.get("html")
        rendering.redirect = rendering.redirect or (urls.web_url(moved) if moved else None)
        rendering = msgspec.convert(msgspec.to_builtins(rendering) | capture, Rendering)
        rendering.requests = self._traffic.report()
        rendering.ms = round(1000 * (time.monotonic() - began))
        return rendering, html

    async def _settled(self, job: Job, deadline: float) -> dict[str, Any]:
        """The capture of a moment at which neither the network nor the DOM was busy, or else of the deadline."""
        while not self._rendering.redirect:
            await self._traffic.quiet(deadline)
            if self._rendering.redirect:
                break
            seen, left = self._traffic.count, deadline - time.monotonic()
            how = {"shell": job.shell, "busyAt": 1000 * self._traffic.busy_at, "left": 1000 * left}
            how["mobile"] = self.options.viewport == "mobile"
            try:
                capture = await self._evaluate(f"__seoaudit.capture({json.dumps(how)})")
            except Error as error:
                if left > 0 and "navigated" in error.message:  # the page reloaded itself
                    continue
                raise
            if seen == self._traffic.count or time.monotonic() >= deadline:
                return capture  # type: ignore[no-any-return]
        return {}

    async def _evaluate(self, expression: str) -> Any:
        # By value, since old libraries change what JSON.stringify makes of an array.
        how = {"expression": expression, "awaitPromise": True, "returnByValue": True}
        answer = await self.devtools.send("Runtime.evaluate", how)
        if "exceptionDetails" in answer:
            raise Error(f"the page could not be read: {answer['result'].get('description', '')}")
        return answer["result"].get("value")

    async def _paused(self, event: dict[str, Any]) -> None:
        with suppress(Error):  # the page has gone meanwhile
            command, arguments = await self._decide(event)
            await self.devtools.send(command, {"requestId": event["requestId"], **arguments})
            if arguments is _STAY:
                await self._evaluate("__seoaudit.stay()")

    async def _decide(self, event: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        job, url = self._job, urls.web_url(event["request"]["url"])
        if job is None or url is None:
            return "Fetch.failRequest", {"errorReason": "Aborted"}
        if event["resourceType"] == "Document" and not self._served:
            # The raw answer is the document, so the page is requested once, and its status and redirects are Scrapy's.
            self._served, self._frame = 1, event["frameId"]
            headers = [(name, value) for name in _PASSED_ON for value in job.headers.get(name, ())]
            return _fulfil(200, headers, job.body)
        if event["resourceType"] == "Document" and event["frameId"] == self._frame:
            self._served += 1
            if url == job.url and self._served == 2:  # it set a cookie, and asks again
                return await self._request(url, event)
            if url != job.url and event["request"]["method"] == "GET":
                self._rendering.redirect = self._rendering.redirect or url
            return "Fetch.fulfillRequest", _STAY
        if barred := self.policy.bars(url, event["resourceType"], job.url):
            self._traffic.barred[url] = barred
            return "Fetch.failRequest", {"errorReason": "BlockedByClient"}
        return await self._request(url, event)

    async def _request(self, url: str, event: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        if not self.policy.needs_login(url):
            return "Fetch.continueRequest", {}
        answer = await self.policy.fetch(url, event["request"])
        return _fulfil(*answer) if answer else ("Fetch.failRequest", {"errorReason": "Failed"})

    def _console(self, message: Any) -> None:
        # The browser's own remarks, such as on a request that failed, come without arguments.
        if message.type == "error" and message.args:
            self._note_error(f"console.error: {message.text}")

    def _note_error(self, text: str) -> None:
        errors, line = self._rendering.errors, text.encode(errors="replace").decode().partition("\n")[0][:300]
        if len(errors) < _MAX_ERRORS and line not in errors:
            errors.append(line)

    async def tidy(self) -> bool:
        """Remove what the page left behind, but for the HTTP cache. False if only a new context is sure to be clean."""
        job, self._job = self._job, None
        if job is None or len(self.page.frames) > 1 or len(self.context.pages) > 1 or self._traffic.framed:
            return False
        clean = await self._evaluate("__seoaudit.leave()")
        if not clean:
            await self.page.goto("about:blank", wait_until="commit")
            origin = urls.origin(job.url)
            await self.devtools.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"})
        await self.devtools.send("Network.clearBrowserCookies")
        return True


def _fulfil(status: int, headers: list[tuple[str, str]], body: bytes) -> tuple[str, dict[str, Any]]:
    named = [{"name": name, "value": value} for name, value in headers]
    return "Fetch.fulfillRequest", {"responseCode": status, "responseHeaders": named, "body": b64encode(body).decode()}
