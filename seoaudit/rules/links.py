"""Links between pages, and to other sites."""

from collections.abc import Iterator

from sqlalchemy import case

from seoaudit.limits import Limits
from seoaudit.model import Hit, Kind, Mark, Page, Reason, Severity
from seoaudit.rules.registry import INDEXABLE_HTML, page_rule, site_rule
from seoaudit.rules.tables import Condition, RunTables, erring, gone, unless, verified
from seoaudit.store.schema import Query


def _anchors(run: RunTables, condition: Condition) -> Query:
    final = run.final.c
    evidence = final.status, final.reason, run.target.c.chain, run.link.c.text.label("anchor")
    return run.links_to(Kind.ANCHOR, condition, *evidence)


def _ends_in_error(run: RunTables) -> Condition:
    return gone(run.final) | erring(run.final)


@site_rule("link-to-broken", Severity.ERROR)
def link_to_broken(run: RunTables) -> Query:
    """Page links to a broken page of the site.

    Why: whoever follows the link meets an error.
    Fix: correct or remove the link, or restore its target.
    """
    return _anchors(run, run.target.c.internal & _ends_in_error(run))


@site_rule("link-to-redirect", Severity.WARNING)
def link_to_redirect(run: RunTables) -> Query:
    """Page links to a redirect.

    Why: each click waits for an extra request.
    Fix: link to the URL where the redirect ends.
    """
    target = run.target.c
    redirects = target.internal & target.redirect_id.is_not(None) & unless(_ends_in_error(run))
    return run.links_to(Kind.ANCHOR, redirects, target.chain, run.link.c.text.label("anchor"))


@site_rule("external-link-broken", Severity.WARNING)
def external_link_broken(run: RunTables) -> Query:
    """Page links to an outside page that is gone.

    Why: readers are sent to an error.
    Fix: link to its new address or an archived copy, or remove the link.
    """
    final = run.final.c
    missing = (final.status.in_((404, 410)) & verified(run.final)) | (final.reason == Reason.UNKNOWN_HOST.value)
    return _anchors(run, ~run.target.c.internal & missing)


@site_rule("orphan-page", Severity.WARNING, complete=True)
def orphan_page(run: RunTables) -> Query:
    """No page links to this one.

    Why: visitors cannot browse to it, and search engines give it little weight.
    Fix: link to it from a related page, or retire it.
    """
    source = run.source
    known_from = case((source.c.listed, "the given URLs"), else_="a sitemap").label("known_from")
    return run.indexable_html(known_from).where(run.is_unlinked(source), run.is_submitted(source))


@page_rule("dead-end-page", Severity.WARNING, applies=INDEXABLE_HTML)
def dead_end_page(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has no followed link to the rest of the site.

    Why: visitors and crawlers that arrive here can go no further.
    Fix: add navigation, or links to related pages.
    """
    onward = (x for x in page.doc.links if x.internal and x.kind is Kind.ANCHOR and x.url != page.url)
    if "nofollow" in page.rules:
        yield Hit(cause="the page is nofollow")
    elif all(link.marks & Mark.NOFOLLOW for link in onward):
        yield Hit(followed_links=0)
