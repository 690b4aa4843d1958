"""The title and the description, of which a search result is made."""

import re
from collections.abc import Iterator

from seoaudit.limits import Limits
from seoaudit.model import Hit, Page, Severity, Tag
from seoaudit.rules.duplicates import duplicates
from seoaudit.rules.memo import per_page
from seoaudit.rules.registry import INDEXABLE_HTML, page_rule, site_rule
from seoaudit.rules.tables import RunTables
from seoaudit.text import fold
from seoaudit.widths import characters, latin_length, pixels

_TITLE_FONT, _DESCRIPTION_FONT = 20, 14  # pixels, in desktop results
_SHOWN = 200
_STOCK = re.compile(
    r"untitled(?:[ -](?:document|page|\d+))?|(?:no|page|default|your|site) title|title|document"
    r"|new (?:page|document)(?: \d+)?"
    r"|insert title here|(?:react|vite|vue) app|create next app|vite \+ \w+(?: \+ ts)?|undefined|null|lorem ipsum"
    r"|unbenanntes dokument|(?:document )?sans titre|(?:documento )?sin título|无标题文档|無題ドキュメント",
    re.I,
)
_VARIABLE = re.compile(r"(?:(?:\{\{[^{}]+\}\}|\$\{[^{}]+\}|<[%?][^<>]+[%?]>|%%?\w+%%?|%s|\[object Object\]) ?)+")
_SEPARATOR = re.compile(r" [-|\u2013\u2014·»:] ")


@per_page
def _is_placeholder(page: Page) -> bool:
    """A page may be about such words: then they are its heading too, or stand within a sentence."""
    if _STOCK.fullmatch(page.title):
        return fold(page.title) != fold(page.doc.heading(1) or "")
    return any(map(_VARIABLE.fullmatch, _SEPARATOR.split(page.title)))


def _several(tags: list[Tag]) -> Iterator[Hit]:
    if len(tags) > 1:
        yield Hit(count=len(tags), texts=[tag.text[:_SHOWN] or "(empty)" for tag in tags[:5]])


def _outside_head(page: Page, tags: list[Tag]) -> Iterator[Hit]:
    if tags and not tags[0].in_head:
        yield Hit(text=tags[0].text[:_SHOWN], head_ended_by=page.doc.head_breaker)


def _too_long(text: str, font: int, limit: int) -> Iterator[Hit]:
    if len(text) > limit and (length := characters(text)) > limit:
        yield Hit(length=length, limit=limit, pixels=pixels(text, font), text=text[:_SHOWN])


def _too_wide(text: str, font: int, limit: int, max_chars: int) -> Iterator[Hit]:
    """Text that also has too many characters is reported as too long."""
    if characters(text) <= max_chars and (width := pixels(text, font)) > limit:
        yield Hit(pixels=width, limit=limit, text=text[:_SHOWN])


def _too_short(text: str, minimum: int) -> Iterator[Hit]:
    if 0 < len(text) < minimum and latin_length(text) < minimum:
        yield Hit(length=characters(text), minimum=minimum, text=text)


def _repeats_title(page: Page, text: str | None) -> Iterator[Hit]:
    if text and fold(text) == fold(page.title):
        yield Hit(text=text[:_SHOWN])


