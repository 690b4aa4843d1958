"""Document structure: the head, the encoding, and markup that browsers no longer support."""

from collections import Counter
from collections.abc import Iterator

from w3lib.encoding import resolve_encoding

from seoaudit import urls
from seoaudit.limits import Limits
from seoaudit.model import Hit, Kind, Page, Role, Severity, Visit
from seoaudit.rules.registry import OK, page_rule, site_rule
from seoaudit.rules.tables import RunTables, failing
from seoaudit.scope import MAX_HOPS
from seoaudit.store import schema
from seoaudit.text import digest


def _parsed(page: Page) -> bool:
    """Also a page whose content needs a browser."""
    return OK(page) and not page.redirect and page.document is not None


def _displaced(page: Page) -> list[str]:
    """The tags for search engines that ended up in the body."""
    doc = page.doc
    places = {
        "title": [tag.in_head for tag in doc.titles[:1]],
        "description": [tag.in_head for tag in doc.descriptions[:1]],
        "canonical": [tag.in_head for tag in doc.canonicals],
        "hreflang": [tag.in_head for tag in doc.alternates],
        "robots": [tag.in_head for tag in doc.directives],
    }
    return [name for name, in_head in places.items() if not all(in_head)]


def _icon_fault(run: RunTables, icon: Visit) -> str | None:
    """None for an icon that works, and for one that was not checked."""
    source = run.source.c
    query = run.urls(source.redirect_id, source.status, source.content_type, failing(run.source).label("fails"))
    where = source.hash == digest(icon.key)
    for _ in range(MAX_HOPS):
        if not (rows := list(run.rows(query.where(where)))):
            return None
        if not (row := rows[0]).redirect_id:
            if row.status == 200 and row.content_type == "text/html":
                return f"{icon.url} is an HTML page"
            return f"{icon.url} answers {row.status}" if row.fails and row.status else None
        where = source.id == row.redirect_id
    return f"{icon.url} redirects without end"


@page_rule("head-closed-early", Severity.ERROR)
def head_closed_early(page: Page, limits: Limits) -> Iterator[Hit]:
    """A stray element cuts the head short.

    Why: the head ends at the first thing that belongs in the body, and the tags after it may be ignored.
    Fix: move that element into the body, or below the tags that matter.
    """
    if (breaker := page.doc.head_breaker) and (displaced := _displaced(page)):
        yield Hit(breaker, outside_the_head=displaced)


@page_rule("head-invalid-element", Severity.NOTICE)
def head_invalid_element(page: Page, limits: Limits) -> Iterator[Hit]:
    """Head holds an element that belongs in the body.

    Why: nothing is lost yet, but any tag added after it will fall outside the head.
    Fix: move that element into the body.
    """
    if (breaker := page.doc.head_breaker) and not _displaced(page):
        yield Hit(breaker)


@page_rule("head-noscript-content", Severity.NOTICE)
def head_noscript_content(page: Page, limits: Limits) -> Iterator[Hit]:
    """A noscript in the head holds body content.

    Why: for a crawler that runs no scripts the head ends there; Google runs them and is not affected.
    Fix: move the noscript, often a tracking pixel, to the start of the body.
    """
    if page.doc.head_noscript:
        yield Hit(elements=sorted(set(page.doc.head_noscript)))


