"""What scripts do to a page: the raw HTML beside the rendered document."""

import json
from collections.abc import Callable, Iterator
from itertools import pairwise

from seoaudit.extract.rendered import hreflangs, internal_links
from seoaudit.extract.schema import parse_block
from seoaudit.limits import Limits
from seoaudit.model import REFUSALS, Document, Hit, Kind, Load, Page, Severity
from seoaudit.rules.memo import per_page
from seoaudit.rules.registry import DOWNLOADED, page_rule
from seoaudit.text import fold, has_unspaced_script, squeeze

_CLOUDFLARE = "/cdn-cgi/"  # its own links and beacons, which it adds to a site's pages
_CHECKED_BY_THE_CRAWL = (Kind.IMAGE, Kind.SCRIPT, Kind.STYLESHEET)
# The error that follows when a request of each kind gets no answer.
_SYMPTOMS = {Kind.SCRIPT: "is not defined", Kind.REQUEST: "Failed to fetch"}
_TEXTS: dict[str, Callable[[Document], str | None]] = {
    "title": lambda document: document.title,
    "description": lambda document: document.description,
    "h1": lambda document: document.heading(1),
}


def _raw(page: Page) -> Document:
    assert page.raw is not None
    return page.raw


def _is_shell(page: Page) -> bool:
    """A short page with an unused mount point is none, which only a browser can tell."""
    raw = _raw(page)
    return bool(raw.needs_browser) and (not page.rendered or page.rendered.word_count > 1.5 * raw.word_count)


def _rendered(page: Page) -> bool:
    return page.rendered is not None and page.observed


def _enhanced(page: Page) -> bool:
    """All that a shell lacks is one defect, which has a rule of its own."""
    return _rendered(page) and not _is_shell(page)


def _only_in(page: Page, name: str, one: Document, other: Document) -> bool:
    """Whether a robots directive holds with one document and not with the other."""

    def holds(document: Document) -> bool:
        directives = (*page.header_directives, *document.directives)
        return any(x.name in (name, "none") and x.agent in ("robots", "googlebot") for x in directives)

    return page.set_aside not in ("meta", "both") and holds(one) and not holds(other)


def _directive(page: Page, name: str, one: Document, other: Document) -> Iterator[Hit]:
    # A tag that brings both is reported for its noindex.
    if _only_in(page, name, one, other) and (name == "noindex" or not _only_in(page, "noindex", one, other)):
        yield Hit(raw=_raw(page).meta_robots or "no tag", rendered=page.doc.meta_robots or "no tag")


def _canonicals(page: Page) -> tuple[list[str], list[str]]:
    raw, rendered = (
        sorted({x.url for x in (*page.header_canonicals, *document.canonicals) if x.counts and x.url})
        for document in (_raw(page), page.doc)
    )
    return raw, rendered


def _added(page: Page, name: str) -> Iterator[Hit]:
    if (rendered := _TEXTS[name](page.doc)) and not _TEXTS[name](_raw(page)):
        yield Hit(rendered=rendered)


def _changed(page: Page, name: str) -> Iterator[Hit]:
    raw, rendered = _TEXTS[name](_raw(page)), _TEXTS[name](page.doc)
    # Text effects wrap each letter or line in an element, which moves the spaces.
    if raw and rendered and fold(raw).replace(" ", "") != fold(rendered).replace(" ", ""):
        yield Hit(raw=raw, rendered=rendered)


def _links_only_in(page: Page, one: Document, other: Document) -> Iterator[Hit]:
    if only := sorted(x for x in internal_links(one) - internal_links(other) - {page.url} if _CLOUDFLARE not in x):
        yield Hit(links=len(only), such_as=only[:5])


def _text_only_in(one: Document, other: Document, limits: Limits) -> Iterator[Hit]:
    """The main text is looked for in all of the other's, since the two may differ in what counts as main."""
    if not one.main_text or one.main_text in other.text:
        return
    split = list if has_unspaced_script(one.main_text) else str.split
    words, known = split(fold(one.main_text)), set(pairwise(split(fold(other.text))))
    # Any two texts share many words, so one counts as found only beside the same neighbour.
    paired = [False, *(pair in known for pair in pairwise(words)), False]
    share = sum(not (left or right) for left, right in pairwise(paired)) / len(words)
    count = round(share * one.main_word_count)
    if 100 * share > limits.scripted_text_percent and count >= limits.scripted_text_min_words:
        yield Hit(percent=round(100 * share), words=count, limit=limits.scripted_text_percent)


def _normal(block: str) -> str:
    try:
        return json.dumps(parse_block(block), sort_keys=True, ensure_ascii=False)
    except (ValueError, RecursionError):
        return squeeze(block)


@per_page
def _annotations(page: Page) -> dict[str, tuple[list[str], list[str]]]:
    """For each sort, those that rendering took away and those that it brought."""
    raw, rendered = (
        {
            "JSON-LD": set(map(_normal, document.json_ld)) - {""},
            "hreflang": set(hreflangs(document)),
            "amphtml": {link.url for link in document.links if link.kind is Kind.AMP and link.url},
        }
        for document in (_raw(page), page.doc)
    )
    return {name: (sorted(raw[name] - rendered[name]), sorted(rendered[name] - raw[name])) for name in raw}


