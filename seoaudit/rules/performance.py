"""What makes a page slow to arrive or to draw."""

import re
from collections.abc import Iterator
from email.utils import mktime_tz, parsedate_tz

from sqlalchemy import func

from seoaudit import urls
from seoaudit.limits import Limits
from seoaudit.model import Hit, Kind, Mark, Page, Severity
from seoaudit.rules.registry import DOWNLOADED, OK, page_rule, site_rule
from seoaudit.rules.resources import is_loaded
from seoaudit.rules.tables import RunTables, end_of
from seoaudit.store import schema
from seoaudit.store.schema import Query
from seoaudit.store.views import same_run

# Media is streamed on demand, and icons and social images are fetched for other places than the page.
_PARTS = [int(x) for x in (Kind.IMAGE, Kind.SCRIPT, Kind.STYLESHEET, Kind.FONT, Kind.DOCUMENT, Kind.FRAME)]
_STATIC = re.compile(r"\.(?:css|m?js|png|jpe?g|gif|webp|avif|svg|woff2?|ttf|otf)$", re.I)
_MAX_AGE = re.compile(r'(?<![\w-])max-age\s*=\s*"?(\d{1,18})')
_USUAL_STYLESHEETS = 4  # a page needs some styles before it can be drawn


def _parts(run: RunTables) -> Query:
    """A group for each page, of the `link`s to what it loads."""
    loads = same_run(run.link, run.source.c.id, "source_id") & run.link.c.kind.in_(_PARTS)
    query = run.html().join(run.link, loads).join(run.target, same_run(run.target, run.link.c.target_id))
    return query.where(is_loaded(run)).group_by(run.source.c.id)


def cache_seconds(file: Page) -> int | None:
    """How long a browser is told that it may keep the file. None where that cannot be worked out."""
    control = (file.header("cache-control") or "").lower()
    if "no-store" in control or re.search("no-cache(?!=)", control):
        return 0
    if age := _MAX_AGE.search(control):
        return int(age[1])
    expires, now = (parsedate_tz(file.header(name) or "") for name in ("expires", "date"))
    if not expires:
        return 0
    try:
        return max(mktime_tz(expires) - mktime_tz(now), 0) if now else None
    except (ValueError, OverflowError):
        return None


@page_rule("slow-first-byte", Severity.WARNING, applies=OK)
def slow_first_byte(page: Page, limits: Limits) -> Iterator[Hit]:
    """Server was slow to begin its answer.

    Why: nothing can be drawn until then, and search engines crawl a slow site less.
    Fix: cache the page, or speed up the code and queries that build it.
    """
    if (page.response_ms or 0) > limits.first_byte_max_ms:
        yield Hit(ms=page.response_ms, limit=limits.first_byte_max_ms)


@page_rule("html-heavy", Severity.NOTICE, applies=DOWNLOADED)
def html_heavy(page: Page, limits: Limits) -> Iterator[Hit]:
    """HTML is heavy.

    Why: it is slow to download and to parse, above all on a phone.
    Fix: move inline data, scripts and styles into files, or split the page.
    """
    if limits.html_max_bytes < (page.size or 0) <= limits.fetch_max_bytes:
        yield Hit(bytes=page.size, limit=limits.html_max_bytes)


@page_rule("not-compressed", Severity.WARNING, applies=DOWNLOADED)
def not_compressed(page: Page, limits: Limits) -> Iterator[Hit]:
    """HTML is sent uncompressed.

    Why: compressed, it would take a fraction of the bytes.
    Fix: switch on Brotli or gzip in the server or CDN.
    """
    plain = (page.header("content-encoding") or "identity").lower() == "identity"
    if plain and (page.size or 0) > limits.uncompressed_max_bytes:
        yield Hit(bytes=page.size)


