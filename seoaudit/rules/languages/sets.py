"""The set of annotations that one page has, from all methods together."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from sqlalchemy import case, func, select

from seoaudit.model import Hit, Severity
from seoaudit.rules.languages.codes import DEFAULT, hreflang_fault, lang_fault, language_of
from seoaudit.rules.languages.merged import KINDS, annotations, distinct, in_force, is_annotation, meant, names_language
from seoaudit.rules.registry import site_rule
from seoaudit.rules.tables import Condition, RunTables, unless
from seoaudit.store import schema
from seoaudit.store.schema import AnyRow, Query
from seoaudit.store.views import same_run

_VOIDING = ("hreflang-outside-head", "hreflang-misplaced", "hreflang-not-absolute")


def _by_page(run: RunTables, query: Query) -> Iterator[tuple[int, list[AnyRow]]]:
    for url_id, rows in groupby(run.rows(query.order_by(run.source.c.id)), attrgetter("url_id")):
        yield url_id, list(rows)


def _whole(run: RunTables) -> Condition:
    """No entry is lost to a fault that is reported already, or to a script that did not run."""
    found, page = schema.findings.alias(), schema.pages.alias()
    voided = select(found.c.rule).where(same_run(found, run.source.c.id, "url_id"), found.c.rule.in_(_VOIDING))
    unseen = select(page.c.url_id).where(same_run(page, run.source.c.id, "url_id"), ~page.c.observed)
    return ~voided.exists() & ~unseen.exists()


def _lacking(run: RunTables, entry: Condition) -> Query:
    query = in_force(run, func.count(run.link.c.text.distinct()).label("codes")).where(_whole(run))
    return query.group_by(run.source.c.id).having(func.min(case((entry, 0), else_=1)) == 1)


@site_rule("hreflang-invalid-code", Severity.ERROR)
def hreflang_invalid_code(run: RunTables) -> Iterator[Hit]:
    """Hreflang code is not one that Google knows.

    Why: the annotation is ignored, or its region is.
    Fix: write an ISO 639-1 language, then perhaps a script and an ISO 3166-1 country: en, en-GB, zh-Hant-TW.
    """
    code = run.link.c.text
    if invalid := [text for text in distinct(run, "text") if hreflang_fault(text)]:
        for row in run.rows(annotations(run, code).where(code.in_(invalid)).distinct()):
            yield Hit(row.text, url_id=row.url_id, fault=hreflang_fault(row.text))


@site_rule("hreflang-no-self", Severity.WARNING)
def hreflang_no_self(run: RunTables) -> Query:
    """Hreflang set leaves out the page itself.

    Why: the page does not say which language it serves, so the set may be disregarded.
    Fix: list the same full set on every version, the page's own URL included.
    """
    return _lacking(run, meant(run.target) == run.source.c.id)


@site_rule("hreflang-no-x-default", Severity.NOTICE)
def hreflang_no_x_default(run: RunTables) -> Query:
    """Hreflang set has no x-default.

    Why: search engines choose a version themselves for people whose language is not listed.
    Fix: add an x-default entry that names the fallback page.
    """
    return _lacking(run, run.link.c.text == DEFAULT).having(func.count(run.link.c.text.distinct()) > 1)


@site_rule("hreflang-code-many-urls", Severity.ERROR)
def hreflang_code_many_urls(run: RunTables) -> Query:
    """One hreflang code names several URLs.

    Why: search engines cannot tell which page serves that language.
    Fix: keep one URL for each code, or tell them apart by region.
    """
    link, url = run.link.c, run.target.c.url
    query = in_force(run, link.text.label("target"), func.min(url).label("one"), func.max(url).label("another"))
    query = query.group_by(run.source.c.id, link.text, link.rel).having(func.count(link.target_id.distinct()) > 1)
    return query.order_by(link.rel)


@site_rule("hreflang-url-many-languages", Severity.WARNING)
def hreflang_url_many_languages(run: RunTables) -> Iterator[Hit]:
    """One URL is listed under different languages.

    Why: a page is written in one language, so some searchers get one that they cannot read.
    Fix: name each language's own page, and use x-default for a fallback.
    """
    code = run.link.c.text
    query = in_force(run, func.min(run.target.c.url), func.min(code), func.max(code)).where(names_language(run))
    query = query.group_by(run.source.c.id, run.target.c.id).having(func.min(code) != func.max(code))
    for url_id, url, one, other in run.rows(query):
        if language_of(one) != language_of(other):
            yield Hit(url, url_id=url_id, codes=[one, other])


@site_rule("hreflang-on-non-canonical", Severity.WARNING)
def hreflang_on_non_canonical(run: RunTables) -> Query:
    """Page with hreflang names another as canonical.

    Why: it offers itself as a language version while asking to be left out of the results.
    Fix: make each language version its own canonical.
    """
    source, named = run.source.c, run.link.c.target_id
    query = annotations(run, func.min(run.final.c.url).label("canonical")).where(source.canonical_id != source.id)
    query = query.join(run.final, same_run(run.final, source.canonical_id)).group_by(source.id)
    # A copy that only repeats the set of its canonical does no harm.
    return query.having(func.max(case((named == source.id, 2), (named == source.canonical_id, 1), else_=0)) != 1)


@site_rule("hreflang-several-methods", Severity.NOTICE)
def hreflang_several_methods(run: RunTables) -> Iterator[Hit]:
    """Hreflang is declared in more than one way.

    Why: one way is enough, and where they disagree search engines cannot tell which is right.
    Fix: keep only the tags, the headers or the sitemap entries.
    """
    if len(distinct(run, "rel")) < 2:
        return
    for url_id, rows in _by_page(run, in_force(run, *run.link.c["rel", "text", "target_id"])):
        if len(methods := sorted({row.rel for row in rows})) > 1:
            named: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
            for row in rows:
                named[row.text][row.rel].add(row.target_id)
            disputed = sorted(code for code, ways in named.items() if len(set(map(frozenset, ways.values()))) > 1)
            severity = Severity.ERROR if disputed else None
            yield Hit(url_id=url_id, severity=severity, methods=methods, disagree_on=disputed or None)


@site_rule("hreflang-lang-mismatch", Severity.WARNING)
def hreflang_lang_mismatch(run: RunTables) -> Iterator[Hit]:
    """Hreflang and the lang attribute name different languages.

    Why: one of them is wrong about this page.
    Fix: set both to the language that the page is written in.
    """
    query = in_force(run, run.link.c.text, run.page.c.lang).join(
        run.page, same_run(run.page, run.source.c.id, "url_id")
    )
    own = query.where(run.target.c.id == run.source.c.id, run.page.c.lang != "", names_language(run))
    for url_id, rows in _by_page(run, own):
        lang, codes = rows[0].lang, sorted({row.text for row in rows})
        if not lang_fault(lang) and language_of(lang) not in map(language_of, codes):
            yield Hit(url_id=url_id, hreflang=codes, lang=lang)


@site_rule("hreflang-missing", Severity.NOTICE)
def hreflang_missing(run: RunTables) -> Query:
    """Page has no hreflang, though pages like it do.

    Why: if it has translations, searchers may be shown the wrong one.
    Fix: annotate it like the other pages of its template, unless it exists in one language only.
    """
    link, template = run.link.c, run.page.c.template
    owners = select(func.coalesce(link.owner_id, link.source_id)).where(*is_annotation(run))
    annotated = case((run.source.c.id.in_(owners), 1), else_=0)
    # One that another page names is reported there, for its missing return link.
    bare = unless(run.is_linked(run.source, KINDS)) & _whole(run) & (annotated == 0)
    pages = run.indexable_html(
        case((bare, 1), else_=0).label("bare"),
        func.sum(annotated).over(partition_by=template).label("annotated"),
        func.count().over(partition_by=template).label("siblings"),
    ).subquery()
    return select(*pages.c["url_id", "siblings", "annotated"]).where(
        pages.c.bare == 1,
        pages.c.annotated > 0,
        pages.c.siblings >= run.limits.siblings_min_pages,
        pages.c.annotated * 100 >= pages.c.siblings * run.limits.siblings_percent,
    )
