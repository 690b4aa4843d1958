"""Redirects. A fault of a chain is reported where the chain is entered, not on each of its hops."""

from collections.abc import Iterator
from urllib.parse import unquote

from seoaudit import urls
from seoaudit.limits import Limits
from seoaudit.model import Hit, Kind, Page, Severity
from seoaudit.rules.registry import ANSWERED, page_rule, site_rule
from seoaudit.rules.tables import RunTables, failing, is_front, unless
from seoaudit.store.schema import Query

_TEMPORARY = (302, 303, 307)
_REFERENCES = [kind for kind in Kind if not kind.is_resource]


def _redirects(page: Page) -> bool:
    return page.redirect is not None and ANSWERED(page)


def _change(url: str, target: str | None) -> str | None:
    """What a hop does, where a rule of its own covers that."""
    if target is None:
        return None
    if target == url:
        return "nothing"
    if url.startswith("https:") and target.startswith("http:"):
        return "downgrade"
    if target == url.replace("http:", "https:", 1):
        return "upgrade"
    if url.replace("/?", "?", 1).removesuffix("/") == target.replace("/?", "?", 1).removesuffix("/"):
        return "slash"
    return "case" if unquote(url).lower() == unquote(target).lower() else None


def _hop(page: Page, change: str) -> Iterator[Hit]:
    if (hop := page.redirect) and hop.how == "http" and _change(page.url, hop.url) == change:
        yield Hit(hop.url, status=page.status)


def _refresh(page: Page, how: str) -> Iterator[Hit]:
    if (hop := page.redirect) and hop.how == how:
        yield Hit(hop.url, timing="at once" if hop.permanent else "delayed")


def _entered(run: RunTables) -> Query:
    """Redirects that are more than a hop in another's chain."""
    source = run.source
    entered = source.c.listed | run.is_linked(source, _REFERENCES) | ~run.is_redirected_to(source)
    return run.redirects(source.c.chain).where(entered)


def _linked_hops(run: RunTables, change: str | None) -> Iterator[Hit]:
    """Linked redirects that reach a working URL in one permanent hop."""
    source = run.source.c
    query = run.redirects(source.url, source.status, source.inlinks, run.target.c.url.label("to"))
    sound = source.status.in_((301, 308)), source.chain_hops == 1, unless(failing(run.final))
    for row in run.rows(query.where(source.inlinks > 0, *sound)):
        if _change(row.url, row.to) == change:
            yield Hit(row.to, url_id=row.url_id, status=row.status, inlinks=row.inlinks)


@site_rule("internal-redirect", Severity.NOTICE)
def internal_redirect(run: RunTables) -> Iterator[Hit]:
    """Linked URL redirects.

    Why: each visit through it costs an extra request.
    Fix: keep the redirect, and link straight to its destination.
    """
    return _linked_hops(run, None)


@page_rule("redirect-temporary", Severity.NOTICE, applies=_redirects)
def redirect_temporary(page: Page, limits: Limits) -> Iterator[Hit]:
    """Redirect is temporary.

    Why: search engines may keep the old URL in their results.
    Fix: use 301 or 308 if the move is for good.
    """
    if page.status in _TEMPORARY and page.redirect and page.redirect.url not in (None, page.url):
        yield Hit(page.redirect.url, status=page.status)


@site_rule("redirect-chain", Severity.WARNING)
def redirect_chain(run: RunTables) -> Query:
    """Redirect takes several hops.

    Why: each hop adds a wait, and is one more thing that can break.
    Fix: redirect straight to the last URL.
    """
    source = run.source.c
    several = source.chain_hops.between(2, run.limits.redirect_max_hops)
    return _entered(run).where(several, ~source.chain_loops, unless(failing(run.final)))


@site_rule("redirect-chain-too-long", Severity.ERROR)
def redirect_chain_too_long(run: RunTables) -> Query:
    """Redirect takes more hops than Google follows.

    Why: the destination is never reached from here.
    Fix: redirect straight to the last URL.
    """
    return _entered(run).where(run.source.c.chain_hops > run.limits.redirect_max_hops, ~run.source.c.chain_loops)


@site_rule("redirect-loop", Severity.ERROR)
def redirect_loop(run: RunTables) -> Query:
    """Redirects go round in a circle.

    Why: no page is ever shown.
    Fix: find the rules that undo each other, and remove one.
    """
    source = run.source.c
    return _entered(run).where(source.chain_loops, source.redirect_id != source.id)


@page_rule("redirect-to-self", Severity.ERROR, applies=_redirects)
def redirect_to_self(page: Page, limits: Limits) -> Iterator[Hit]:
    """URL redirects to itself.

    Why: browsers give up with an error.
    Fix: exempt the destination from the rule that redirects to it.
    """
    return _hop(page, "nothing")