@page_rule("cache-validator-missing", Severity.NOTICE, applies=DOWNLOADED)
def cache_validator_missing(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has neither ETag nor Last-Modified.

    Why: browsers and crawlers have to download it again to learn that nothing changed.
    Fix: send one of the two, and answer conditional requests with 304.
    """
    control = page.header("cache-control") or "none"
    if "etag" not in page.headers and "last-modified" not in page.headers and "no-store" not in control.lower():
        yield Hit(cache_control=control)


@site_rule("asset-cache-short", Severity.NOTICE)
def asset_cache_short(run: RunTables) -> Iterator[Hit]:
    """Static file may be cached only briefly.

    Why: returning visitors have to ask for it again.
    Fix: send a long max-age in Cache-Control, and rename the file when it changes.
    """
    url = schema.urls.c
    used = run.is_linked(schema.urls, (Kind.IMAGE, Kind.SCRIPT, Kind.STYLESHEET, Kind.FONT))
    for url_id, file in run.facts(url.internal, url.status == 200, url.content_type != "text/html", used):
        seconds = cache_seconds(file) if _STATIC.search(urls.path(file.url)) else None
        if seconds is not None and seconds < run.limits.asset_cache_min_days * 86_400:
            yield Hit(url_id=url_id, seconds=seconds, cache_control=file.header("cache-control") or "none")


@site_rule("page-weight-high", Severity.NOTICE)
def page_weight_high(run: RunTables) -> Query:
    """Page is heavy with all that it loads.

    Why: it is slow and costly on a mobile connection. Files count uncompressed, and only if their size is known.
    Fix: shrink the largest images and scripts first.
    """
    final = run.final.c
    arrives = (final.run_id == run.id) & (final.id == end_of(run.target)) & (final.status == 200)
    total = func.max(run.source.c.size) + func.sum(final.size)
    weighed = _parts(run).join(run.final, arrives).add_columns(total.label("bytes"))
    return weighed.having(total > run.limits.page_max_bytes)


@site_rule("too-many-requests", Severity.NOTICE)
def too_many_requests(run: RunTables) -> Query:
    """Page loads many files.

    Why: they compete for the connection, and the important ones arrive later.
    Fix: drop those that are not needed, and bundle small scripts and styles.
    """
    return _parts(run).add_columns(func.count().label("files")).having(func.count() > run.limits.page_max_requests)


@site_rule("asset-heavy", Severity.NOTICE)
def asset_heavy(run: RunTables) -> Query:
    """Script or stylesheet is heavy.

    Why: the browser has to parse all of it, however well it is compressed.
    Fix: minify it, remove unused code, and split off what few pages need.
    """
    size, kind, limits = run.final.c.size, run.link.c.kind, run.limits
    sound = (run.final.c.status == 200) & run.final.c.content_type.is_distinct_from("text/html")
    least = min(limits.script_max_bytes, limits.stylesheet_max_bytes)
    large = sound & (size > least) & (size <= limits.fetch_max_bytes)
    script = (kind == int(Kind.SCRIPT)) & (size > limits.script_max_bytes)
    stylesheet = (kind == int(Kind.STYLESHEET)) & (size > limits.stylesheet_max_bytes)
    found = run.links_to((Kind.SCRIPT, Kind.STYLESHEET), large, size.label("bytes"))
    return found.where(is_loaded(run), script | stylesheet)


@page_rule("render-blocking", Severity.NOTICE)
def render_blocking(page: Page, limits: Limits) -> Iterator[Hit]:
    """Scripts or many stylesheets hold up the first paint.

    Why: the screen stays blank until each of them has arrived.
    Fix: add defer or async to scripts in the head, and merge the stylesheets.
    """
    # What a script adds to the rendered document does not block.
    blocking = {x.url: x.kind for x in (page.raw or page.doc).links if x.marks & Mark.BLOCKING and x.url}
    scripts = [url for url, kind in blocking.items() if kind is Kind.SCRIPT]
    if (stylesheets := len(blocking) - len(scripts)) > _USUAL_STYLESHEETS or scripts:
        yield Hit(scripts=len(scripts), stylesheets=stylesheets, such_as=(scripts or list(blocking))[:5])


@page_rule("dom-too-large", Severity.NOTICE)
def dom_too_large(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has very many elements.

    Why: layout and every interaction take longer.
    Fix: split long lists into pages, and build hidden menus when they are opened.
    """
    if (elements := sum(page.doc.counts.values())) > limits.dom_max_elements:
        yield Hit(elements=elements, limit=limits.dom_max_elements)


@page_rule("dom-too-deep", Severity.NOTICE)
def dom_too_deep(page: Page, limits: Limits) -> Iterator[Hit]:
    """Elements are nested very deeply.

    Why: styles take longer to work out, and the cause is often a tag left open.
    Fix: close the open tags, and remove wrappers that do nothing.
    """
    if (page.doc.depth or 0) > limits.dom_max_depth:
        yield Hit(levels=page.doc.depth, limit=limits.dom_max_depth)
