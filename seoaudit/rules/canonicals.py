"""Canonicals: how a page declares one, and what it names."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sqlalchemy import func, select

from seoaudit.limits import Limits
from seoaudit.model import Hit, Page, Severity
from seoaudit.rules.registry import INDEXABLE_HTML, OK, page_rule, site_rule
from seoaudit.rules.tables import RunTables, erring, failing, gone, is_front, silent, unless, verified
from seoaudit.scope import MAX_HOPS
from seoaudit.store import schema
from seoaudit.store.bulk import chunks
from seoaudit.store.schema import AnyRow, Query
from seoaudit.store.views import same_run
from seoaudit.text import fold

_ABSOLUTE = re.compile(r"https?://", re.I)
# A character of a script without spaces, or a word.
_TOKEN = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\u0e00-\u0eff\u3040-\u9fff]+")
_PAIRS_AT_ONCE = 20


def _declares(page: Page) -> bool:
    return OK(page) and not page.redirect and bool(page.canonicals)


def _named(page: Page, *, in_header: bool) -> list[str]:
    return sorted({c.url for c in page.canonicals if c.url and c.counts and c.in_header == in_header})


def _crosses(page: Page, own: str, other: str) -> Iterator[Hit]:
    if page.url.startswith(own) and (target := page.canonical) and target.startswith(other):
        yield Hit(target)


def _targets(run: RunTables, *evidence: object) -> Query:
    """A page that redirects is judged as a redirect, whatever it declares."""
    return run.canonical_targets(*evidence).where(run.source.c.redirect_id.is_(None))


def _sound(run: RunTables, *evidence: object) -> Query:
    """Canonicals whose target has no fault that another rule reports."""
    target = run.target.c
    barred = target.noindex | target.disallowed.is_not(None) | target.redirect_id.is_not(None)
    faulty = failing(run.target) | barred | (target.canonical_id != target.id)
    return _targets(run, *evidence).where(unless(faulty), ~run.source.c.noindex)


def _differing(run: RunTables) -> Query:
    """Sound canonicals between pages that were both seen whole and whose texts are not the same."""
    own, other = run.page, schema.pages.alias("other")
    retitled = own.c.title_hash.is_distinct_from(other.c.title_hash) | own.c.h1_hash.is_distinct_from(other.c.h1_hash)
    return (
        _sound(run, run.source.c.url, run.source.c.canonical_id, own.c.title, retitled.label("retitled"))
        .join(own, same_run(own, run.source.c.id, "url_id"))
        .join(other, same_run(other, run.target.c.id, "url_id"))
        .where(own.c.observed, other.c.observed, own.c.text_hash != other.c.text_hash)
    )


def _inner_to_home(run: RunTables, row: AnyRow) -> bool:
    inner = not is_front(row.url) and row.url_id not in run.front_ids
    return row.canonical_id in run.front_ids and inner and bool(row.retitled)


def _trails(run: RunTables, fault: str) -> Iterator[Hit]:
    """Canonicals whose target leads on: by a "redirect", by a "canonical", or in a "loop" back to the page."""
    target, url = run.target.c, schema.urls.c
    steps = select(url.id, url.url, url.redirect_id, url.canonical_id).filter_by(run_id=run.id)
    onward = target.redirect_id.is_not(None) | ((target.canonical_id != target.id) & ~target.noindex)
    for rows in chunks(run.rows(_targets(run, run.source.c.canonical_id).where(onward, target.disallowed.is_(None)))):
        names: dict[int, str] = {}
        leads: dict[int, int] = {}
        wanted = {row.canonical_id for row in rows}
        redirecting = set()
        for _ in range(MAX_HOPS):
            found = list(run.rows(steps.where(url.id.in_(wanted))))
            names |= {step.id: step.url for step in found}
            leads |= {step.id: step.redirect_id or step.canonical_id or step.id for step in found}
            redirecting |= {step.id for step in found if step.redirect_id}
            if not (wanted := set(leads.values()) - names.keys()):
                break
        for row in rows:
            trail = [row.canonical_id]
            while len(trail) < MAX_HOPS and trail[-1] != row.url_id and leads[trail[-1]] not in trail:
                trail.append(leads[trail[-1]])
            first = "redirect" if trail[0] in redirecting else "canonical"
            if fault == ("loop" if trail[-1] == row.url_id else first):
                yield Hit(row.target, url_id=row.url_id, trail=" -> ".join(names[step] for step in trail))


def shared_percent(one: str, other: str) -> int:
    """How much of the shorter text the longer one holds, so that a part may name the whole."""
    first, second = (set(pairwise(_TOKEN.findall(fold(text)))) for text in (one, other))
    return 100 * len(first & second) // fewest if (fewest := min(len(first), len(second))) else 100


@page_rule("canonical-missing", Severity.NOTICE, applies=INDEXABLE_HTML)
def canonical_missing(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page declares no canonical.

    Why: if it can be reached under several URLs, search engines choose which to show.
    Fix: add a canonical link with the preferred URL of the page.
    """
    if not page.canonicals and not page.doc.amp:  # AMP has a stricter rule
        yield Hit()


