"""The browser and its tabs. Whatever a page does to a tab, the tab is closed and the next page gets a new one."""

import asyncio
import gc
import json
import re
import time
from collections.abc import Awaitable
from contextlib import suppress
from importlib import resources
from typing import Any, TypeVar

from playwright.async_api import Browser, Error
from scrapy.settings import Settings
from scrapy.utils.misc import load_object
from scrapy_playwright.handler import DEFAULT_BROWSER_PROVIDER, Config

from seoaudit.browser.tab import Job, Tab
from seoaudit.browser.traffic import Policy
from seoaudit.model import Rendering

PAGES_PER_TAB = 200  # after which its context is replaced, since Playwright and Chromium both keep a little of each
T = TypeVar("T")
_ARGUMENTS = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"),
    *("--disable-quic", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp", "--disable-gpu"),
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",  # as the full browser spells it
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",  # names are the gate's to look up
    "--block-new-web-contents",  # a popup's requests would not be intercepted
    "--disable-site-isolation-trials",  # so that a frame's requests are intercepted with its page's
]
_VIEWPORTS: dict[str, dict[str, Any]] = {
    "desktop": {"viewport": {"width": 1366, "height": 900}},
    "mobile": {"viewport": {"width": 360, "height": 800}, "is_mobile": True, "has_touch": True},
}


class LaunchError(Exception):
    """The browser does not start."""


class Launcher:
    """Starts the browser through scrapy-playwright's provider, and again after it died."""

    def __init__(self, program: str, settings: Settings) -> None:
        config = Config.from_settings(settings)
        given = config.launch_options
        config.launch_options = given | {
            "executable_path": program,
            "args": [*_ARGUMENTS, *given.get("args", ())],
            # Chromium's own calls home go nowhere. Pages get the gate, context by context.
            "proxy": {"server": "http://nowhere.invalid", "bypass": "<-loopback>"},
            # Ctrl-C is Scrapy's to handle.
            **dict.fromkeys(("handle_sigint", "handle_sigterm", "handle_sighup"), False),
        }
        config.cdp_url = config.connect_url = None  # a browser elsewhere could not reach the gate
        self._provider = load_object(settings.get("PLAYWRIGHT_BROWSER_PROVIDER") or DEFAULT_BROWSER_PROVIDER)(config)
        self._browser: Browser | None = None
        self._starting: asyncio.Future[Browser] | None = None

    async def browser(self) -> Browser:
        if self._starting is None or (self._starting.done() and self._browser and not self._browser.is_connected()):
            self._starting = asyncio.ensure_future(self._start())
        return await asyncio.shield(self._starting)

    async def _start(self) -> Browser:
        again, self._browser = self._browser, None
        try:
            if not again:
                await self._provider.start()
            browser: Browser = await self._provider.launch_browser()
        except Exception as error:  # Playwright's driver fails with a bare one
            raise LaunchError(_summary(error)) from None
        self._browser = browser
        return browser

    async def close(self) -> None:
        if self._starting:
            with suppress(Exception):
                await asyncio.wait_for((await self._starting).close(), 10)
            with suppress(Exception):
                await asyncio.wait_for(self._provider.close(), 10)


class Pool:
    def __init__(self, launcher: Launcher, policy: Policy, tabs: int, proxy: str, seed: dict[str, Any]) -> None:
        self.launcher, self.policy = launcher, policy
        options = self.options = policy.options
        self._places = asyncio.Semaphore(tabs)
        self._idle: list[Tab] = []
        self._renderings = 0
        self._script = (
            resources.files("seoaudit.browser")
            .joinpath("watch.js")
            .read_text("utf-8")
            .replace("SEED", json.dumps(seed))
        )
        self._context: dict[str, Any] = _VIEWPORTS[options.viewport] | {
            "proxy": {"server": proxy, "bypass": "<-loopback>"},
            "user_agent": options.agent[0],
            "locale": options.locale,
            "timezone_id": options.timezone,
            "ignore_https_errors": options.insecure,
            "service_workers": "block",
            "accept_downloads": False,
        }

    async def render(self, job: Job) -> tuple[Rendering, str | None]:
        """A failure is in the rendering's `error`."""
        async with self._places:
            self._renderings += 1
            if self._renderings % (PAGES_PER_TAB // 2) == 0:
                gc.collect()  # a closed context's requests are cycles, too old for the collector to come by
            for again in (False, True):
                browser = await self.launcher.browser()
                try:
                    return await self._render(browser, job)
                except Exception as error:  # a page's scripts can spoil the capture in any way
                    # The browser may have died of another page.
                    if again or await _lives(browser):
                        busy = f"the page kept the browser busy for {self.options.timeout:g} s"
                        return Rendering(error=busy if isinstance(error, TimeoutError) else _summary(error)), None
        raise AssertionError("the second try returns")

    async def _render(self, browser: Browser, job: Job) -> tuple[Rendering, str | None]:
        self._idle = [tab for tab in self._idle if tab.context.browser is browser and not tab.crashed]
        tab = self._idle.pop() if self._idle else await _within(60, self._new_tab(browser), browser)
        reusable = False
        try:
            # A busy loop outlasts all of Playwright's own timeouts.
            outcome = await _within(self.options.timeout, tab.render(job), browser, tab)
            with suppress(Exception):
                reusable = tab.uses < PAGES_PER_TAB and await _within(5, tab.tidy(), browser, tab)
            return outcome
        finally:
            if reusable:
                self._idle.append(tab)
            else:
                with suppress(Exception):
                    await _within(5, tab.context.close(), browser)

    async def _new_tab(self, browser: Browser) -> Tab:
        context = await browser.new_context(**self._context)
        await context.add_init_script(self._script)
        page = await context.new_page()
        return Tab(context, page, await context.new_cdp_session(page), self.policy)


async def _within(seconds: float, work: Awaitable[T], browser: Browser, tab: Tab | None = None) -> T:
    """A command to a browser or a tab that has crashed may never be answered."""
    task, deadline = asyncio.ensure_future(work), time.monotonic() + seconds
    try:
        while not (await asyncio.wait([task], timeout=0.2))[0]:
            if not browser.is_connected() or (tab and tab.crashed):
                raise Error("the page crashed")
            if time.monotonic() > deadline:
                raise TimeoutError
        return task.result()
    finally:
        task.cancel()


async def _lives(browser: Browser) -> bool:
    """Asks it, since a dying browser's pages fail before Playwright knows it to be gone."""
    with suppress(Exception):
        devtools = await _within(20, browser.new_browser_cdp_session(), browser)
        await _within(20, devtools.detach(), browser)
        return True
    with suppress(Exception):
        await asyncio.wait_for(browser.close(), 5)
    return False


def _summary(error: Exception) -> str:
    """The first line, without the name of Playwright's method."""
    return re.sub(r"^\w+\.\w+: ", "", str(error).partition("\n")[0])[:300] or type(error).__name__
