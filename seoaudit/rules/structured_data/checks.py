"""The rules of structured data."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from sqlalchemy import func, select

from seoaudit.extract.schema import parse_block, several, types_of
from seoaudit.limits import Limits
from seoaudit.model import Hit, Page, Severity
from seoaudit.rules.registry import page_rule, site_rule
from seoaudit.rules.structured_data.graph import graph_of
from seoaudit.rules.structured_data.required import features, missing
from seoaudit.rules.structured_data.values import FORMS
from seoaudit.rules.tables import RunTables
from seoaudit.store import schema
from seoaudit.store.views import same_run

_RETIRED = {"FAQPage", "HowTo"}
_ARTICLES = {"Article", "BlogPosting", "NewsArticle"}
_ON_EVERY_PAGE = {"BreadcrumbList", "LocalBusiness", "MerchantReturnPolicy"}


def _marked_up(page: Page) -> bool:
    return page.observed and bool(page.doc.json_ld or page.doc.microdata)


@page_rule("schema-parse-error", Severity.ERROR, applies=_marked_up)
def schema_parse_error(page: Page, limits: Limits) -> Iterator[Hit]:
    """JSON-LD cannot be parsed.

    Why: search engines skip the whole script.
    Fix: write it with a JSON encoder, and leave the script out where there is nothing to say.
    """
    for number, block in enumerate(page.doc.json_ld, 1):
        try:
            parse_block(block)
        except ValueError as error:
            yield Hit(script=number, fault=error)
            return


@page_rule("schema-bad-value", Severity.WARNING, applies=_marked_up)
def schema_bad_value(page: Page, limits: Limits) -> Iterator[Hit]:
    """Structured data has an ill-formed value.

    Why: search engines drop the property, and with it perhaps the rich result.
    Fix: write the value in the form for machines, not as it is shown to readers.
    """
    bad: dict[str, str] = {}
    for node in graph_of(page).nodes:
        for key in node.keys() & FORMS.keys():
            for value in several(node[key]):
                if isinstance(value, str) and (text := value.strip()) and not FORMS[key][1](text):
                    bad.setdefault(key, text)
    for key, text in sorted(bad.items()):
        yield Hit(key, value=text[:100], expected=FORMS[key][0])


@page_rule("schema-required-missing", Severity.ERROR, applies=_marked_up)
def schema_required_missing(page: Page, limits: Limits) -> Iterator[Hit]:
    """Structured data lacks a property that Google requires.

    Why: the item cannot be shown as a rich result.
    Fix: add the property, or remove the item if it is not meant for one.
    """
    if "noindex" in page.rules:
        return
    graph, lacking = graph_of(page), defaultdict(set)
    for item in graph.subjects():
        for kind, path in missing(graph, item):
            lacking[kind].add(path)
    for kind, paths in sorted(lacking.items()):
        yield Hit(kind, missing=sorted(paths))


@page_rule("schema-retired-feature", Severity.NOTICE, applies=_marked_up)
def schema_retired_feature(page: Page, limits: Limits) -> Iterator[Hit]:
    """Markup is for a rich result that Google no longer shows.

    Why: it does no harm, but it earns nothing in Google's results.
    Fix: stop maintaining it, unless something else reads it.
    """
    graph = graph_of(page)
    for kind in page.doc.schema_types:
        if kind in _RETIRED or "data-vocabulary.org/" in kind:
            yield Hit(kind)
    # The search box was only ever read from the home page.
    if page.home and any("SearchAction" in types_of(node) for node in graph.nodes):
        yield Hit("SearchAction")


@page_rule("schema-on-noindex", Severity.NOTICE, applies=_marked_up)
def schema_on_noindex(page: Page, limits: Limits) -> Iterator[Hit]:
    """Noindex page has markup for a rich result.

    Why: a page that is kept out of the results cannot have one.
    Fix: remove the noindex if the page should be found.
    """
    if "noindex" in page.rules:
        kinds = {kind for item in graph_of(page).subjects() for kind in features(item) | _ARTICLES & {*types_of(item)}}
        if kinds := kinds - _ON_EVERY_PAGE:
            yield Hit(types=sorted(kinds))


def _kinds(stored: str | None) -> set[str]:
    """One sort of article is as good as another."""
    return {"Article" if kind in _ARTICLES else kind for kind in (stored or "").split()}


@site_rule("schema-coverage-outlier", Severity.NOTICE)
def schema_coverage_outlier(run: RunTables) -> Iterator[Hit]:
    """Page lacks structured data that pages like it have.

    Why: the template probably left it out because some field is empty.
    Fix: compare the page with others of its template, and fill in what is missing.
    """
    template, types = run.page.c.template, run.page.c.schema_types
    tally = run.indexable_html().with_only_columns(template, types, func.count().label("pages"))
    usual: dict[int, set[str]] = {}
    for key, rows in groupby(run.rows(tally.group_by(template, types).order_by(template)), attrgetter("template")):
        total, having = 0, Counter[str]()
        for row in rows:
            total += row.pages
            having.update(dict.fromkeys(_kinds(row.schema_types), row.pages))
        kinds = {kind for kind, n in having.items() if n < total and n * 100 >= total * run.limits.siblings_percent}
        if total >= run.limits.siblings_min_pages and (kinds := kinds - _RETIRED):
            usual[key] = kinds
    if usual:
        found = schema.findings.c
        unparsed = select(found.rule).where(
            same_run(schema.findings, run.source.c.id, "url_id"), found.rule == "schema-parse-error"
        )
        for row in run.rows(run.indexable_html(template, types).where(~unparsed.exists())):
            if lacks := usual.get(row.template, set()) - _kinds(row.schema_types):
                yield Hit(url_id=row.url_id, lacks=sorted(lacks))