@site_rule("canonicalised", Severity.NOTICE)
def canonicalised(run: RunTables) -> Query:
    """Page names another page as canonical.

    Why: the other page will be shown in results in its place.
    Fix: nothing, if this is a copy; otherwise have it name itself.
    """
    source, target = run.source.c, run.target.c
    return _sound(run).where(target.internal, source.url.like("https:%") == target.url.like("https:%"))


@site_rule("canonical-external", Severity.WARNING)
def canonical_external(run: RunTables) -> Query:
    """Canonical names another site.

    Why: that site gets the place in the results.
    Fix: name a URL of this site, unless the content is republished from there.
    """
    return _sound(run).where(~run.target.c.internal)


@page_rule("canonical-repeated", Severity.NOTICE, applies=_declares)
def canonical_repeated(page: Page, limits: Limits) -> Iterator[Hit]:
    """Canonical is declared more than once.

    Why: the declarations agree today, but a change to one would void them all.
    Fix: keep a single declaration.
    """
    if page.canonical and (count := sum(canonical.counts for canonical in page.canonicals)) > 1:
        yield Hit(page.canonical, declarations=count)


@page_rule("canonical-conflicting", Severity.ERROR, applies=_declares)
def canonical_conflicting(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page declares different canonicals.

    Why: search engines ignore all of them.
    Fix: keep one; a theme and a plugin often each add their own.
    """
    for in_header in (False, True):
        if len(named := _named(page, in_header=in_header)) > 1:
            yield Hit(canonicals=named)
            return


@page_rule("canonical-header-mismatch", Severity.ERROR, applies=_declares)
def canonical_header_mismatch(page: Page, limits: Limits) -> Iterator[Hit]:
    """Link header and tag name different canonicals.

    Why: search engines cannot tell which is meant.
    Fix: declare the canonical in one of the two places.
    """
    header, tag = _named(page, in_header=True), _named(page, in_header=False)
    if len(header) == len(tag) == 1 and header != tag:
        yield Hit(header=header, tag=tag)


@page_rule("canonical-outside-head", Severity.ERROR, applies=_declares)
def canonical_outside_head(page: Page, limits: Limits) -> Iterator[Hit]:
    """Canonical tag is outside the head.

    Why: search engines ignore it there.
    Fix: move it into the head, ahead of any element that belongs in the body.
    """
    for canonical in page.canonicals:
        if not canonical.in_head:
            yield Hit(canonical.href, head_ended_by=page.doc.head_breaker)


@page_rule("canonical-malformed", Severity.ERROR, applies=_declares)
def canonical_malformed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Canonical is no usable URL.

    Why: it is ignored, as if the page had none.
    Fix: write a full http or https URL.
    """
    for canonical in page.canonicals:
        if canonical.in_head and canonical.url is None:
            yield Hit(href=canonical.href or "empty")


@page_rule("canonical-relative", Severity.NOTICE, applies=_declares)
def canonical_relative(page: Page, limits: Limits) -> Iterator[Hit]:
    """Canonical is a relative URL.

    Why: a copy of the page on another host or scheme would name itself.
    Fix: write the URL with its scheme and host.
    """
    for canonical in page.canonicals:
        if canonical.counts and not _ABSOLUTE.match(canonical.href):
            yield Hit(canonical.href, resolves_to=canonical.url)


@page_rule("canonical-has-fragment", Severity.WARNING, applies=_declares)
def canonical_has_fragment(page: Page, limits: Limits) -> Iterator[Hit]:
    """Canonical holds a fragment.

    Why: search engines index whole pages, and may disregard it.
    Fix: remove the # and what follows it.
    """
    for canonical in page.canonicals:
        if canonical.counts and "#" in canonical.href:
            yield Hit(canonical.href)


@page_rule("canonical-voiding-attribute", Severity.ERROR, applies=_declares)
def canonical_voiding_attribute(page: Page, limits: Limits) -> Iterator[Hit]:
    """Canonical tag has an attribute that voids it.

    Why: Google ignores a canonical with hreflang, lang, media or type.
    Fix: leave only rel and href on the tag.
    """
    for canonical in page.canonicals:
        if canonical.voided_by and canonical.in_head and canonical.url:
            yield Hit(canonical.href, attribute=canonical.voided_by)


@site_rule("canonical-to-4xx", Severity.ERROR)
def canonical_to_4xx(run: RunTables) -> Query:
    """Canonical names a missing page.

    Why: a missing page cannot stand for this one, so the hint is wasted.
    Fix: name a page that works, or bring the missing one back.
    """
    return _targets(run, run.target.c.status).where(gone(run.target))


@site_rule("canonical-to-5xx", Severity.ERROR)
def canonical_to_5xx(run: RunTables) -> Query:
    """Canonical names a page that fails.

    Why: search engines cannot fetch the page that they are asked to prefer.
    Fix: mend that page, or name another.
    """
    return _targets(run, run.target.c.status, run.target.c.reason).where(erring(run.target) | silent(run.target))


@site_rule("canonical-to-redirect", Severity.WARNING)
def canonical_to_redirect(run: RunTables) -> Iterator[Hit]:
    """Canonical names a redirect.

    Why: the URL that is called the preferred one says that it is not.
    Fix: name the URL where the redirect ends.
    """
    return _trails(run, "redirect")


@site_rule("canonical-to-noindex", Severity.ERROR)
def canonical_to_noindex(run: RunTables) -> Query:
    """Canonical names a noindex page.

    Why: both pages may drop out of the results.
    Fix: name an indexable page, or take the noindex off.
    """
    target = run.target.c
    served = target.status == 200, verified(run.target), target.redirect_id.is_(None), target.disallowed.is_(None)
    return _targets(run).where(target.noindex, *served)


@site_rule("canonical-to-disallowed", Severity.ERROR)
def canonical_to_disallowed(run: RunTables) -> Query:
    """Canonical names a URL that robots.txt bars.

    Why: search engines may not read the page that they are asked to prefer.
    Fix: allow that URL, or name another.
    """
    return _targets(run, run.target.c.disallowed.label("rule")).where(run.target.c.disallowed.is_not(None))


@site_rule("canonical-chain", Severity.WARNING)
def canonical_chain(run: RunTables) -> Iterator[Hit]:
    """Canonical names a page that names yet another.

    Why: search engines may not follow the trail to its end.
    Fix: name the last page directly.
    """
    return _trails(run, "canonical")


@site_rule("canonical-loop", Severity.ERROR)
def canonical_loop(run: RunTables) -> Iterator[Hit]:
    """Canonical leads back to the page that declares it.

    Why: each URL defers to another, so none is preferred.
    Fix: choose one page, and have it and the others name it.
    """
    return _trails(run, "loop")


@page_rule("canonical-to-http", Severity.ERROR, applies=_declares)
def canonical_to_http(page: Page, limits: Limits) -> Iterator[Hit]:
    """Secure page names an http canonical.

    Why: it asks search engines to show the unencrypted address.
    Fix: write https in the canonical.
    """
    return _crosses(page, "https:", "http:")


@page_rule("canonical-to-https", Severity.NOTICE, applies=_declares)
def canonical_to_https(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page is served over http and names an https canonical.

    Why: visitors stay on the unencrypted copy.
    Fix: redirect http to https.
    """
    return _crosses(page, "http:", "https:")


@site_rule("canonical-to-home", Severity.WARNING)
def canonical_to_home(run: RunTables) -> Iterator[Hit]:
    """Inner page names the home page as canonical.

    Why: it asks to be left out of the results, though its content is its own.
    Fix: have the template write the URL of each page.
    """
    for row in run.rows(_differing(run)):
        if _inner_to_home(run, row):
            yield Hit(row.target, url_id=row.url_id, title=row.title)


@page_rule("canonical-with-noindex", Severity.WARNING, applies=_declares)
def canonical_with_noindex(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page is noindex and names another as canonical.

    Why: one says to drop the page and the other to merge it, and either may win.
    Fix: keep the canonical for a copy, or the noindex for a page to hide.
    """
    if page.canonical not in (None, page.url) and "noindex" in page.rules:
        yield Hit(page.canonical)


@page_rule("noindex-with-self-canonical", Severity.NOTICE, applies=_declares)
def noindex_with_self_canonical(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page is noindex yet names itself as canonical.

    Why: the noindex wins, which may not be what was meant.
    Fix: remove the noindex if the page should be found.
    """
    if page.canonical == page.url and "noindex" in page.rules:
        yield Hit(page.canonical)


@site_rule("canonical-target-unlinked", Severity.WARNING, complete=True)
def canonical_target_unlinked(run: RunTables) -> Query:
    """Canonical page has no links to it.

    Why: the links all favour its copies, so search engines may prefer one of those.
    Fix: link to the canonical URL instead of its copies.
    """
    target = run.target
    query = _sound(run).with_only_columns(target.c.id.label("url_id"), func.min(run.source.c.url).label("named_by"))
    # One that is in a sitemap or list is reported as an orphan.
    return query.where(target.c.indexable, run.is_unlinked(target), ~run.is_submitted(target)).group_by(target.c.id)


@site_rule("canonical-target-dissimilar", Severity.WARNING)
def canonical_target_dissimilar(run: RunTables) -> Iterator[Hit]:
    """Canonical names a page with other content.

    Why: search engines ignore the hint, or else this content is lost to them.
    Fix: name only true copies; let other pages name themselves.
    """
    pairs = (row for row in run.rows(_differing(run)) if not _inner_to_home(run, row))
    for rows in chunks(pairs, _PAIRS_AT_ONCE):
        ids = {row.url_id for row in rows} | {row.canonical_id for row in rows}
        texts = {url_id: page.doc.main_text for url_id, page in run.facts(schema.urls.c.id.in_(ids))}
        for row in rows:
            if (shared := shared_percent(texts[row.url_id], texts[row.canonical_id])) < run.limits.canonical_min_shared:
                yield Hit(row.target, url_id=row.url_id, shared_text=f"{shared}%")
