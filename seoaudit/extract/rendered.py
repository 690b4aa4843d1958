"""The rendered document's facts, and how they compare with the raw one's."""

from collections.abc import Callable

from seoaudit.extract.html import read_html
from seoaudit.extract.page import redirect_by
from seoaudit.extract.tree import Parsed, Tree
from seoaudit.model import Document, Kind, Link, Mark, Page, Reason, Rendering
from seoaudit.scope import Scope

# These describe the source, and writing the DOM out would mend or invent them.
_OF_THE_SOURCE = ("doctype", "head_breaker", "head_noscript", "meta_charsets", "offsets")


def read_rendering(
    page: Page, rendering: Rendering, html: str | None, scope: Scope, *, keep: bool = False
) -> Tree | None:
    """Add what the browser made of the page."""
    raw = page.raw
    assert raw is not None
    page.rendering = rendering
    if rendering.redirect:
        page.redirect = redirect_by("js", rendering.redirect, False, page.url, page.url, scope)
    if html is None:
        return None
    tree = Tree(Parsed(html, page.encoding or "utf-8"), page.url, scope, keep=keep)
    document = page.rendered = tree.document
    if not read_html(tree):
        page.reason = Reason.TOO_MANY_LINKS
    for name in _OF_THE_SOURCE:
        setattr(document, name, getattr(raw, name))
    blocking = {link.url for link in raw.links if link.marks & Mark.BLOCKING}
    for link in document.links:
        if link.marks & Mark.BLOCKING and link.url not in blocking:  # what a script adds delays no paint
            link.marks &= ~Mark.BLOCKING
    named = {(link.kind, link.url) for link in document.links if not link.marks & Mark.FALLBACK}
    for load in rendering.requests:
        url, internal, _ = scope.locate(load.url, page.url)
        load.url = url or load.url
        # An address that was only ever blocked is a counter's, as often as not, so it is not requested by the crawl.
        kind = load.kind if internal or load.state != "blocked" else Kind.REQUEST
        if (load.kind, url) not in named:
            marks = Mark.FALLBACK if kind is Kind.IMAGE else 0
            document.links.append(Link(kind, load.url, url, internal, marks=marks))
    return tree


def mark_unrendered(page: Page) -> None:
    """A shell that no browser filled was not seen, which is not to say that it is empty."""
    if page.raw and page.raw.needs_browser and not (page.rendered or page.reason or page.redirect):
        page.reason, page.note = Reason.NEEDS_BROWSER, page.raw.needs_browser


def internal_links(document: Document) -> set[str]:
    return {link.url for link in document.links if link.kind is Kind.ANCHOR and link.internal and link.url}


def hreflangs(document: Document) -> list[str]:
    return sorted({f"{a.code.lower()} {a.url}" for a in document.alternates if a.counts})


# What is compared between the raw and the rendered document.
PARITY: dict[str, Callable[[Document], object]] = {
    "title": lambda document: document.title,
    "description": lambda document: document.description,
    "canonical": lambda document: sorted({c.url for c in document.canonicals if c.counts and c.url}),
    "robots": lambda document: document.meta_robots,
    "h1": lambda document: document.heading(1),
    "internal links": internal_links,
    "structured data": lambda document: document.schema_types,
    "hreflang": hreflangs,
    "text": lambda document: document.text,
    "bytes": lambda document: document.size,
    "words": lambda document: document.word_count,
    "scripts": lambda document: document.counts.get("script", 0),
    "elements": lambda document: sum(document.counts.values()),
}
