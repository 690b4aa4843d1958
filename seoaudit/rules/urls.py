"""How URLs are spelt, and spaces of URLs that have no end."""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import parse_qsl, unquote

from sqlalchemy import case, func

from seoaudit import urls
from seoaudit.limits import Limits
from seoaudit.model import Hit, Page, Reason, Severity
from seoaudit.rules.links.anchors import anchors, gathered
from seoaudit.rules.memo import per_page
from seoaudit.rules.registry import INDEXABLE_HTML, page_rule, site_rule
from seoaudit.rules.tables import RunTables, is_front
from seoaudit.store import schema
from seoaudit.store.views import same_run

_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_LOCALE = re.compile(r"^/[a-z]{2}(?:[-_][A-Z][a-z]{3})?(?:[-_][A-Za-z]{2})?(?=/|$)")
_REPEATED_RUN = re.compile(r"((?:/(?!\d+/)[^/]+){2,4}?)\1(?:/|$)")
_PARAMETER = re.compile(r"[?&;]([^?&;=/]+)=([^&;]*)")
_SESSION = urls.key_pattern(set(urls.SESSION_KEYS) - {"sessionid"})
_MAYBE_SESSION = urls.key_pattern(("sid", "sessionid", "session_id", "sessid"))  # or a story, or a talk at a conference
_TOKEN = re.compile(r"(?=.*\d)[a-z0-9]{20,}", re.I)
_TRACKING = urls.key_pattern(urls.TRACKING_KEYS)
_SEARCH_KEY = urls.key_pattern(("s", "q", "k", "query", "search", "search_query", "searchterm", "keyword", "keywords"))
_SEARCH_WORD = re.compile(r"\b(?:search|suche|recherche|buscar|busca|ricerca|zoeken)|поиск|検索|搜索", re.I)
_FACET = urls.key_pattern((
    *("sort", "sort[-_]*", "sortby", "orderby", "order[-_]by", "filter", "filters", "filter[-_.[]*", "facet*"),
    *("m[ia][nx]_price", "price_m[ia][nx]", "per_page", "perpage", "pagesize", "page_size", "product_list_*"),
))  # fmt: skip
_ENDED = {Reason.TRAP.value: "the URLs go on without end", Reason.MAX_QUERY_VARIANTS.value: "its queries give copies"}


def _has_query(page: Page) -> bool:
    return "?" in page.url and INDEXABLE_HTML(page)


def _own_spelling(page: Page) -> str:
    """The path without its escapes, and without a locale such as /pt_BR, whose spelling is a standard's."""
    return _ESCAPE.sub("", _LOCALE.sub("", urls.path(page.url)))


def _search_key(page: Page) -> str | None:
    """These keys have other uses, so the path or the title has to agree."""
    for key, term in parse_qsl(page.url.partition("?")[2]):
        if _SEARCH_KEY.match(key):
            echoed = key == "s" and is_front(page.url) and len(term) > 2 and term.lower() in page.title.lower()
            if echoed or _SEARCH_WORD.search(f"{key} {urls.path(page.url)} {page.title}"):
                return key
    return None


def _facets(page: Page) -> list[str]:
    return sorted(set(filter(_FACET.match, urls.query_keys(page.url))))


@per_page
def _linked_parameters(page: Page) -> list[tuple[str | None, str, str]]:
    """The URL, key and value of each parameter in an internal href, which keeps those that the crawl strips."""
    hrefs = {x.href.partition("#")[0]: x.url for x in anchors(page).notable}
    return [(url, key, value) for href, url in hrefs.items() for key, value in _PARAMETER.findall(href)]


@page_rule("url-uppercase", Severity.NOTICE, applies=INDEXABLE_HTML)
def url_uppercase(page: Page, limits: Limits) -> Iterator[Hit]:
    """Path has capital letters.

    Why: people retype it in lower case, which is another URL.
    Fix: use lower case for new pages; rename old ones only with a redirect.
    """
    if (path := _own_spelling(page)) != path.lower():
        yield Hit(path=urls.path(page.url))


