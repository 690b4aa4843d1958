"""Main text that is duplicated, thin or garbled."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from statistics import median

from sqlalchemy import func, null

from seoaudit.limits import Limits
from seoaudit.model import Hit, Page, Severity
from seoaudit.rules.duplicates import duplicates, names_as_kin
from seoaudit.rules.registry import INDEXABLE_HTML, page_rule, site_rule
from seoaudit.rules.series import series_of, spelling
from seoaudit.rules.tables import RunTables
from seoaudit.store.schema import similar
from seoaudit.store.views import same_run

_SHARED_BY_COPIES = ("title-duplicate", "description-duplicate", "h1-duplicate")
_FILLER = "orem ipsum dolor sit amet"
# UTF-8 read as Windows-1252: a lead byte, then what its continuation bytes look like.
_TRAIL = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_GARBLED = re.compile(f"â€{_TRAIL}|(?<![A-Z])Ã{_TRAIL}|(?:[ÐÑ]{_TRAIL}){{2,}}|(?:[ã-é]{_TRAIL}{{2}}){{2,}}|\ufffd")
_GARBLE_SIGNS = "âÃÐ\ufffdãäåæç"
_ABOUT_ENCODINGS = re.compile(r"UTF-?8|Unicode|[Mm]ojibake|U\+FFFD|[Ee]ncoding")


@site_rule("content-exact-duplicate", Severity.ERROR, replaces=_SHARED_BY_COPIES)
def content_exact_duplicate(run: RunTables) -> Iterator[Hit]:
    """Other pages have the same main text.

    Why: search engines show only one of them, and choose it themselves.
    Fix: redirect the copies, or have them name one page as canonical.
    """
    return duplicates(run, run.page.c.content_hash, null())


@site_rule("content-near-duplicate", Severity.WARNING)
def content_near_duplicate(run: RunTables) -> Iterator[Hit]:
    """Main text is nearly that of another page.

    Why: the pages compete for the same searches, and all but one may be left out.
    Fix: merge them, name one as canonical, or write what sets each apart.
    """
    source, target = run.source.c, run.target.c
    query = (
        run.pages(
            source.url, target.url.label("other"), similar.c.similarity, similar.c.cluster_size, run.page.c.detected
        )
        .join(similar, same_run(similar, source.id, "url_id"))
        .join(run.page, same_run(run.page, source.id, "url_id"))
        .join(run.target, same_run(run.target, similar.c.other_id))
        .where(~names_as_kin(run.source, run.target), ~names_as_kin(run.target, run.source))
    )
    for row in run.rows(query):
        if series_of(row.url) != series_of(row.other):
            alike = f"{min(row.similarity, 0.999):.1%}"
            compared = "content area" if row.detected else "whole page"
            yield Hit(
                row.other, url_id=row.url_id, similarity=alike, compared=compared, pages_in_cluster=row.cluster_size
            )


@site_rule("url-variant-duplicate", Severity.WARNING)
def url_variant_duplicate(run: RunTables) -> Iterator[Hit]:
    """One page is indexable under several spellings of its URL.

    Why: links and ranking are split between them.
    Fix: redirect the other spellings to one, or name it as canonical.
    """
    text = func.coalesce(run.page.c.content_hash, run.page.c.text_hash)
    shared = run.indexable_html().with_only_columns(text).group_by(text).having(func.count() > 1).correlate(None)
    query = run.indexable_html(run.source.c.url, run.source.c.inlinks, text.label("text")).where(text.in_(shared))
    for _, rows in groupby(run.rows(query.order_by(text)), lambda row: row.text):
        spellings = defaultdict(list)
        for row in rows:
            spellings[spelling(row.url)].append((-row.inlinks, row.url, row.url_id))
        for (_, best_linked, _), *others in map(sorted, spellings.values()):
            yield from (Hit(best_linked, url_id=url_id, spellings=len(others) + 1) for _, _, url_id in others)


@page_rule("content-thin", Severity.NOTICE, applies=INDEXABLE_HTML)
def content_thin(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has little text.

    Why: there is not much for a search to match.
    Fix: if the page is meant to be found, say more; otherwise merge it with another, or make it noindex.
    """
    if page.doc.main_word_count < limits.content_min_words:
        yield Hit(words=page.doc.main_word_count, limit=limits.content_min_words)


@site_rule("content-thin-for-template", Severity.NOTICE, replaces=("content-thin",))
def content_thin_for_template(run: RunTables) -> Iterator[Hit]:
    """Page has far less text than others of its kind.

    Why: its content may be missing, or have failed to load.
    Fix: fill it in, or retire the page.
    """
    page, limits = run.page.c, run.limits
    query = run.indexable_html(page.template, page.main_word_count).order_by(page.template)
    for _, rows in groupby(run.rows(query), lambda row: row.template):
        ids, words = array("i"), array("i")
        for row in rows:
            ids.append(row.url_id)
            words.append(row.main_word_count)
        if len(ids) >= limits.siblings_min_pages:
            usual = round(median(words))
            for url_id, count in zip(ids, words, strict=True):
                # Among very long pages, an ordinary one lacks nothing.
                if count < limits.content_min_words and 100 * count < limits.thin_for_template_percent * usual:
                    yield Hit(url_id=url_id, words=count, median_of_siblings=usual)


@page_rule("content-placeholder", Severity.WARNING, applies=INDEXABLE_HTML)
def content_placeholder(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page holds lorem ipsum.

    Why: filler text shows that the page was published unfinished.
    Fix: write the text, or take the page down.
    """
    text = page.doc.main_text
    if (place := text.find(_FILLER)) > 0:
        # Manuals use it as sample data, and some pages are about it.
        is_manual = "pre" in page.doc.counts or "code" in page.doc.counts
        if not is_manual and "lorem" not in page.url.lower():
            yield Hit(text=text[place - 1 : place + 80])


@page_rule("content-mojibake", Severity.WARNING, applies=INDEXABLE_HTML)
def content_mojibake(page: Page, limits: Limits) -> Iterator[Hit]:
    """Text has garbled characters.

    Why: readers see nonsense, and searches no longer match the words.
    Fix: the text was decoded with the wrong encoding before it was stored; convert it again from the original.
    """
    text = f"{page.title} {page.doc.main_text}"
    # Bytes that fail to decode are charset-conflict.
    if page.undecodable_bytes or text.isascii() or not any(sign in text for sign in _GARBLE_SIGNS):
        return
    if (found := _GARBLED.search(text)) and not _ABOUT_ENCODINGS.search(text):
        yield Hit(text=text[max(found.start() - 20, 0) : found.end() + 20], places=len(_GARBLED.findall(text)))
