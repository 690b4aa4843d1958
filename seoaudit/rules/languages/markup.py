"""How a page writes its language and its hreflang annotations."""

from collections import Counter
from collections.abc import Iterator

from seoaudit.limits import Limits
from seoaudit.model import Hit, Page, Severity
from seoaudit.rules.languages.codes import lang_fault
from seoaudit.rules.registry import OK, page_rule


def _annotates(page: Page) -> bool:
    return OK(page) and not page.redirect and bool(page.alternates)


@page_rule("html-lang-missing", Severity.NOTICE)
def html_lang_missing(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page does not state its language.

    Why: screen readers and translation tools have to guess it.
    Fix: add a lang attribute to the html element.
    """
    if not page.doc.lang:
        yield Hit(lang="absent" if page.doc.lang is None else "empty")


@page_rule("html-lang-invalid", Severity.WARNING)
def html_lang_invalid(page: Page, limits: Limits) -> Iterator[Hit]:
    """Lang attribute is no language tag.

    Why: browsers and screen readers cannot act on it.
    Fix: write a BCP 47 tag, such as en or pt-BR.
    """
    if page.doc.lang and (fault := lang_fault(page.doc.lang)):
        yield Hit(lang=page.doc.lang[:100], fault=fault)


@page_rule("hreflang-not-absolute", Severity.ERROR, applies=_annotates)
def hreflang_not_absolute(page: Page, limits: Limits) -> Iterator[Hit]:
    """Hreflang URL is not a full one.

    Why: Google asks for the scheme and the host, and may ignore an annotation without them.
    Fix: start each URL with https:// and the host.
    """
    placed = (x for x in page.alternates if x.in_head and not x.misuse)
    if hrefs := [
        x.href or "empty" for x in placed if not x.url or not x.href.lower().startswith(("http://", "https://"))
    ]:
        yield Hit(hrefs=hrefs)


@page_rule("hreflang-outside-head", Severity.ERROR, applies=_annotates)
def hreflang_outside_head(page: Page, limits: Limits) -> Iterator[Hit]:
    """Hreflang tag is outside the head.

    Why: search engines do not read it there.
    Fix: move it into the head, ahead of any element that belongs in the body.
    """
    if codes := [x.code for x in page.alternates if not x.in_head]:
        yield Hit(codes=codes, head_ended_by=page.doc.head_breaker)


@page_rule("hreflang-misplaced", Severity.WARNING, applies=_annotates)
def hreflang_misplaced(page: Page, limits: Limits) -> Iterator[Hit]:
    """Hreflang is on the wrong kind of link tag.

    Why: it counts only with rel=alternate, and not together with media.
    Fix: give each language version a tag of its own with just rel, hreflang and href.
    """
    if misused := [f"{x.code} ({x.misuse})" for x in page.alternates if x.in_head and x.misuse]:
        yield Hit(tags=misused)


@page_rule("hreflang-repeated-entry", Severity.NOTICE, applies=_annotates)
def hreflang_repeated_entry(page: Page, limits: Limits) -> Iterator[Hit]:
    """Same hreflang entry is listed twice.

    Why: two parts of the site write the annotations, and they may drift apart.
    Fix: have one of them stop.
    """
    entries = Counter((x.code.lower(), x.url, x.in_header) for x in page.alternates if x.counts)
    if codes := sorted({code for (code, *_), count in entries.items() if count > 1}):
        yield Hit(codes=codes)
