"""What the server answered, or failed to."""

import re
from collections.abc import Iterator

from seoaudit import urls
from seoaudit.limits import Limits
from seoaudit.model import REFUSALS, Hit, Kind, Page, Reason, Role, Severity
from seoaudit.probes import MISSING_PATH
from seoaudit.rules.registry import ANSWERED, OK, REQUESTED, page_rule, site_rule
from seoaudit.rules.tables import RunTables, is_front
from seoaudit.store import schema
from seoaudit.store.schema import Query
from seoaudit.text import digest, fold

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_CUT_OFF = (Reason.UNKNOWN_HOST, Reason.DNS_FAILURE, Reason.CONNECTION, Reason.PROTOCOL, Reason.SHORT_BODY)
_TITLE_PARTS = re.compile(r"\s[-\u2013\u2014·»]\s|[|:]")
_NOT_FOUND = re.compile(
    r"(?:(?:oops|sorry)\W+)?(?:(?:error )?404(?: error)?\W*)?(?:(?:error )?404(?: error)?"
    r"|(?:(?:the|this|that) )?(?:(?:page|file|product|article) )?(?:not found|(?:can.t|cannot|could not) be found)"
    r"|(?:(?:the|this|that) )?page (?:does not|doesn.t) exist|seite nicht gefunden|page (?:introuvable|non trouvée)"
    r"|página (?:no|não) encontrada|pagina (?:non trovata|niet gevonden)|страница не найдена"
    r"|ページが見つかりません|页面不存在|页面未找到)\W*"
)


