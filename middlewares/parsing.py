"""Parses large pages on a second core. The parser lets go of the GIL, which little else in a crawl does."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from seoaudit.crawl.answers import parsed_ahead
from seoaudit.crawl.requests import headers_of
from seoaudit.crawl.session import Component
from seoaudit.extract.tree import parse

_WORTH_A_THREAD = 30_000  # bytes
_THREADS = 2  # so that one parses while the other waits for the GIL


class ParsingMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._thread = ThreadPoolExecutor(_THREADS)

    async def process_response(self, request: Request, response: Response) -> Response:
        visit = request.meta.get("visit")
        large = isinstance(response, HtmlResponse) and len(response.body) > _WORTH_A_THREAD
        if large and visit and visit.id and visit.page and response.status == 200:
            arguments = response.body, ", ".join(headers_of(response).get("content-type", ())), visit.url
            with suppress(Exception):  # the spider meets the same fault, and records it
                parsed_ahead[response] = await asyncio.wrap_future(self._thread.submit(parse, *arguments))
        return response