@page_rule("title-missing", Severity.ERROR)
def title_missing(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has no title.

    Why: the title is the headline of a search result; without one, search engines make one up.
    Fix: add a title element to the head that says what this page is about.
    """
    if not page.doc.titles:
        yield Hit()


@page_rule("title-empty", Severity.ERROR)
def title_empty(page: Page, limits: Limits) -> Iterator[Hit]:
    """Title is blank.

    Why: search results and browser tabs have nothing to call the page by.
    Fix: write a title, or find out why the template leaves it unfilled.
    """
    if page.doc.title == "":
        yield Hit(title="empty")


@page_rule("title-multiple", Severity.WARNING)
def title_multiple(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has several titles.

    Why: browsers take the first, and search engines may take any.
    Fix: keep one; a theme and a plugin often each add their own.
    """
    return _several(page.doc.titles)


@page_rule("title-outside-head", Severity.WARNING)
def title_outside_head(page: Page, limits: Limits) -> Iterator[Hit]:
    """Title is outside the head.

    Why: a crawler that reads only the head finds no title.
    Fix: move it into the head, ahead of any element that belongs in the body.
    """
    return _outside_head(page, page.doc.titles)


@site_rule("title-duplicate", Severity.WARNING)
def title_duplicate(run: RunTables) -> Iterator[Hit]:
    """Other pages have the same title.

    Why: searchers cannot tell the pages apart in a list of results.
    Fix: give each page a title of its own, or name one page as canonical.
    """
    return duplicates(run, run.page.c.title_hash, run.page.c.title)


@page_rule("title-too-long", Severity.NOTICE, applies=INDEXABLE_HTML)
def title_too_long(page: Page, limits: Limits) -> Iterator[Hit]:
    """Title is long.

    Why: its end is likely to be cut off in search results.
    Fix: lead with the words that set the page apart, and trim the rest.
    """
    return _too_long(page.title, _TITLE_FONT, limits.title_max_chars)


@page_rule("title-too-short", Severity.NOTICE, applies=INDEXABLE_HTML)
def title_too_short(page: Page, limits: Limits) -> Iterator[Hit]:
    """Title is short.

    Why: a few words seldom tell searchers what they would find.
    Fix: add what is particular to this page.
    """
    if not _is_placeholder(page):
        yield from _too_short(page.title, limits.title_min_chars)


@page_rule("title-too-wide", Severity.NOTICE, applies=INDEXABLE_HTML)
def title_too_wide(page: Page, limits: Limits) -> Iterator[Hit]:
    """Title is wider than a search result.

    Why: results are cut by width, and capitals and East Asian characters take more of it.
    Fix: shorten it, or use fewer capitals.
    """
    return _too_wide(page.title, _TITLE_FONT, limits.title_max_pixels, limits.title_max_chars)


@page_rule("title-equals-h1", Severity.NOTICE, applies=INDEXABLE_HTML, enabled=False)
def title_equals_h1(page: Page, limits: Limits) -> Iterator[Hit]:
    """Title is the same as the h1.

    Why: a second wording could match other searches.
    Fix: nothing is wrong; vary one of them if it reads well.
    """
    return _repeats_title(page, page.doc.heading(1))


@page_rule("title-equals-description", Severity.NOTICE, applies=INDEXABLE_HTML)
def title_equals_description(page: Page, limits: Limits) -> Iterator[Hit]:
    """Description repeats the title.

    Why: the result would say one thing twice.
    Fix: use the description for what the title has no room for.
    """
    return _repeats_title(page, page.doc.description)


@page_rule("title-placeholder", Severity.WARNING, applies=INDEXABLE_HTML)
def title_placeholder(page: Page, limits: Limits) -> Iterator[Hit]:
    """Title is a placeholder.

    Why: an editor's stock text or an unfilled variable says nothing about the page.
    Fix: write a real title, or mend the template.
    """
    if _is_placeholder(page):
        yield Hit(text=page.title[:_SHOWN])


@page_rule("description-missing", Severity.WARNING)
def description_missing(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has no meta description.

    Why: search engines fill the snippet with whatever text they find.
    Fix: add a sentence or two on what the page offers.
    """
    if not page.doc.descriptions:
        yield Hit()


@page_rule("description-empty", Severity.WARNING)
def description_empty(page: Page, limits: Limits) -> Iterator[Hit]:
    """Meta description is blank.

    Why: it counts for no more than a missing one.
    Fix: fill in its content attribute.
    """
    if page.doc.descriptions and not any(tag.text for tag in page.doc.descriptions):
        yield Hit(content="empty")


@page_rule("description-multiple", Severity.WARNING)
def description_multiple(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has several meta descriptions.

    Why: search engines may pick either, or run them together.
    Fix: keep one.
    """
    return _several(page.doc.descriptions)


@page_rule("description-outside-head", Severity.WARNING)
def description_outside_head(page: Page, limits: Limits) -> Iterator[Hit]:
    """Meta description is outside the head.

    Why: search engines may overlook it there.
    Fix: move it into the head, ahead of any element that belongs in the body.
    """
    return _outside_head(page, page.doc.descriptions)


@site_rule("description-duplicate", Severity.NOTICE)
def description_duplicate(run: RunTables) -> Iterator[Hit]:
    """Other pages have the same meta description.

    Why: a snippet that fits many pages gives no reason to choose this one.
    Fix: describe each page in its own words.
    """
    return duplicates(run, run.page.c.description_hash, run.page.c.description)


@page_rule("description-too-long", Severity.NOTICE, applies=INDEXABLE_HTML)
def description_too_long(page: Page, limits: Limits) -> Iterator[Hit]:
    """Meta description is long.

    Why: its end is likely to be cut off in search results.
    Fix: make the main point first, and trim the rest.
    """
    return _too_long(page.doc.description or "", _DESCRIPTION_FONT, limits.description_max_chars)


@page_rule("description-too-short", Severity.NOTICE, applies=INDEXABLE_HTML)
def description_too_short(page: Page, limits: Limits) -> Iterator[Hit]:
    """Meta description is short.

    Why: search engines tend to replace one that says little.
    Fix: say in a full sentence or two what the page offers.
    """
    return _too_short(page.doc.description or "", limits.description_min_chars)


@page_rule("description-too-wide", Severity.NOTICE, applies=INDEXABLE_HTML)
def description_too_wide(page: Page, limits: Limits) -> Iterator[Hit]:
    """Meta description is wider than a snippet.

    Why: snippets are cut by width, and capitals and East Asian characters take more of it.
    Fix: shorten it, or make the main point first.
    """
    text = page.doc.description or ""
    return _too_wide(text, _DESCRIPTION_FONT, limits.description_max_pixels, limits.description_max_chars)
