"""Mobile: the viewport, and separate URLs for phones."""

import re
from collections.abc import Iterator

from sqlalchemy import case, func, select

from seoaudit.limits import Limits
from seoaudit.model import Hit, Kind, Page, Severity
from seoaudit.rules.memo import per_page
from seoaudit.rules.registry import page_rule, site_rule
from seoaudit.rules.tables import RunTables, end_of, failing
from seoaudit.store.schema import Query
from seoaudit.store.views import same_run

_SETTING = re.compile(r"(?<![\w-])([\w-]++)\s*=\s*([^\s,;]*)")
_NUMBER = re.compile(r"\d*\.?\d+")
_SCREEN = 360  # the width of the mobile viewport


@per_page
def _viewport(page: Page) -> dict[str, str]:
    """Of several tags, browsers obey the last."""
    return dict(_SETTING.findall(page.doc.viewports[-1].lower())) if page.doc.viewports else {}


def _is_below(value: str, limit: float) -> bool:
    return value == "no" or bool((number := _NUMBER.match(value)) and float(number[0]) < limit)


@page_rule("viewport-missing", Severity.WARNING)
def viewport_missing(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has no viewport tag.

    Why: phones lay it out for a desktop and shrink it until the text is tiny.
    Fix: add a viewport meta tag with width=device-width, initial-scale=1.
    """
    if not page.doc.viewports and not any(link.kind is Kind.MOBILE for link in page.doc.links):
        yield Hit()


@page_rule("viewport-multiple", Severity.NOTICE)
def viewport_multiple(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has several viewport tags.

    Why: the last overrides the others, which is easy to overlook.
    Fix: keep one.
    """
    if len(viewports := page.doc.viewports) > 1:
        yield Hit(count=len(viewports), contents=" | ".join(viewports[:5]))


@page_rule("viewport-width-wrong", Severity.WARNING)
def viewport_width_wrong(page: Page, limits: Limits) -> Iterator[Hit]:
    """Viewport does not follow the screen.

    Why: the page is laid out at one width on every phone, and then scaled or scrolled.
    Fix: set width=device-width.
    """
    settings = _viewport(page)
    width = settings.get("width", "")
    # Without a usable width, browsers derive it from the initial scale.
    fits = width == "device-width" or ("initial-scale" in settings and not _NUMBER.match(width))
    if page.doc.viewports and not fits:
        yield Hit(content=page.doc.viewports[-1] or "empty")


@page_rule("viewport-blocks-zoom", Severity.NOTICE)
def viewport_blocks_zoom(page: Page, limits: Limits) -> Iterator[Hit]:
    """Viewport stops people from zooming.

    Why: readers with poor sight cannot enlarge the text.
    Fix: remove user-scalable and maximum-scale.
    """
    settings = _viewport(page)
    if _is_below(settings.get("user-scalable", ""), 1) or _is_below(settings.get("maximum-scale", ""), 2):
        yield Hit(content=page.doc.viewports[-1])


@page_rule("content-overflows-viewport", Severity.WARNING)
def content_overflows_viewport(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page is wider than a phone's screen.

    Why: readers have to scroll sideways or zoom out. It is measured on rendered pages, with viewport=mobile.
    Fix: give wide images, tables and code a max-width of 100%, or a box that scrolls.
    """
    if page.rendering and (page.rendering.width or 0) > _SCREEN + limits.overflow_max_pixels:
        # Otherwise the width is that of the viewport itself.
        follows_screen = page.doc.viewports and not any(viewport_width_wrong(page, limits))
        if follows_screen and not _is_below(_viewport(page).get("initial-scale", ""), 1):
            yield Hit(width=page.rendering.width, screen=_SCREEN)


@site_rule("mobile-alternate-broken", Severity.WARNING)
def mobile_alternate_broken(run: RunTables) -> Query:
    """Mobile URL fails or does not point back.

    Why: search engines pair the two versions only if both work and each names the other.
    Fix: name a working mobile page, and give it this page as its canonical.
    """
    link, source, target, final = run.link.c, run.source.c, run.target.c, run.final.c
    fails = failing(run.final)
    disowns = run.page.c.observed & target.canonical_id.is_distinct_from(func.coalesce(source.canonical_id, source.id))
    fault = case((fails, "it does not load"), else_="its canonical is not this page")
    return (
        select(source.id.label("url_id"), target.url.label("target"), fault.label("fault"), final.status)
        .select_from(run.link)
        .join(run.source, same_run(run.source, link.source_id))
        .join(run.target, same_run(run.target, link.target_id))
        .join(run.final, (final.run_id == run.id) & (final.id == end_of(run.target)))
        .outerjoin(run.page, same_run(run.page, target.id, "url_id"))
        .where(link.run_id == run.id, link.kind == int(Kind.MOBILE), source.status == 200, target.id != source.id)
        .where(fails | disowns)
    )