def _fault(load: Load) -> str | None:
    if load.state == "disallowed":
        return "disallowed by robots.txt"
    if load.state == "loaded" and (load.status or 0) >= 400 and load.status not in REFUSALS:
        return f"status {load.status}"
    return "failed" if load.state == "failed" else None


@page_rule("js-empty-shell", Severity.WARNING, applies=DOWNLOADED)
def js_empty_shell(page: Page, limits: Limits) -> Iterator[Hit]:
    """HTML is an empty shell that scripts fill.

    Why: Google reads the content late, and crawlers that run no scripts, as most for AI and link previews, never do.
    Fix: render the page on the server or at build time, with its head tags and links.
    """
    if _is_shell(page):
        raw, rendered = _raw(page), page.rendered
        late = [name for name, read in _TEXTS.items() if read(page.doc) and read(page.doc) != read(raw)]
        late += ["canonical"] if page.doc.canonicals and not raw.canonicals else []
        late += ["links"] if internal_links(page.doc) - internal_links(raw) else []
        late += [name for name, (_, brought) in _annotations(page).items() if brought]
        yield Hit(
            sign=raw.needs_browser,
            raw_words=raw.word_count,
            rendered_words=rendered and rendered.word_count,
            set_by_scripts=late or None,
        )


@page_rule("js-noindex-removed", Severity.ERROR, applies=_rendered, replaces=("robots-meta-conflict",))
def js_noindex_removed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Script removes a noindex.

    Why: Google may not render a page that arrives with noindex, so it stays out of the results.
    Fix: leave noindex out of the HTML of pages that should be found.
    """
    return _directive(page, "noindex", _raw(page), page.doc)


@page_rule("js-noindex-added", Severity.WARNING, applies=_rendered)
def js_noindex_added(page: Page, limits: Limits) -> Iterator[Hit]:
    """Script adds a noindex.

    Why: the page leaves the results once it is rendered, and nothing in its source shows why.
    Fix: stop the script, or if this is meant, send noindex in the HTML or a header.
    """
    return _directive(page, "noindex", page.doc, _raw(page))


@page_rule("js-nofollow-removed", Severity.WARNING, applies=_rendered)
def js_nofollow_removed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Script removes the page's nofollow.

    Why: a crawler that reads only the HTML follows none of the links.
    Fix: leave nofollow out of the HTML.
    """
    return _directive(page, "nofollow", _raw(page), page.doc)


@page_rule("js-nofollow-added", Severity.WARNING, applies=_rendered)
def js_nofollow_added(page: Page, limits: Limits) -> Iterator[Hit]:
    """Script makes the page nofollow.

    Why: its links count for some crawlers and not for others.
    Fix: stop the script, or if this is meant, send nofollow in the HTML.
    """
    return _directive(page, "nofollow", page.doc, _raw(page))


@page_rule("js-canonical-added", Severity.NOTICE, applies=_enhanced)
def js_canonical_added(page: Page, limits: Limits) -> Iterator[Hit]:
    """Canonical is there only after rendering.

    Why: until the page is rendered, search engines choose a canonical themselves.
    Fix: send it in the HTML.
    """
    raw, rendered = _canonicals(page)
    if rendered and not raw:
        yield Hit(rendered=rendered)


@page_rule("js-canonical-changed", Severity.ERROR, applies=_rendered, replaces=("canonical-conflicting",))
def js_canonical_changed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Script changes the canonical.

    Why: search engines read both, and may obey either or neither.
    Fix: send the right one in the HTML, and let scripts leave it alone.
    """
    raw, rendered = _canonicals(page)
    if raw and rendered and raw != rendered:
        yield Hit(raw=raw, rendered=rendered)


@page_rule("js-title-added", Severity.WARNING, applies=_enhanced)
def js_title_added(page: Page, limits: Limits) -> Iterator[Hit]:
    """Title is there only after rendering.

    Why: link previews and crawlers that run no scripts find a page without a name.
    Fix: send the title in the HTML.
    """
    return _added(page, "title")


@page_rule("js-title-changed", Severity.NOTICE, applies=_enhanced)
def js_title_changed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Script changes the title.

    Why: search results may show either version.
    Fix: send the final title in the HTML.
    """
    return _changed(page, "title")


@page_rule("js-description-added", Severity.NOTICE, applies=_enhanced)
def js_description_added(page: Page, limits: Limits) -> Iterator[Hit]:
    """Description is there only after rendering.

    Why: crawlers that run no scripts make up a snippet of their own.
    Fix: send the description in the HTML.
    """
    return _added(page, "description")