@page_rule("doctype-missing", Severity.NOTICE)
def doctype_missing(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has no doctype.

    Why: browsers fall back to quirks mode, in which layouts differ.
    Fix: begin the document with <!doctype html>.
    """
    if page.raw and not page.raw.doctype and page.content_type != "application/xhtml+xml":
        yield Hit()


@page_rule("charset-missing", Severity.WARNING)
def charset_missing(page: Page, limits: Limits) -> Iterator[Hit]:
    """Character encoding is not declared in time.

    Why: browsers have to guess it, and a wrong guess garbles the text.
    Fix: name it in the Content-Type header, or in a meta tag within the first 1024 bytes.
    """
    if page.raw and not page.encoding_declared and page.content_type != "application/xhtml+xml":
        yield Hit(content_type=page.header("content-type"), declared_too_late=page.raw.meta_charsets or None)


@page_rule("charset-conflict", Severity.WARNING)
def charset_conflict(page: Page, limits: Limits) -> Iterator[Hit]:
    """Character encoding is declared wrongly.

    Why: where the declarations and the bytes disagree, some readers get garbled text.
    Fix: save the page as UTF-8, and say so in both the header and the meta tag.
    """
    if page.raw and page.encoding_declared:
        named = {resolve_encoding(name) for name in (page.encoding or "", *page.raw.meta_charsets)} - {None}
        if len(named) > 1:
            yield Hit(read_as=page.encoding, meta_tag=page.raw.meta_charsets)
        elif page.undecodable_bytes:
            yield Hit(some_bytes_are_not=page.encoding)


@page_rule("base-invalid", Severity.WARNING)
def base_invalid(page: Page, limits: Limits) -> Iterator[Hit]:
    """Base element names no usable URL.

    Why: it is disregarded, so relative links resolve against the page's own address.
    Fix: give it a full URL, or remove it.
    """
    for href in page.doc.bases[:1]:
        if not href.strip():
            yield Hit(href="empty", severity=Severity.NOTICE)
        elif not urls.web_url(href, page.url):
            yield Hit(href=href[:200])


@page_rule("base-multiple", Severity.NOTICE)
def base_multiple(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has several base elements.

    Why: only the first counts, so links written for another lead astray.
    Fix: keep one.
    """
    if len(bases := page.doc.bases) > 1:
        differ = len({urls.web_url(href, page.url) for href in bases}) > 1
        yield Hit(hrefs=bases[:5], severity=Severity.WARNING if differ else None)


@page_rule("duplicate-element-id", Severity.NOTICE)
def duplicate_element_id(page: Page, limits: Limits) -> Iterator[Hit]:
    """Several elements share an id.

    Why: links to a fragment, labels and scripts reach only the first of them.
    Fix: give each element an id of its own.
    """
    if len(set(ids := page.doc.ids)) < len(ids):
        repeated = [name for name, count in Counter(ids).items() if name and count > 1]
        if repeated:
            yield Hit(ids=repeated[:10], ids_repeated=len(repeated))


@page_rule("obsolete-plugin", Severity.WARNING)
def obsolete_plugin(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page embeds a browser plugin.

    Why: current browsers run no Flash, Java or Silverlight, so the content is lost.
    Fix: replace it with HTML, such as a video element.
    """
    if page.doc.plugins:
        yield Hit(embeds=list(dict.fromkeys(page.doc.plugins))[:5])


@page_rule("js-empty-shell", Severity.WARNING, applies=_parsed)
def js_empty_shell(page: Page, limits: Limits) -> Iterator[Hit]:
    """HTML is an empty shell that scripts fill.

    Why: Google sees the content only once it renders the page, and most other crawlers never do.
    Fix: render the content on the server, or at build time.
    """
    if (raw := page.raw) and raw.needs_browser and "noindex" not in page.rules:
        yield Hit(sign=raw.needs_browser, words=raw.word_count)


@page_rule("ajax-crawling-scheme", Severity.WARNING, applies=_parsed)
def ajax_crawling_scheme(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page relies on the AJAX crawling scheme.

    Why: Google no longer asks for _escaped_fragment_ snapshots.
    Fix: serve the content at plain URLs, and remove the fragment meta tag.
    """
    if page.doc.meta.get("fragment") == "!":
        yield Hit(sign='<meta name="fragment" content="!">')
    elif "_escaped_fragment_=" in page.url:
        yield Hit(sign="_escaped_fragment_ in the URL")


@site_rule("favicon-missing", Severity.NOTICE, sitewide=True)
def favicon_missing(run: RunTables) -> Iterator[Hit]:
    """Site has no working icon.

    Why: search results and browser tabs show a blank symbol beside its name.
    Fix: link a square icon of 48 pixels or more from the home page.
    """
    for url_id, home in list(run.facts(schema.urls.c.id.in_(run.front_ids))):
        if home.observed and (url_id == run.home_id or run.home_id not in run.front_ids):
            declared = sorted({link.url for link in home.doc.links if link.kind is Kind.ICON and link.url})
            icons = [Visit(url) for url in declared] or [Visit(urls.origin(home.url) + "/favicon.ico", role=Role.PROBE)]
            if all(faults := [_icon_fault(run, icon) for icon in icons]):
                yield Hit(url_id=url_id, icons_declared=len(declared), tried=faults)
            return
