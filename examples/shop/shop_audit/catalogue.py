from collections.abc import Iterator

from seoaudit.api import INDEXABLE_HTML, Hit, Limits, Page, Query, RunTables, Severity, page_rule, site_rule


@page_rule("product-without-picture", Severity.WARNING, applies=INDEXABLE_HTML)
def product_without_picture(page: Page, limits: Limits) -> Iterator[Hit]:
    """Product page has no picture.

    Why: shopping results leave out products that have none.
    Fix: add a photograph.
    """
    if "/products/" in page.url and not page.doc.images:
        yield Hit()


@site_rule("product-buried", Severity.NOTICE, complete=True)
def product_buried(run: RunTables) -> Query:
    """Product is more than one click from the home page.

    Why: this shop sells from its home page.
    Fix: link to the product from there.
    """
    page = run.source.c
    return run.indexable_html(page.depth).where(page.url.contains("/products/"), page.depth > 1)
