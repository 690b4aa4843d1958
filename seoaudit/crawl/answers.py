"""From Scrapy's response, and what the middlewares noted of it, to a page's facts."""

from scrapy.http import Response

from seoaudit.crawl.requests import headers_of
from seoaudit.extract.page import read_answer
from seoaudit.model import Page, Reason
from seoaudit.scope import Scope


def read_response(response: Response, scope: Scope) -> Page:
    meta = response.meta
    page = read_answer(meta["visit"].url, response.status, headers_of(response), response.body, scope)
    page.redirect = meta.get("redirect") or page.redirect
    page.bounce_status = meta.get("bounce_status")
    if "problem" in meta and not page.reason:
        page.reason, page.note = meta["problem"]
    if wire := meta.get("wire"):
        page.response_ms = wire.response_ms
        unread = "download_stopped" in response.flags or (response.request and response.request.method == "HEAD")
        page.wire_size = wire.declared_size if unread else wire.received
        if wire.encoding:
            page.headers["content-encoding"] = [wire.encoding]
        if unread or page.reason in (Reason.TOO_LARGE, Reason.UNDECODABLE):
            # Some servers answer every HEAD with a length of 0.
            page.size = None if wire.encoding else wire.declared_size or None
    return page
