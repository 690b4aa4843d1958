"""Where the browser is."""

import os
import shutil
from pathlib import Path

ADVICE = "Install one with `playwright install chromium` or `apt-get install chromium`, or set SEOAUDIT_BROWSER_PATH"
_PROGRAMS = (
    *("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
_PLAYWRIGHT_HOMES = ("~/.cache/ms-playwright", "~/Library/Caches/ms-playwright", "~/AppData/Local/ms-playwright")
_PLAYWRIGHT_BUILDS = ("chromium_headless_shell-*/*/*headless[-_]shell*", "chromium-*/*/chrome*")


def find_browser(configured: str | None) -> str | None:
    """The configured program, else Playwright's newest, else the system's. Headless shells render soonest."""
    if configured:
        return shutil.which(Path(configured).expanduser())
    homes = [home] if (home := os.environ.get("PLAYWRIGHT_BROWSERS_PATH")) else _PLAYWRIGHT_HOMES
    downloaded = [
        str(file)
        for build in _PLAYWRIGHT_BUILDS
        for folder in homes
        for file in sorted(Path(folder).expanduser().glob(build), reverse=True)
        if file.name.removesuffix(".exe") in ("chrome", "headless_shell", "chrome-headless-shell")
    ]
    return next(filter(None, map(shutil.which, (*downloaded, *_PROGRAMS))), None)


def why_none(configured: str | None) -> str:
    return f"SEOAUDIT_BROWSER_PATH names no program: {configured}" if configured else "no Chromium or Chrome was found"