@page_rule("url-underscore", Severity.NOTICE, applies=INDEXABLE_HTML)
def url_underscore(page: Page, limits: Limits) -> Iterator[Hit]:
    """Path has underscores.

    Why: a hyphen separates words more clearly, for search engines too.
    Fix: use hyphens for new pages; rename old ones only with a redirect.
    """
    if "_" in _own_spelling(page):
        yield Hit(path=urls.path(page.url))


@page_rule("url-whitespace", Severity.WARNING, applies=INDEXABLE_HTML)
def url_whitespace(page: Page, limits: Limits) -> Iterator[Hit]:
    """Path has a space.

    Why: the URL is cut off there when it is pasted into a message.
    Fix: use hyphens, and redirect the old URL.
    """
    if "%20" in (path := urls.path(page.url)):
        yield Hit(path=path)


@page_rule("url-double-slash", Severity.WARNING)
def url_double_slash(page: Page, limits: Limits) -> Iterator[Hit]:
    """Path has two slashes in a row.

    Why: it is usually a second URL for a page, made by joining paths carelessly.
    Fix: correct the links, and redirect to the path with single slashes.
    """
    if "//" in (path := urls.path(page.url)).replace("://", ""):
        yield Hit(path=path)


@page_rule("url-repeated-segment", Severity.WARNING)
def url_repeated_segment(page: Page, limits: Limits) -> Iterator[Hit]:
    """Path repeats itself.

    Why: a relative link has probably been added to a path that already held it.
    Fix: begin that link with a slash, and answer 404 for paths that do not exist.
    """
    if (path := urls.path(page.url)).count("/") > 2:
        # Numbers and single letters repeat in dates and in alphabetical folders.
        names = Counter(name for name in path.split("/") if len(name) > 1 and not name.isdigit())
        if run := _REPEATED_RUN.search(path):
            yield Hit(repeated=run[1])
        elif repeated := [name for name, count in names.items() if count > 2]:
            yield Hit(repeated=repeated)


@page_rule("url-too-long", Severity.NOTICE, applies=INDEXABLE_HTML)
def url_too_long(page: Page, limits: Limits) -> Iterator[Hit]:
    """URL is very long.

    Why: it is hard to read and to share.
    Fix: keep the paths of new pages to the words that matter.
    """
    # As the address bar shows it: escapes would make a letter of most scripts count six or nine times.
    if (length := len(unquote(page.url))) > limits.url_max_chars:
        yield Hit(length=length, limit=limits.url_max_chars)


@page_rule("url-many-parameters", Severity.NOTICE, applies=_has_query)
def url_many_parameters(page: Page, limits: Limits) -> Iterator[Hit]:
    """URL has many parameters.

    Why: their combinations give crawlers many URLs for the same content.
    Fix: drop those that change nothing, or name a shorter URL as canonical.
    """
    keys = sorted(set(urls.query_keys(page.url)))
    if len(keys) > limits.url_max_parameters and not (_facets(page) or _search_key(page)):
        yield Hit(parameters=keys, limit=limits.url_max_parameters)


@page_rule("url-repeated-parameter", Severity.NOTICE, applies=_has_query)
def url_repeated_parameter(page: Page, limits: Limits) -> Iterator[Hit]:
    """URL has a parameter twice.

    Why: a link probably adds it to the current query instead of replacing it.
    Fix: set the parameter once, with several values joined by commas.
    """
    for key, count in Counter(urls.query_keys(page.url)).items():
        if count > 1 and not key.endswith("[]"):
            yield Hit(key, times=count)


@page_rule("url-second-question-mark", Severity.WARNING)
def url_second_question_mark(page: Page, limits: Limits) -> Iterator[Hit]:
    """Query has a second question mark.

    Why: the parameter after it becomes part of the value before it.
    Fix: join parameters with &.
    """
    for pair in page.url.partition("?")[2].split("&"):
        # A value may be a question, or a URL with a query of its own.
        if re.search(r"\?[^?=]+=", pair) and not re.match(r"[^=]*=(?:/|%2F|https?[:%])", pair, re.I):
            yield Hit(parameter=pair)
            return


