"""How the raw and the rendered document differ."""

import json
from collections.abc import Callable, Iterator
from itertools import pairwise

from seoaudit.extract.rendered import hreflangs, internal_links
from seoaudit.extract.schema import parse_block
from seoaudit.limits import Limits
from seoaudit.model import Document, Hit, Kind, Page
from seoaudit.rules.memo import per_page
from seoaudit.text import fold, has_unspaced_script, squeeze

CLOUDFLARE = "/cdn-cgi/"  # its own links and beacons, which it adds to a site's pages
TEXTS: dict[str, Callable[[Document], str | None]] = {
    "title": lambda document: document.title,
    "description": lambda document: document.description,
    "h1": lambda document: document.heading(1),
}


def raw_of(page: Page) -> Document:
    assert page.raw is not None
    return page.raw


def is_shell(page: Page) -> bool:
    """A short page with an unused mount point is none, which only a browser can tell."""
    raw = raw_of(page)
    return bool(raw.needs_browser) and (not page.rendered or page.rendered.word_count > 1.5 * raw.word_count)


def is_rendered(page: Page) -> bool:
    return page.rendered is not None and page.observed


def is_enhanced(page: Page) -> bool:
    """All that a shell lacks is one defect, which has a rule of its own."""
    return is_rendered(page) and not is_shell(page)


def _only_in(page: Page, name: str, one: Document, other: Document) -> bool:
    """Whether a robots directive holds with one document and not with the other."""

    def holds(document: Document) -> bool:
        directives = (*page.header_directives, *document.directives)
        return any(x.name in (name, "none") and x.agent in ("robots", "googlebot") for x in directives)

    return page.set_aside not in ("meta", "both") and holds(one) and not holds(other)


def directive(page: Page, name: str, one: Document, other: Document) -> Iterator[Hit]:
    # A tag that brings both is reported for its noindex.
    if _only_in(page, name, one, other) and (name == "noindex" or not _only_in(page, "noindex", one, other)):
        yield Hit(raw=raw_of(page).meta_robots or "no tag", rendered=page.doc.meta_robots or "no tag")


def canonicals(page: Page) -> tuple[list[str], list[str]]:
    raw, rendered = (
        sorted({x.url for x in (*page.header_canonicals, *document.canonicals) if x.counts and x.url})
        for document in (raw_of(page), page.doc)
    )
    return raw, rendered


def added(page: Page, name: str) -> Iterator[Hit]:
    if (rendered := TEXTS[name](page.doc)) and not TEXTS[name](raw_of(page)):
        yield Hit(rendered=rendered)


def changed(page: Page, name: str) -> Iterator[Hit]:
    raw, rendered = TEXTS[name](raw_of(page)), TEXTS[name](page.doc)
    # Text effects wrap each letter or line in an element, which moves the spaces.
    if raw and rendered and fold(raw).replace(" ", "") != fold(rendered).replace(" ", ""):
        yield Hit(raw=raw, rendered=rendered)


def links_only_in(page: Page, one: Document, other: Document) -> Iterator[Hit]:
    if only := sorted(x for x in internal_links(one) - internal_links(other) - {page.url} if CLOUDFLARE not in x):
        yield Hit(links=len(only), such_as=only[:5])


def text_only_in(one: Document, other: Document, limits: Limits) -> Iterator[Hit]:
    """The main text is looked for in all of the other's, since the two may differ in what counts as main."""
    if not one.main_text or one.main_text in other.text:
        return
    split = list if has_unspaced_script(one.main_text) else str.split
    words, known = split(fold(one.main_text)), set(pairwise(split(fold(other.text))))
    # Any two texts share many words, so one counts as found only beside the same neighbour.
    paired = [False, *(pair in known for pair in pairwise(words)), False]
    share = sum(not (left or right) for left, right in pairwise(paired)) / len(words)
    count = round(share * one.main_word_count)
    if 100 * share > limits.scripted_text_percent and count >= limits.scripted_text_min_words:
        yield Hit(percent=round(100 * share), words=count, limit=limits.scripted_text_percent)


def _normal(block: str) -> str:
    try:
        return json.dumps(parse_block(block), sort_keys=True, ensure_ascii=False)
    except (ValueError, RecursionError):
        return squeeze(block)


@per_page
def annotations(page: Page) -> dict[str, tuple[list[str], list[str]]]:
    """For each sort, those that rendering took away and those that it brought."""
    raw, rendered = (
        {
            "JSON-LD": set(map(_normal, document.json_ld)) - {""},
            "hreflang": set(hreflangs(document)),
            "amphtml": {link.url for link in document.links if link.kind is Kind.AMP and link.url},
        }
        for document in (raw_of(page), page.doc)
    )
    return {name: (sorted(raw[name] - rendered[name]), sorted(rendered[name] - raw[name])) for name in raw}