@page_rule("js-description-changed", Severity.NOTICE, applies=_enhanced)
def js_description_changed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Script changes the description.

    Why: the snippet may come from either version.
    Fix: send the final description in the HTML.
    """
    return _changed(page, "description")


@page_rule("js-h1-added", Severity.NOTICE, applies=_enhanced)
def js_h1_added(page: Page, limits: Limits) -> Iterator[Hit]:
    """The h1 is there only after rendering.

    Why: crawlers that run no scripts miss the plainest statement of the page's subject.
    Fix: send the h1 in the HTML.
    """
    return _added(page, "h1")


@page_rule("js-h1-changed", Severity.NOTICE, applies=_enhanced)
def js_h1_changed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Script changes the h1.

    Why: crawlers that run no scripts read another heading than visitors do.
    Fix: send the final h1 in the HTML.
    """
    return _changed(page, "h1")


@page_rule("js-only-links", Severity.WARNING, applies=_enhanced)
def js_only_links(page: Page, limits: Limits) -> Iterator[Hit]:
    """Some internal links are there only after rendering.

    Why: Google finds them later, and crawlers that run no scripts do not find them here.
    Fix: send the links in the HTML.
    """
    return _links_only_in(page, page.doc, _raw(page))


@page_rule("js-links-removed", Severity.NOTICE, applies=_enhanced)
def js_links_removed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Scripts remove internal links.

    Why: visitors cannot follow them, and search engines may not count them.
    Fix: keep them in the rendered page, or take them out of the HTML too.
    """
    return _links_only_in(page, _raw(page), page.doc)


@page_rule("js-only-content", Severity.WARNING, applies=_enhanced)
def js_only_content(page: Page, limits: Limits) -> Iterator[Hit]:
    """Much of the main text needs scripts.

    Why: it is indexed late, and not at all by crawlers that run no scripts.
    Fix: render the main text on the server.
    """
    return _text_only_in(page.doc, _raw(page), limits)


@page_rule("js-content-removed", Severity.WARNING, applies=_enhanced)
def js_content_removed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Scripts remove much of the main text.

    Why: Google indexes the rendered page, so that text does not rank.
    Fix: look for a failed hydration or an error screen, and hide folded text with CSS instead of removing it.
    """
    return _text_only_in(_raw(page), page.doc, limits)


@page_rule("js-only-annotations", Severity.NOTICE, applies=_enhanced)
def js_only_annotations(page: Page, limits: Limits) -> Iterator[Hit]:
    """JSON-LD, hreflang or amphtml is there only after rendering.

    Why: it takes effect late, and only with search engines that run scripts.
    Fix: send it in the HTML.
    """
    for name, (lost, brought) in _annotations(page).items():
        if brought and not lost:
            yield Hit(name, added=len(brought), such_as=brought[0][:200])


@page_rule("js-annotations-changed", Severity.WARNING, applies=_rendered)
def js_annotations_changed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Scripts alter or remove JSON-LD, hreflang or amphtml.

    Why: search engines get two accounts of the page, and may use either.
    Fix: send the final markup in the HTML, and let scripts leave it alone.
    """
    for name, (lost, brought) in _annotations(page).items():
        if lost:
            yield Hit(name, raw=lost[0][:200], rendered=brought[0][:200] if brought else "removed")


@page_rule("js-error", Severity.NOTICE, applies=_rendered)
def js_error(page: Page, limits: Limits) -> Iterator[Hit]:
    """Script throws or logs an error.

    Why: whatever it had yet to add to the page may be missing.
    Fix: open the page with the browser's console, and mend the first error.
    """
    if page.rendering:
        # The crawl itself may have held a request back, and one that failed is reported as such.
        unanswered = {load.kind for load in page.rendering.requests if load.state != "loaded"}
        symptoms = [text for kind, text in _SYMPTOMS.items() if kind in unanswered]
        if errors := [x for x in page.rendering.errors if not any(text in x for text in symptoms)]:
            yield Hit(errors=len(errors), such_as=" | ".join(errors[:3]))


@page_rule("js-request-blocked", Severity.WARNING, applies=_rendered)
def js_request_blocked(page: Page, limits: Limits) -> Iterator[Hit]:
    """Request that the page makes fails or is disallowed.

    Why: search engines render the page without what it would have brought.
    Fix: mend the address or its server, or allow it in robots.txt.
    """
    faults = [(x, fault) for x in (page.rendering.requests if page.rendering else ()) if (fault := _fault(x))]
    checked = {link.url for link in page.doc.links if link.kind in _CHECKED_BY_THE_CRAWL} if faults else set()
    # One endpoint may be asked with many queries.
    endpoints = {x.url.partition("?")[0]: (x, fault) for x, fault in reversed(faults) if x.url not in checked}
    for load, fault in endpoints.values():
        if _CLOUDFLARE not in load.url:
            yield Hit(load.url, fault=fault)


@page_rule("render-failed", Severity.NOTICE, applies=DOWNLOADED)
def render_failed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Browser could not finish the page.

    Why: only its raw HTML was audited, and a search engine's renderer may give up too.
    Fix: look for a script that never ends, or crawl again with a longer timeout.
    """
    if page.rendering and page.rendering.error:
        yield Hit(cause=page.rendering.error)