@page_rule("url-session-id", Severity.WARNING)
def url_session_id(page: Page, limits: Limits) -> Iterator[Hit]:
    """URL or its links hold a session id.

    Why: each visit makes new URLs for the same pages, and a shared link gives the session away.
    Fix: keep the session in a cookie.
    """
    own = [(None, key, value) for key, value in _PARAMETER.findall(page.url)]
    first: dict[str, str | None] = {}
    for url, key, value in own + _linked_parameters(page):
        if value and (_SESSION.match(key) or (_MAYBE_SESSION.match(key) and _TOKEN.fullmatch(value))):
            first.setdefault(key, url and url.partition("?")[0].partition(";")[0])
    for key, url in first.items():
        yield Hit(key, found_in=f"the link to {url}" if url else "the page's own URL")


@page_rule("url-tracking-parameter", Severity.WARNING)
def url_tracking_parameter(page: Page, limits: Limits) -> Iterator[Hit]:
    """Internal link has a tracking parameter.

    Why: it makes a second URL for the target, and analytics forgets where the visitor really came from.
    Fix: remove the parameter, and count such clicks as events.
    """
    return gathered(Hit(url, parameter=key) for url, key, _ in _linked_parameters(page) if _TRACKING.match(key))


@page_rule("url-internal-search", Severity.WARNING, applies=_has_query)
def url_internal_search(page: Page, limits: Limits) -> Iterator[Hit]:
    """Results of the site's own search can be indexed.

    Why: any words make another thin page, and spammers use that to publish theirs.
    Fix: make result pages noindex, or disallow them in robots.txt.
    """
    if key := _search_key(page):
        yield Hit(parameter=key)


@page_rule("url-facet-parameter", Severity.NOTICE, applies=_has_query)
def url_facet_parameter(page: Page, limits: Limits) -> Iterator[Hit]:
    """Sorted or filtered list can be indexed.

    Why: each order and filter is one more near copy of the list.
    Fix: name the plain list as canonical, unless people search for this very selection.
    """
    if (keys := _facets(page)) and not _search_key(page):
        yield Hit(parameters=keys)


def _trap_pattern(url: str) -> str:
    """Coarser than a URL's shape, since a trap makes ever new folders and parameters."""
    path = re.sub(r"\d+", "*", urls.path(url))
    if "?" in url:
        return f"{path}?*"
    return f"/{path.split('/')[1]}/*" if path.count("/") > 1 else path


@site_rule("crawl-trap", Severity.WARNING)
def crawl_trap(run: RunTables) -> Iterator[Hit]:
    """Links make URLs without end, or very many for the same content.

    Why: crawlers spend their visits there instead of on real pages.
    Fix: correct the link that makes them, or disallow the pattern in robots.txt.
    """
    source, similar = run.source.c, schema.similar
    skipped: Counter[str] = Counter()
    examples: dict[str, tuple[int, str, str]] = {}
    for row in run.rows(run.pages(source.url, source.reason, source.note).where(source.reason.in_(_ENDED))):
        skipped[pattern := _trap_pattern(row.url)] += 1
        example = len(row.url), row.url, row.note or _ENDED[row.reason]
        examples[pattern] = min(example, examples.get(pattern, example))
    for pattern, (_, url, sign) in examples.items():
        yield Hit(pattern, sign=sign, urls_not_crawled=skipped[pattern], such_as=url)

    texts = func.count(case((similar.c.url_id.is_(None), run.page.c.text_hash)).distinct())
    crowded = (
        run.html()
        .outerjoin(similar, same_run(similar, source.id, "url_id"))
        .with_only_columns(source.pattern, func.min(source.url), func.count(), texts)
        .group_by(source.pattern)
        .having(func.count() >= run.limits.trap_min_urls, texts * 10 <= func.count())
    )
    for pattern, url, count, distinct in run.rows(crowded):
        if _trap_pattern(url) not in skipped:
            yield Hit(pattern, urls=count, distinct_texts=max(distinct, 1), such_as=url)
