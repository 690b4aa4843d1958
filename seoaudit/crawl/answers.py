"""From Scrapy's response, and what the middlewares noted of it, to a page's facts."""

import logging
from weakref import WeakKeyDictionary

from scrapy.http import Response

from seoaudit.crawl.requests import headers_of
from seoaudit.crawl.session import Session
from seoaudit.extract.page import is_html, read_answer, read_body
from seoaudit.extract.tree import Tree
from seoaudit.extract.unchanged import body_hash, carry
from seoaudit.model import Outcome, Page, Reason, Want
from seoaudit.scope import Scope

_OF_THE_BODY = ("content-length", "content-encoding", "content-type")
logger = logging.getLogger("seoaudit")
_read: WeakKeyDictionary[Response, tuple[Page, list[Tree]]] = WeakKeyDictionary()


def read_page(response: Response, session: Session) -> tuple[Page, list[Tree]]:
    """An internal page's facts and its parse, made once for the rendering middleware and the spider."""
    if response not in _read:
        before = response.meta.get("before") if is_unchanged(response) else None
        page = read_response(response, session.scope, before if response.status == 304 else None)
        if before:
            carry(before, page)
            session.crawler.stats.inc_value("seoaudit/unchanged")
        _read[response] = page, [] if before else _parse(page, response, session)
    return _read[response]


def remember(response: Response, page: Page) -> None:
    """The page was read elsewhere, pipelines' work included, so it has no tree."""
    _read[response] = page, []


def is_unchanged(response: Response) -> bool:
    """Whether a delta crawl has had this body before."""
    if not (before := response.meta.get("before")) or "problem" in response.meta:
        return False
    same_type = (response.headers.get("Content-Type") or b"").decode(errors="replace") == before.header("content-type")
    return response.status == 304 or (
        response.status == 200 and same_type and body_hash(response.body) == before.body_hash
    )


def _parse(page: Page, response: Response, session: Session) -> list[Tree]:
    if 200 <= response.status < 300 and page.reason in (None, Reason.SHORT_BODY):
        if response.meta["visit"].want == Want.STATUS:
            page.reason = Reason.STATUS_ONLY
        elif is_html(page):
            try:
                return [read_body(page, response.body, session.scope, keep=session.shares_html)]
            except Exception as error:  # the row keeps the answer, and says whose fault this is
                logger.exception("%s could not be read", page.url)
                page.outcome, page.reason, page.raw = Outcome.FAILED, Reason.ERROR, None
                page.note = f"seoaudit could not read the HTML: {error!r}"[:500]
    return []


def read_response(response: Response, scope: Scope, unmodified: Page | None = None) -> Page:
    """A 304 updates the headers of the `unmodified` page, except those that describe its body."""
    meta = response.meta
    if unmodified:
        fresh = {name: value for name, value in headers_of(response).items() if name not in _OF_THE_BODY}
        page = read_answer(unmodified.url, 200, unmodified.headers | fresh, b"", scope)
        page.size, page.wire_size = unmodified.size, unmodified.wire_size
        page.response_ms = meta["wire"].response_ms if "wire" in meta else None
        return page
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
