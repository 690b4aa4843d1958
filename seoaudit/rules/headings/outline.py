"""The h1, and the outline that the other headings make."""

from collections.abc import Iterator
from itertools import pairwise

from seoaudit.limits import Limits
from seoaudit.model import Heading, Hit, Page, Severity
from seoaudit.rules.duplicates import duplicates
from seoaudit.rules.memo import per_page
from seoaudit.rules.registry import INDEXABLE_HTML, page_rule, site_rule
from seoaudit.rules.tables import RunTables
from seoaudit.widths import characters


def _shown(heading: Heading) -> str:
    return f"h{heading.level} {heading.text[:100]}".strip()


@per_page
def _h1s(page: Page) -> list[Heading]:
    return [heading for heading in page.doc.headings if heading.level == 1]


@per_page
def _skips(page: Page) -> list[tuple[Heading, Heading]]:
    return [(one, other) for one, other in pairwise(page.doc.headings) if other.level > one.level + 1]


@page_rule("h1-missing", Severity.WARNING)
def h1_missing(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has no h1.

    Why: readers, screen readers and search engines look to it for the subject.
    Fix: mark up the main heading as h1.
    """
    if page.doc.heading(1) is None:
        yield Hit(first_heading=next((f"h{h.level} {h.text}" for h in page.doc.headings), None))


@page_rule("h1-empty", Severity.WARNING)
def h1_empty(page: Page, limits: Limits) -> Iterator[Hit]:
    """The h1 is blank.

    Why: a heading with no text, alt or label names no subject.
    Fix: put the subject of the page in it.
    """
    if (found := _h1s(page)) and not any(heading.text for heading in found):
        yield Hit(blank_headings=len(found))


@page_rule("h1-multiple", Severity.NOTICE)
def h1_multiple(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has several h1 headings.

    Why: it is less clear which one names the subject.
    Fix: keep h1 for the main heading, and use h2 for sections.
    """
    if len(found := _h1s(page)) > 1 and any(heading.text for heading in found):
        yield Hit(count=len(found), texts=[heading.text[:100] or "(empty)" for heading in found[:5]])


@site_rule("h1-duplicate", Severity.NOTICE)
def h1_duplicate(run: RunTables) -> Iterator[Hit]:
    """Other pages have the same h1.

    Why: the heading does not say what sets this page apart.
    Fix: put the subject of the page in the h1, rather than the name of the site or section.
    """
    return duplicates(run, run.page.c.h1_hash, run.page.c.h1)


@page_rule("h1-too-long", Severity.NOTICE, applies=INDEXABLE_HTML)
def h1_too_long(page: Page, limits: Limits) -> Iterator[Hit]:
    """The h1 is long.

    Why: a heading should be taken in at a glance.
    Fix: shorten it, and move the detail into the text below.
    """
    text = (page.doc.heading(1) or "").removesuffix("¶")  # a permalink, which shows only under the pointer
    if (length := characters(text)) > limits.h1_max_chars:
        yield Hit(length=length, limit=limits.h1_max_chars, text=text[:200])


@page_rule("h1-only-image-alt", Severity.NOTICE, applies=INDEXABLE_HTML)
def h1_only_image_alt(page: Page, limits: Limits) -> Iterator[Hit]:
    """The h1 holds only an image.

    Why: this is usually the logo, which names the site and not the page.
    Fix: give the page a main heading in text.
    """
    if (named := [heading for heading in _h1s(page) if heading.text]) and all(heading.from_alt for heading in named):
        yield Hit(alt=named[0].text[:200])


@page_rule("h1-not-first", Severity.NOTICE)
def h1_not_first(page: Page, limits: Limits) -> Iterator[Hit]:
    """A lower heading comes before the h1.

    Why: the outline starts with a section that belongs to nothing.
    Fix: put the h1 first, and style labels above it without heading tags.
    """
    # Menus and dialogs ahead of the main content may have headings of their own.
    content = page.doc.content
    if not content and page.doc.counts.keys() & {"nav", "header", "aside", "dialog"}:
        return
    headings = content.headings if content else page.doc.headings
    if any(heading.level == 1 for heading in headings) and headings[0].level > 1:
        yield Hit(first_heading=_shown(headings[0]))


@page_rule("heading-level-skipped", Severity.NOTICE)
def heading_level_skipped(page: Page, limits: Limits) -> Iterator[Hit]:
    """Headings skip a level.

    Why: people who move through a page by its headings may think that they missed a section.
    Fix: go down one level at a time, and set sizes in the stylesheet.
    """
    if skips := _skips(page):
        yield Hit(heading=_shown(skips[0][1]), follows=_shown(skips[0][0]), skips=len(skips))


@page_rule("h2-missing", Severity.NOTICE, applies=INDEXABLE_HTML)
def h2_missing(page: Page, limits: Limits) -> Iterator[Hit]:
    """Long page has no h2.

    Why: text without subheadings is hard to scan.
    Fix: divide it into sections, each under an h2.
    """
    # Where an h3 stands in for the h2, the skipped level is the finding.
    if (words := page.doc.main_word_count) >= limits.h2_min_words and page.doc.heading(2) is None and not _skips(page):
        yield Hit(words=words)
