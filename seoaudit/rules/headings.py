"""Titles, descriptions and headings."""

from collections.abc import Iterator

from seoaudit.limits import Limits
from seoaudit.model import Hit, Page, Severity
from seoaudit.rules.registry import page_rule


@page_rule("title-missing", Severity.ERROR)
def title_missing(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has no title.

    Why: the title is the headline of a search result; without one, search engines make one up.
    Fix: add a title element to the head that says what this page is about.
    """
    if not page.doc.titles:
        yield Hit()
