"""The least that a crawl can do: follow each page's links with selectolax, and keep nothing."""

from urllib.parse import urljoin

import scrapy
from selectolax.lexbor import LexborHTMLParser


class Bare(scrapy.Spider):
    name = "bare"
    custom_settings = {  # noqa: RUF012
        "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
        "LOG_LEVEL": "INFO",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }

    async def start(self):
        self.seen = {first := f"{self.origin}/index.html"}
        yield scrapy.Request(first)

    def parse(self, response):
        if isinstance(response, scrapy.http.HtmlResponse):
            hrefs = {(a.attrs["href"] or "").partition("#")[0] for a in LexborHTMLParser(response.body).css("a[href]")}
            for url in {urljoin(response.url, href) for href in hrefs} - self.seen:
                self.seen.add(url)
                if url.startswith(f"{self.origin}/"):
                    yield scrapy.Request(url)