@page_rule("internal-404", Severity.ERROR, applies=ANSWERED)
def internal_404(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page does not exist.

    Why: visitors meet an error, and search engines drop the URL.
    Fix: restore the page, redirect it to its successor, or remove what points here.
    """
    if page.status in (404, 410):
        yield Hit(status=page.status)


@page_rule("internal-4xx", Severity.ERROR, applies=ANSWERED)
def internal_4xx(page: Page, limits: Limits) -> Iterator[Hit]:
    """Server rejects the request for this page.

    Why: search engines treat the URL as if it did not exist.
    Fix: correct the URL, or have the server answer a plain GET for it.
    """
    if 400 <= (page.status or 0) < 500 and page.status not in (404, 410, *REFUSALS):
        yield Hit(status=page.status)


@page_rule("internal-forbidden", Severity.WARNING, applies=ANSWERED)
def internal_forbidden(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page denied access, so it could not be verified.

    Why: if search engines are denied too, they cannot index it.
    Fix: open the page if it is meant to be public; otherwise crawl with credentials or exclude it.
    """
    if page.status in (401, 403):
        yield Hit(status=page.status)


@page_rule("internal-5xx", Severity.ERROR, applies=ANSWERED)
def internal_5xx(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page keeps answering with a server error.

    Why: search engines slow their crawl of the site, and in time drop the URL.
    Fix: look for this URL in the server's error log and mend the cause.
    """
    if 500 <= (page.status or 0) < 600:
        yield Hit(status=page.status)


@page_rule("internal-timeout", Severity.ERROR, applies=REQUESTED)
def internal_timeout(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page did not answer in time.

    Why: neither visitors nor search engines wait that long.
    Fix: find what makes it slow. If the crawl overloaded the server, lower the concurrency.
    """
    if page.reason is Reason.TIMEOUT:
        yield Hit(cause=page.note or page.reason)


@page_rule("internal-connection-failed", Severity.ERROR, applies=REQUESTED)
def internal_connection_failed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Connection for this page failed or broke off.

    Why: a page that cannot be downloaded cannot be read or indexed.
    Fix: check the host's DNS record, and the server or proxy that should answer.
    """
    if page.reason in _CUT_OFF and (page.status or 0) < 300:
        yield Hit(cause=page.note or page.reason)


@page_rule("crawl-rate-limited", Severity.NOTICE, applies=ANSWERED)
def crawl_rate_limited(page: Page, limits: Limits) -> Iterator[Hit]:
    """Server limited the crawl, so the page could not be verified.

    Why: the audit knows nothing of this page or its links.
    Fix: crawl with a delay, or exempt the crawler from the rate limit.
    """
    if page.status in (429, 999):
        yield Hit(status=page.status)


@page_rule("crawl-challenged", Severity.NOTICE, applies=REQUESTED)
def crawl_challenged(page: Page, limits: Limits) -> Iterator[Hit]:
    """A firewall answered, so the page could not be verified.

    Why: the audit saw a bot check in place of the page.
    Fix: let the crawler's address or user agent through the firewall.
    """
    if page.reason is Reason.CHALLENGE:
        yield Hit(status=page.status)


@site_rule("crawl-incomplete", Severity.NOTICE)
def crawl_incomplete(run: RunTables) -> Iterator[Hit]:
    """A limit stopped the crawl before the end of the site.

    Why: some pages were not audited, and checks that need every link were left out.
    Fix: resume the run with a higher limit.
    """
    if limits := run.coverage.limits:
        yield Hit(limit=limits, pages_left=sum(run.coverage.reasons.get(limit, 0) for limit in limits))


@page_rule("empty-response", Severity.ERROR, applies=OK)
def empty_response(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page answers 200 with nothing in it.

    Why: visitors get a blank screen, and search engines have nothing to index.
    Fix: send the content, or answer 404 if there is none.
    """
    if page.size == 0 and page.content_type in _HTML_TYPES and not page.reason and not page.redirect:
        yield Hit(bytes=0)


def _probes(run: RunTables) -> dict[str, Page]:
    return {page.url: page for _, page in run.facts(schema.urls.c.role == Role.PROBE)}


@site_rule("soft-404", Severity.WARNING)
def soft_404(run: RunTables) -> Iterator[Hit]:
    """Page says that it was not found, yet answers 200.

    Why: search engines keep fetching it, and links to it do not show up as broken.
    Fix: answer 404 or 410, or restore the content.
    """
    page = run.page.c
    made_up = (probe for url, probe in _probes(run).items() if MISSING_PATH in urls.path(url))
    texts = {digest(probe.doc.text) for probe in made_up if probe.document and probe.doc.text}
    # Some sites answer every unknown path with their home page, which is no error page.
    fronts = run.html(page.text_hash).where(run.source.c.id.in_([run.home_id, *run.front_ids]))
    texts -= {row.text_hash for row in run.rows(fronts)}
    for row in run.rows(run.indexable_html(page.title, page.h1, page.text_hash, page.main_word_count)):
        if row.text_hash in texts:
            yield Hit(url_id=row.url_id, same_text_as=MISSING_PATH)
        elif row.main_word_count <= run.limits.soft_404_max_words and (words := not_found_wording(row.title, row.h1)):
            yield Hit(url_id=row.url_id, says=words)


def not_found_wording(*headlines: str | None) -> str | None:
    """The first headline of which a whole part is an error message. One that only mentions errors is none."""
    for headline in filter(None, headlines):
        parts = [part.strip() for part in _TITLE_PARTS.split(fold(headline))]
        # Beside other words, a bare number may as well be a room or a model.
        if any(_NOT_FOUND.fullmatch(part) for part in parts if part != "404" or len(parts) == 1):
            return headline
    return None


@site_rule("missing-page-returns-200", Severity.WARNING)
def missing_page_returns_200(run: RunTables) -> Iterator[Hit]:
    """Site answers a made-up address as if it existed.

    Why: every mistyped link becomes a page, and real breakage stays hidden.
    Fix: answer 404 for addresses that have no page.
    """
    probes = _probes(run)
    asked = urls.origin(run.site.home) + MISSING_PATH if run.site.home else ""
    page = probes.get(asked)
    for _ in range(run.limits.redirect_max_hops):
        if page and page.redirect:
            page = probes.get(page.redirect.url or "")
    if page and OK(page) and not page.redirect:
        if MISSING_PATH in urls.path(page.url):
            yield Hit(asked, status=200)
        elif is_front(page.url) or page.url == run.site.home:
            yield Hit(asked, redirects_to=page.url)


@site_rule("host-variants-not-unified", Severity.ERROR)
def host_variants_not_unified(run: RunTables) -> Iterator[Hit]:
    """Site is served under several schemes or host names.

    Why: each page exists more than once, and the copies split its links between them.
    Fix: choose one form, and redirect the others to it permanently.
    """
    home = run.site.home or ""
    served = {
        urls.origin(url)
        for url, page in _probes(run).items()
        if OK(page) and not page.redirect and MISSING_PATH not in url and urls.site_of(url) == urls.site_of(home)
    }
    if len(served) > 1:
        yield Hit(served_at=sorted(served))


@page_rule("content-type-mismatch", Severity.WARNING, applies=OK)
def content_type_mismatch(page: Page, limits: Limits) -> Iterator[Hit]:
    """Content-Type is missing or does not fit the content.

    Why: browsers and search engines go by it, and may misread or skip the file.
    Fix: send the media type of what the URL really holds.
    """
    declared, seen = page.content_type, page.sniffed
    if declared is None:
        wrong = bool(page.size)
    elif declared in _HTML_TYPES:
        wrong = seen not in (None, "text/html")
    else:
        # Plain text may show HTML source on purpose, unless its name says that it is a page.
        shown = declared.endswith("xml") or (declared.startswith("text/") and not page.url.endswith((".html", ".htm")))
        wrong = seen == "text/html" and not shown
    if wrong:
        yield Hit(declared=declared or "nothing", looks_like=seen)


def _past_the_cut(page: Page, limits: Limits) -> list[str]:
    return [name for name, at in page.raw.offsets.items() if at >= limits.fetch_max_bytes] if page.raw else []


@page_rule("html-over-fetch-limit", Severity.ERROR, applies=OK)
def html_over_fetch_limit(page: Page, limits: Limits) -> Iterator[Hit]:
    """HTML is longer than Google reads.

    Why: text and links after the cut are not indexed.
    Fix: split the page, or move inline scripts, styles and images into files.
    """
    over = page.reason is Reason.TOO_LARGE or (page.size or 0) > limits.fetch_max_bytes
    if over and page.content_type in _HTML_TYPES and not _past_the_cut(page, limits):
        yield Hit(bytes=page.size, limit=limits.fetch_max_bytes, note=page.note)


@page_rule("key-markup-past-fetch-limit", Severity.ERROR, applies=OK)
def key_markup_past_fetch_limit(page: Page, limits: Limits) -> Iterator[Hit]:
    """Key markup comes after the point where Google stops reading.

    Why: to Google, the page does not have it.
    Fix: put it ahead of large inline scripts, styles and images, or move those into files.
    """
    if late := _past_the_cut(page, limits):
        yield Hit(unread=late, bytes=page.size, limit=limits.fetch_max_bytes)


@site_rule("resource-over-fetch-limit", Severity.ERROR)
def resource_over_fetch_limit(run: RunTables) -> Query:
    """Script or stylesheet is longer than Google reads.

    Why: a file that is cut off may keep the page from rendering.
    Fix: split the bundle, or remove the code that is not used.
    """
    final = run.final.c
    over = (final.status == 200) & (final.size > run.limits.fetch_max_bytes)
    return run.links_to((Kind.SCRIPT, Kind.STYLESHEET), over, final.size.label("bytes"))


@page_rule("pdf-over-fetch-limit", Severity.WARNING, applies=OK)
def pdf_over_fetch_limit(page: Page, limits: Limits) -> Iterator[Hit]:
    """PDF is longer than Google reads.

    Why: what comes after the cut is not indexed.
    Fix: compress its images, or publish it in parts.
    """
    if page.content_type == "application/pdf" and (page.size or 0) > limits.pdf_max_bytes:
        yield Hit(bytes=page.size, limit=limits.pdf_max_bytes)
