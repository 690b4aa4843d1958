"""Indexing directives: what robots meta tags and X-Robots-Tag headers ask of search engines."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from sqlalchemy import case, func

from seoaudit.limits import Limits
from seoaudit.model import Directive, Hit, Page, Severity
from seoaudit.rules.memo import per_page
from seoaudit.rules.registry import OK, page_rule, site_rule
from seoaudit.rules.tables import RunTables, verified
from seoaudit.store.schema import Query
from seoaudit.store.views import same_run

_GOOGLE = ("robots", "googlebot")
_SHORTHANDS = {"none": ("noindex", "nofollow"), "all": ("index", "follow")}
_RESTRICTIONS = {"noindex", "nofollow", "nosnippet", "noimageindex", "notranslate", "unavailable_after"}
_OBSOLETE = {"noodp", "noydir", "noarchive", "nocache", "nositelinkssearchbox"}
# These state a default, or are meant for other crawlers.
_HARMLESS = {"index", "follow", "archive", "snippet", "imageindex", "translate", "noai", "noimageai", "noyaca"}
_KNOWN = {*_SHORTHANDS, *_RESTRICTIONS, *_OBSOLETE, *_HARMLESS, "indexifembedded", "nopagereadaloud"}
_COUNT = re.compile(r"-1|\d+")
_VALUES = {
    "max-snippet": _COUNT,
    "max-video-preview": _COUNT,
    "max-image-preview": re.compile("none|standard|large", re.I),
}


def _directs(page: Page) -> bool:
    """Headers bind files of any type, and a page's tags count even if its content needs a browser."""
    return OK(page) and not page.redirect and bool(page.directives)


@per_page
def _binding(page: Page) -> dict[str, Directive]:
    """The directives that bind Googlebot, by what they mean."""
    return {name: d for d in page.directives if d.agent in _GOOGLE for name in _meanings(d)}


def _meanings(directive: Directive) -> tuple[str, ...]:
    if directive.name == "max-snippet" and directive.value == "0":
        return ("nosnippet",)
    return _SHORTHANDS.get(directive.name, (directive.name,))


def _written(directive: Directive) -> str:
    return f"{directive.name}:{directive.value}" if directive.value else directive.name


def _said(directive: Directive, severity: Severity | None = None) -> Hit:
    source = "X-Robots-Tag header" if directive.in_header else "meta tag"
    return Hit(severity=severity, rule=_written(directive), source=source, agent=directive.agent)


def _stated(page: Page, name: str) -> Iterator[Hit]:
    if directive := _binding(page).get(name):
        yield _said(directive)


@per_page
def _groups(page: Page) -> dict[tuple[str, bool], set[str]]:
    """What each agent is told, by the agent and whether it is in a header."""
    groups = defaultdict[tuple[str, bool], set[str]](set)
    for directive in page.directives:
        groups[directive.agent, directive.in_header].update(_meanings(directive))
    return dict(groups)


def _contradicted(allowing: set[str], forbidding: set[str]) -> list[str]:
    return [name for name in ("index", "follow") if name in allowing and f"no{name}" in forbidding]


