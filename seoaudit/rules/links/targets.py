"""What the targets of links answer."""

from sqlalchemy import select

from seoaudit.model import Kind, Mark, Reason, Severity
from seoaudit.rules.registry import site_rule
from seoaudit.rules.tables import Condition, RunTables, erring, gone, silent, unless, verified
from seoaudit.store import schema
from seoaudit.store.schema import Query
from seoaudit.store.views import same_run

_UNVERIFIED = (Reason.CHALLENGE, Reason.TLS, Reason.PROTOCOL, Reason.HOST_UNAVAILABLE)


def _anchors(run: RunTables, condition: Condition) -> Query:
    final = run.final.c
    evidence = final.status, final.reason, run.target.c.chain, run.link.c.text.label("anchor")
    return run.links_to(Kind.ANCHOR, condition, *evidence)


def _with_source(run: RunTables, links: Query) -> Query:
    return links.join(run.source, same_run(run.source, run.link.c.source_id))


def _outside(run: RunTables, condition: Condition) -> Query:
    return _anchors(run, ~run.target.c.internal & condition)


def _ends_in_error(run: RunTables) -> Condition:
    return gone(run.final) | erring(run.final)


def _missing(run: RunTables) -> Condition:
    final = run.final.c
    return (final.status.in_((404, 410)) & verified(run.final)) | (final.reason == Reason.UNKNOWN_HOST.value)


def _broken_chain(run: RunTables) -> Condition:
    return run.target.c.redirect_id.is_not(None) & (_missing(run) | erring(run.final) | run.target.c.chain_loops)


def _down(run: RunTables) -> Condition:
    return (erring(run.final) | silent(run.final)) & unless(_missing(run) | _broken_chain(run))


def _unverified(run: RunTables) -> Condition:
    """Sites turn crawlers away with all sorts of 4xx, so only 404 and 410 are believed."""
    final = run.final.c
    refused = (final.status.between(400, 499) | (final.status == 999)) & unless(_missing(run))
    return refused | final.reason.in_([reason.value for reason in _UNVERIFIED])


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
    links = run.links_to(Kind.ANCHOR, redirects, target.chain, run.link.c.text.label("anchor"))
    # A link from https to http has a rule of its own.
    return _with_source(run, links).where(target.url.like("https:%") | run.source.c.url.like("http:%"))


@site_rule("link-to-canonicalised", Severity.NOTICE)
def link_to_canonicalised(run: RunTables) -> Query:
    """Page links to a copy instead of the canonical page.

    Why: the link speaks for a URL that is not meant to be in the results.
    Fix: link to the canonical URL.
    """
    source, target, preferred = run.source.c, run.target.c, schema.urls.alias()
    canonical = select(preferred.c.url).where(same_run(preferred, target.canonical_id), preferred.c.indexable)
    copy = (target.indexability == "canonicalised") & canonical.exists()
    links = run.links_to(Kind.ANCHOR, copy, canonical.scalar_subquery().label("canonical"))
    # A page may well link to its own variants, such as another order of a list.
    return _with_source(run, links).where(
        source.id != target.canonical_id,
        source.canonical_id.is_distinct_from(target.canonical_id),
        run.link.c.marks.bitwise_and(Mark.NOFOLLOW) == 0,
    )


@site_rule("external-link-broken", Severity.WARNING)
def external_link_broken(run: RunTables) -> Query:
    """Page links to an outside page that is gone.

    Why: readers are sent to an error.
    Fix: link to its new address or an archived copy, or remove the link.
    """
    return _outside(run, run.target.c.redirect_id.is_(None) & _missing(run))


@site_rule("external-link-5xx", Severity.NOTICE)
def external_link_5xx(run: RunTables) -> Query:
    """Page links to an outside page that failed or gave no answer.

    Why: the other site was down during the crawl, and may stay so.
    Fix: try the link later, and replace it if it still fails.
    """
    return _outside(run, _down(run))


@site_rule("external-link-unverified", Severity.NOTICE)
def external_link_unverified(run: RunTables) -> Query:
    """Outside link could not be verified.

    Why: the other site turned the crawler away, which says nothing of what a visitor gets.
    Fix: open the link in a browser.
    """
    return _outside(run, _unverified(run))


@site_rule("external-link-redirect", Severity.NOTICE)
def external_link_redirect(run: RunTables) -> Query:
    """Page links to an outside redirect.

    Why: the page may have moved, or been replaced by something else.
    Fix: check where it ends, and link there if the move is for good.
    """
    return _outside(
        run, run.target.c.redirect_id.is_not(None) & unless(_broken_chain(run) | _down(run) | _unverified(run))
    )


@site_rule("external-redirect-broken", Severity.WARNING)
def external_redirect_broken(run: RunTables) -> Query:
    """Page links to an outside redirect that ends in an error.

    Why: readers are passed along to a page that does not work.
    Fix: find where the content went, or remove the link.
    """
    return _outside(run, _broken_chain(run))
