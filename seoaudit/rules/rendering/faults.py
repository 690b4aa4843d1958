"""What goes wrong in the browser."""

from collections.abc import Iterator

from seoaudit.limits import Limits
from seoaudit.model import REFUSALS, Hit, Kind, Load, Page, Severity
from seoaudit.rules.registry import DOWNLOADED, page_rule
from seoaudit.rules.rendering.differences import CLOUDFLARE, is_rendered

_CHECKED_BY_THE_CRAWL = (Kind.IMAGE, Kind.SCRIPT, Kind.STYLESHEET)
# The error that follows when a request of each kind gets no answer.
_SYMPTOMS = {Kind.SCRIPT: "is not defined", Kind.REQUEST: "Failed to fetch"}


def _fault(load: Load) -> str | None:
    if load.state == "disallowed":
        return "disallowed by robots.txt"
    if load.state == "loaded" and (load.status or 0) >= 400 and load.status not in REFUSALS:
        return f"status {load.status}"
    return "failed" if load.state == "failed" else None


@page_rule("js-error", Severity.NOTICE, applies=is_rendered)
def js_error(page: Page, limits: Limits) -> Iterator[Hit]:
    """Script throws or logs an error.

    Why: whatever it had yet to add to the page may be missing.
    Fix: open the page with the browser's console, and mend the first error.
    """
    if page.rendering:
        # The crawl itself may have held a request back, and one that failed is reported as such.
        unanswered = {load.kind for load in page.rendering.requests if load.state != "loaded"}
        symptoms = [text for kind, text in _SYMPTOMS.items() if kind in unanswered]
        if errors := [x for x in page.rendering.errors if not any(text in x for text in symptoms)]:
            yield Hit(errors=len(errors), such_as=" | ".join(errors[:3]))


@page_rule("js-request-blocked", Severity.WARNING, applies=is_rendered)
def js_request_blocked(page: Page, limits: Limits) -> Iterator[Hit]:
    """Request that the page makes fails or is disallowed.

    Why: search engines render the page without what it would have brought.
    Fix: mend the address or its server, or allow it in robots.txt.
    """
    faults = [(x, fault) for x in (page.rendering.requests if page.rendering else ()) if (fault := _fault(x))]
    checked = {link.url for link in page.doc.links if link.kind in _CHECKED_BY_THE_CRAWL} if faults else set()
    # One endpoint may be asked with many queries.
    endpoints = {x.url.partition("?")[0]: (x, fault) for x, fault in reversed(faults) if x.url not in checked}
    for load, fault in endpoints.values():
        if CLOUDFLARE not in load.url:
            yield Hit(load.url, fault=fault)


@page_rule("render-failed", Severity.NOTICE, applies=DOWNLOADED)
def render_failed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Browser could not finish the page.

    Why: only its raw HTML was audited, and a search engine's renderer may give up too.
    Fix: look for a script that never ends, or crawl again with a longer timeout.
    """
    if page.rendering and page.rendering.error:
        yield Hit(cause=page.rendering.error)