def _date(text: str) -> datetime | None:
    readers = (datetime.fromisoformat, parsedate_to_datetime, lambda day: parsedate_to_datetime(f"{day} 00:00"))
    for read in readers:
        with suppress(ValueError, OverflowError):
            moment = read(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def _is_valid(directive: Directive) -> bool:
    if directive.name == "unavailable_after":
        return _date(directive.value) is not None
    if pattern := _VALUES.get(directive.name):
        return bool(pattern.fullmatch(directive.value))
    return directive.name in _KNOWN


def _served(run: RunTables, *evidence: object) -> Query:
    """200 HTML pages, also those that were not seen whole."""
    source = run.source.c
    return (
        run.pages(*evidence)
        .join(run.page, same_run(run.page, source.id, "url_id"))
        .where(source.status == 200, verified(run.source), source.redirect_id.is_(None))
    )


def _hidden_entrances(run: RunTables) -> list[Hit]:
    source = run.source.c
    ids = [*run.front_ids, run.home_id] if run.site.home else []
    query = _served(run, run.page.c.meta_robots, source.x_robots_tag).where(source.id.in_(ids), source.noindex)
    return [Hit(**row._mapping) for row in run.rows(query)]


def _hidden_site(run: RunTables) -> Hit | None:
    source, entrances = run.source.c, _hidden_entrances(run)
    query = _served(run).with_only_columns(func.count(), func.count(case((source.noindex, 1))))
    if run.site.home and not entrances:
        # Behind an open home page, filters and searches are hidden on purpose and may outnumber the real pages.
        query = query.where(~(source.noindex & source.url.contains("?")))
    [(pages, hidden)] = run.rows(query)
    most = hidden == pages or 100 * hidden > run.limits.noindex_sitewide_percent * pages
    # Where only the way in was seen, nothing is known of the rest of the site.
    return Hit(noindex_pages=hidden, of=pages) if most and hidden > len(entrances) else None


@page_rule("noindex", Severity.NOTICE, applies=_directs)
def noindex(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page is noindex.

    Why: it is kept out of search results.
    Fix: nothing, if that is meant; otherwise remove the rule.
    """
    if not page.home and not page.disallowed:
        yield from _stated(page, "noindex")


@site_rule("noindex-start-page", Severity.ERROR, fatal=True)
def noindex_start_page(run: RunTables) -> Iterator[Hit]:
    """Start page is noindex.

    Why: the page that people look for first is kept out of search results.
    Fix: remove the rule; to audit a staging site, give staging_for.
    """
    if not run.site.blanket_noindex and (entrances := _hidden_entrances(run)) and not _hidden_site(run):
        yield from entrances


@site_rule("noindex-sitewide", Severity.ERROR, sitewide=True, fatal=True)
def noindex_sitewide(run: RunTables) -> Iterator[Hit]:
    """Most of the site is noindex.

    Why: the site will vanish from search results; this is often a setting left over from staging.
    Fix: remove the rule from the template or the server when the site is live.
    """
    if source := run.site.blanket_noindex:
        yield Hit(severity=Severity.NOTICE, source=source, set_aside_as_staging_for=run.options.staging_for)
    elif hit := _hidden_site(run):
        yield hit


@page_rule("nofollow-page", Severity.WARNING, applies=_directs)
def nofollow_page(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page tells crawlers to follow none of its links.

    Why: the pages that it links to get no credit from it, and may not be found.
    Fix: remove the rule, and mark single links as nofollow where needed.
    """
    if directive := _binding(page).get("nofollow"):
        # On a page that is hidden anyway, it is most likely meant.
        yield _said(directive, Severity.NOTICE if "noindex" in _binding(page) else None)


@page_rule("noindex-behind-disallow", Severity.WARNING, applies=_directs)
def noindex_behind_disallow(page: Page, limits: Limits) -> Iterator[Hit]:
    """Noindex is hidden by robots.txt.

    Why: Google may not fetch the page, so it never sees the rule and can still list the URL.
    Fix: allow the URL in robots.txt.
    """
    if page.disallowed and "noindex" in _binding(page):
        yield Hit(disallowed_by=page.disallowed)


@page_rule("robots-meta-header-conflict", Severity.WARNING, applies=_directs)
def robots_meta_header_conflict(page: Page, limits: Limits) -> Iterator[Hit]:
    """Robots header and meta tag disagree.

    Why: the stricter one wins, and a header is easy to overlook.
    Fix: state the rules in one place.
    """
    for (agent, in_header), header in _groups(page).items():
        if (
            in_header
            and (meta := _groups(page).get((agent, False)))
            and (_contradicted(header, meta) or _contradicted(meta, header))
        ):
            yield Hit(agent, header=sorted(header), meta=sorted(meta))


@page_rule("robots-meta-conflict", Severity.WARNING, applies=_directs)
def robots_meta_conflict(page: Page, limits: Limits) -> Iterator[Hit]:
    """Robots meta rules contradict each other.

    Why: the stricter one wins, whichever was meant.
    Fix: keep one tag with the rules that you want.
    """
    for (agent, in_header), names in _groups(page).items():
        if not in_header and (both := _contradicted(names, names)):
            yield Hit(agent, rules=[f"{name} and no{name}" for name in both])


@page_rule("robots-meta-outside-head", Severity.NOTICE, applies=_directs)
def robots_meta_outside_head(page: Page, limits: Limits) -> Iterator[Hit]:
    """Robots meta tag is outside the head.

    Why: Google obeys it there too, but other crawlers may not.
    Fix: move it into the head.
    """
    if stray := [_written(directive) for directive in page.directives if not directive.in_head]:
        yield Hit(rules=stray, head_ended_by=page.doc.head_breaker)


@page_rule("robots-rule-per-bot", Severity.NOTICE, applies=_directs)
def robots_rule_per_bot(page: Page, limits: Limits) -> Iterator[Hit]:
    """One crawler gets rules of its own.

    Why: the page will fare differently from one search engine to the next.
    Fix: nothing, if that is meant; otherwise address all robots alike.
    """
    groups = _groups(page)
    general = groups.get(("robots", False), set()) | groups.get(("robots", True), set())
    for (agent, _), names in groups.items():
        if agent != "robots" and ((names & _RESTRICTIONS) - general or _contradicted(names, general)):
            yield Hit(agent, rules=sorted(names), general_rules=sorted(general) or "none given")


@page_rule("robots-rule-invalid", Severity.WARNING, applies=_directs)
def robots_rule_invalid(page: Page, limits: Limits) -> Iterator[Hit]:
    """Robots rule is not understood.

    Why: search engines skip an unknown word or a bad value, so it has no effect.
    Fix: correct the spelling or the value, and put commas between rules.
    """
    if invalid := [_written(directive) for directive in page.directives if not _is_valid(directive)]:
        yield Hit(rules=list(dict.fromkeys(invalid))[:10])


@page_rule("robots-rule-obsolete", Severity.NOTICE, applies=_directs)
def robots_rule_obsolete(page: Page, limits: Limits) -> Iterator[Hit]:
    """Robots rule is one that Google has retired.

    Why: it changes nothing in Google, though Bing still reads noarchive and nocache.
    Fix: remove it, unless it is there for another search engine.
    """
    if retired := _OBSOLETE & _binding(page).keys():
        yield Hit(rules=sorted(retired))


@page_rule("nosnippet", Severity.NOTICE, applies=_directs)
def nosnippet(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page allows no snippet.

    Why: its result shows no text under the title, and AI answers in search cannot quote it.
    Fix: remove the rule, or hide only some passages with data-nosnippet.
    """
    return _stated(page, "nosnippet")


@page_rule("preview-limited", Severity.NOTICE, applies=_directs)
def preview_limited(page: Page, limits: Limits) -> Iterator[Hit]:
    """Previews of the page are capped.

    Why: a short snippet or a small picture draws fewer clicks.
    Fix: nothing, if that is meant; otherwise use -1 for text and video, and large for images.
    """
    caps = (d for name, d in _binding(page).items() if name in _VALUES and _is_valid(d))
    if limited := [_written(d) for d in caps if d.value.lower() not in ("-1", "large")]:
        yield Hit(rules=limited)


@page_rule("data-nosnippet-used", Severity.NOTICE)
def data_nosnippet_used(page: Page, limits: Limits) -> Iterator[Hit]:
    """Parts of the page are kept out of snippets.

    Why: search results cannot quote them; the attribute works only on span, div and section.
    Fix: check that the right parts are marked, on one of those three elements.
    """
    if tags := page.doc.nosnippet_tags:
        ignored = sorted(set(tags) - {"span", "div", "section"})
        yield Hit(severity=Severity.WARNING if ignored else None, elements=len(tags), ignored_on=ignored or None)


@page_rule("noimageindex", Severity.NOTICE, applies=_directs)
def noimageindex(page: Page, limits: Limits) -> Iterator[Hit]:
    """Images of the page may not be indexed.

    Why: they bring no visitors from image search.
    Fix: nothing, if that is meant; otherwise remove the rule.
    """
    return _stated(page, "noimageindex")


@page_rule("notranslate", Severity.NOTICE, applies=_directs)
def notranslate(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page may not be translated in search results.

    Why: people who search in other languages are not offered it.
    Fix: nothing, if that is meant; otherwise remove the rule.
    """
    return _stated(page, "notranslate")


@page_rule("unavailable-after", Severity.NOTICE, applies=_directs)
def unavailable_after(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has a date for leaving search results.

    Why: from then on it is treated as noindex.
    Fix: remove the rule or move the date, if the page should stay.
    """
    if (directive := _binding(page).get("unavailable_after")) and (date := _date(directive.value)):
        yield _said(directive, Severity.WARNING if date < datetime.now(UTC) else None)


@page_rule("indexifembedded-alone", Severity.NOTICE, applies=_directs)
def indexifembedded_alone(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has indexifembedded without noindex.

    Why: the rule is an exception to noindex, and alone it does nothing.
    Fix: add noindex, or remove the rule.
    """
    if "noindex" not in _binding(page) and not page.set_aside:
        yield from _stated(page, "indexifembedded")
