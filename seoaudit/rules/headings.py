"""Titles, descriptions and headings."""

from collections.abc import Iterator

from seoaudit.limits import Limits
from seoaudit.model import Hit, Page, Severity
from seoaudit.rules.duplicates import duplicates
from seoaudit.rules.registry import page_rule, site_rule
from seoaudit.rules.tables import RunTables


@page_rule("title-missing", Severity.ERROR)
def title_missing(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has no title.

    Why: the title is the headline of a search result; without one, search engines make one up.
    Fix: add a title element to the head that says what this page is about.
    """
    if not page.doc.titles:
        yield Hit()


@site_rule("title-duplicate", Severity.WARNING)
def title_duplicate(run: RunTables) -> Iterator[Hit]:
    """Other pages have the same title.

    Why: searchers cannot tell the pages apart in a list of results.
    Fix: give each page a title of its own, or name one page as canonical.
    """
    return duplicates(run, run.page.c.title_hash, run.page.c.title)


@page_rule("description-missing", Severity.WARNING)
def description_missing(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has no meta description.

    Why: search engines fill the snippet with whatever text they find.
    Fix: add a sentence or two on what the page offers.
    """
    if not page.doc.descriptions:
        yield Hit()


@site_rule("description-duplicate", Severity.NOTICE)
def description_duplicate(run: RunTables) -> Iterator[Hit]:
    """Other pages have the same meta description.

    Why: a snippet that fits many pages gives no reason to choose this one.
    Fix: describe each page in its own words.
    """
    return duplicates(run, run.page.c.description_hash, run.page.c.description)


@page_rule("h1-missing", Severity.WARNING)
def h1_missing(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has no h1.

    Why: readers, screen readers and search engines look to it for the subject.
    Fix: mark up the main heading as h1.
    """
    if page.doc.heading(1) is None:
        yield Hit(first_heading=next((f"h{h.level} {h.text}" for h in page.doc.headings), None))


@site_rule("h1-duplicate", Severity.NOTICE)
def h1_duplicate(run: RunTables) -> Iterator[Hit]:
    """Other pages have the same h1.

    Why: the heading does not say what sets this page apart.
    Fix: put the subject of the page in the h1, rather than the name of the site or section.
    """
    return duplicates(run, run.page.c.h1_hash, run.page.c.h1)
