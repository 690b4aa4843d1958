"""scrapy-playwright as its README sets it up: a new page for each request, waiting for the network to be idle."""

import os
from pathlib import Path

import scrapy


class Stock(scrapy.Spider):
    name = "stock"
    custom_settings = {  # noqa: RUF012
        "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
        "PLAYWRIGHT_LAUNCH_OPTIONS": {
            "executable_path": os.environ["SEOAUDIT_BROWSER_PATH"],
            "args": ["--disable-background-networking", "--disable-component-update", "--disable-gpu"],
        },
        "PLAYWRIGHT_MAX_PAGES_PER_CONTEXT": 4,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }

    async def start(self):
        meta = {"playwright": True, "playwright_page_goto_kwargs": {"wait_until": "networkidle"}}
        for url in Path(self.urls).read_text().split():
            yield scrapy.Request(url, meta=meta)

    def parse(self, response):
        yield {"url": response.request.url, "html": response.text}