@site_rule("redirect-broken", Severity.ERROR)
def redirect_broken(run: RunTables) -> Query:
    """Redirect ends in an error.

    Why: visitors, and the value of links to the old URL, are lost.
    Fix: redirect to a page that works.
    """
    return _entered(run).where(failing(run.final), run.source.c.chain_hops <= run.limits.redirect_max_hops)


@page_rule("redirect-location-invalid", Severity.ERROR, applies=_redirects)
def redirect_location_invalid(page: Page, limits: Limits) -> Iterator[Hit]:
    """Redirect names no usable destination.

    Why: browsers and search engines have nowhere to go.
    Fix: send a Location header with an http or https URL.
    """
    if page.redirect and page.redirect.url is None:
        yield Hit(status=page.status, location=page.redirect.location or "none")


@page_rule("redirect-https-to-http", Severity.ERROR, applies=_redirects)
def redirect_https_to_http(page: Page, limits: Limits) -> Iterator[Hit]:
    """Redirect leads from https to http.

    Why: the next request can be read and altered on its way.
    Fix: redirect to the https address; behind a proxy, tell the application the public scheme.
    """
    return _hop(page, "downgrade")


@site_rule("redirect-http-to-https", Severity.NOTICE)
def redirect_http_to_https(run: RunTables) -> Iterator[Hit]:
    """Linked http URL redirects to its https form.

    Why: the first request is unencrypted, and needless.
    Fix: keep the redirect, and write https in the links.
    """
    return _linked_hops(run, "upgrade")


@page_rule("redirect-trailing-slash", Severity.NOTICE, applies=_redirects)
def redirect_trailing_slash(page: Page, limits: Limits) -> Iterator[Hit]:
    """Redirect only adds or removes a final slash.

    Why: a slip of spelling costs each visitor a request.
    Fix: spell the URL as its destination does wherever it is used.
    """
    return _hop(page, "slash")


@page_rule("redirect-letter-case", Severity.NOTICE, applies=_redirects)
def redirect_letter_case(page: Page, limits: Limits) -> Iterator[Hit]:
    """Redirect only changes letter case.

    Why: a wrong capital costs each visitor a request.
    Fix: use the letter case of the destination wherever the URL is used.
    """
    return _hop(page, "case")


@site_rule("redirect-to-non-indexable", Severity.WARNING)
def redirect_to_non_indexable(run: RunTables) -> Query:
    """Redirect ends on a page that cannot be indexed.

    Why: the old URL leaves the results, and its destination does not take its place.
    Fix: redirect to an indexable page, or make this one indexable.
    """
    final = run.final.c
    query = _entered(run).add_columns(final.url.label("target"), final.indexability.label("reason"))
    return query.where(
        final.indexability.in_(("noindex", "disallowed", "canonicalised")),
        final.canonical_id.is_distinct_from(run.source.c.id),  # that is a canonical loop
    )


@site_rule("redirect-many-to-home", Severity.WARNING)
def redirect_many_to_home(run: RunTables) -> Iterator[Hit]:
    """Many different URLs redirect to the home page.

    Why: search engines take such redirects for missing pages.
    Fix: redirect each to its closest match, or answer 404.
    """
    query = _entered(run).add_columns(run.source.c.url).where(run.source.c.final_id.in_(run.front_ids))
    paths = set()
    for row in run.rows(query):
        if not is_front(row.url):
            paths.add(urls.path(row.url))
        if len(paths) >= run.limits.redirects_to_home:
            yield from (Hit(url_id=x.url_id, chain=x.chain) for x in run.rows(query) if not is_front(x.url))
            return


@site_rule("redirect-unlinked", Severity.NOTICE, complete=True)
def redirect_unlinked(run: RunTables) -> Query:
    """Redirecting URL has no links to it.

    Why: only a sitemap or an annotation keeps sending search engines here.
    Fix: name the destination there instead.
    """
    source = run.source
    return run.redirects(source.c.chain).where(
        source.c.inlinks == 0, ~source.c.listed, ~run.is_redirected_to(source), ~run.is_linked(source, Kind.CANONICAL)
    )


@page_rule("meta-refresh-redirect", Severity.WARNING, applies=_redirects)
def meta_refresh_redirect(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page redirects with a meta refresh.

    Why: the page has to load first, and not every crawler follows it.
    Fix: answer with a 301 instead.
    """
    return _refresh(page, "meta")


@page_rule("header-refresh-redirect", Severity.WARNING, applies=_redirects)
def header_refresh_redirect(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page redirects with a Refresh header.

    Why: it is slower than a redirect status, and not every crawler follows it.
    Fix: answer with a 301 instead.
    """
    return _refresh(page, "header")


@page_rule("js-redirect", Severity.WARNING, applies=_redirects)
def js_redirect(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page redirects with a script.

    Why: only crawlers that run scripts follow it, and they do so late.
    Fix: answer with a 301 instead.
    """
    if page.redirect and page.redirect.how == "js":
        yield Hit(page.redirect.url, status=page.status)
