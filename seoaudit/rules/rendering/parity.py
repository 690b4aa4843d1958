"""What scripts add, change or take away."""

from collections.abc import Iterator

from seoaudit.extract.rendered import internal_links
from seoaudit.limits import Limits
from seoaudit.model import Hit, Page, Severity
from seoaudit.rules.registry import DOWNLOADED, page_rule
from seoaudit.rules.rendering.differences import (
    TEXTS,
    added,
    annotations,
    canonicals,
    changed,
    directive,
    is_enhanced,
    is_rendered,
    is_shell,
    links_only_in,
    raw_of,
    text_only_in,
)


@page_rule("js-empty-shell", Severity.WARNING, applies=DOWNLOADED)
def js_empty_shell(page: Page, limits: Limits) -> Iterator[Hit]:
    """HTML is an empty shell that scripts fill.

    Why: Google reads the content late, and crawlers that run no scripts, as most for AI and link previews, never do.
    Fix: render the page on the server or at build time, with its head tags and links.
    """
    if is_shell(page):
        raw, rendered = raw_of(page), page.rendered
        late = [name for name, read in TEXTS.items() if read(page.doc) and read(page.doc) != read(raw)]
        late += ["canonical"] if page.doc.canonicals and not raw.canonicals else []
        late += ["links"] if internal_links(page.doc) - internal_links(raw) else []
        late += [name for name, (_, brought) in annotations(page).items() if brought]
        yield Hit(
            sign=raw.needs_browser,
            raw_words=raw.word_count,
            rendered_words=rendered and rendered.word_count,
            set_by_scripts=late or None,
        )


@page_rule("js-noindex-removed", Severity.ERROR, applies=is_rendered, replaces=("robots-meta-conflict",))
def js_noindex_removed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Script removes a noindex.

    Why: Google may not render a page that arrives with noindex, so it stays out of the results.
    Fix: leave noindex out of the HTML of pages that should be found.
    """
    return directive(page, "noindex", raw_of(page), page.doc)


@page_rule("js-noindex-added", Severity.WARNING, applies=is_rendered)
def js_noindex_added(page: Page, limits: Limits) -> Iterator[Hit]:
    """Script adds a noindex.

    Why: the page leaves the results once it is rendered, and nothing in its source shows why.
    Fix: stop the script, or if this is meant, send noindex in the HTML or a header.
    """
    return directive(page, "noindex", page.doc, raw_of(page))


@page_rule("js-nofollow-removed", Severity.WARNING, applies=is_rendered)
def js_nofollow_removed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Script removes the page's nofollow.

    Why: a crawler that reads only the HTML follows none of the links.
    Fix: leave nofollow out of the HTML.
    """
    return directive(page, "nofollow", raw_of(page), page.doc)


@page_rule("js-nofollow-added", Severity.WARNING, applies=is_rendered)
def js_nofollow_added(page: Page, limits: Limits) -> Iterator[Hit]:
    """Script makes the page nofollow.

    Why: its links count for some crawlers and not for others.
    Fix: stop the script, or if this is meant, send nofollow in the HTML.
    """
    return directive(page, "nofollow", page.doc, raw_of(page))


@page_rule("js-canonical-added", Severity.NOTICE, applies=is_enhanced)
def js_canonical_added(page: Page, limits: Limits) -> Iterator[Hit]:
    """Canonical is there only after rendering.

    Why: until the page is rendered, search engines choose a canonical themselves.
    Fix: send it in the HTML.
    """
    raw, rendered = canonicals(page)
    if rendered and not raw:
        yield Hit(rendered=rendered)


@page_rule("js-canonical-changed", Severity.ERROR, applies=is_rendered, replaces=("canonical-conflicting",))
def js_canonical_changed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Script changes the canonical.

    Why: search engines read both, and may obey either or neither.
    Fix: send the right one in the HTML, and let scripts leave it alone.
    """
    raw, rendered = canonicals(page)
    if raw and rendered and raw != rendered:
        yield Hit(raw=raw, rendered=rendered)


@page_rule("js-title-added", Severity.WARNING, applies=is_enhanced)
def js_title_added(page: Page, limits: Limits) -> Iterator[Hit]:
    """Title is there only after rendering.

    Why: link previews and crawlers that run no scripts find a page without a name.
    Fix: send the title in the HTML.
    """
    return added(page, "title")


@page_rule("js-title-changed", Severity.NOTICE, applies=is_enhanced)
def js_title_changed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Script changes the title.

    Why: search results may show either version.
    Fix: send the final title in the HTML.
    """
    return changed(page, "title")


@page_rule("js-description-added", Severity.NOTICE, applies=is_enhanced)
def js_description_added(page: Page, limits: Limits) -> Iterator[Hit]:
    """Description is there only after rendering.

    Why: crawlers that run no scripts make up a snippet of their own.
    Fix: send the description in the HTML.
    """
    return added(page, "description")


@page_rule("js-description-changed", Severity.NOTICE, applies=is_enhanced)
def js_description_changed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Script changes the description.

    Why: the snippet may come from either version.
    Fix: send the final description in the HTML.
    """
    return changed(page, "description")


@page_rule("js-h1-added", Severity.NOTICE, applies=is_enhanced)
def js_h1_added(page: Page, limits: Limits) -> Iterator[Hit]:
    """The h1 is there only after rendering.

    Why: crawlers that run no scripts miss the plainest statement of the page's subject.
    Fix: send the h1 in the HTML.
    """
    return added(page, "h1")


@page_rule("js-h1-changed", Severity.NOTICE, applies=is_enhanced)
def js_h1_changed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Script changes the h1.

    Why: crawlers that run no scripts read another heading than visitors do.
    Fix: send the final h1 in the HTML.
    """
    return changed(page, "h1")


@page_rule("js-only-links", Severity.WARNING, applies=is_enhanced)
def js_only_links(page: Page, limits: Limits) -> Iterator[Hit]:
    """Some internal links are there only after rendering.

    Why: Google finds them later, and crawlers that run no scripts do not find them here.
    Fix: send the links in the HTML.
    """
    return links_only_in(page, page.doc, raw_of(page))


@page_rule("js-links-removed", Severity.NOTICE, applies=is_enhanced)
def js_links_removed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Scripts remove internal links.

    Why: visitors cannot follow them, and search engines may not count them.
    Fix: keep them in the rendered page, or take them out of the HTML too.
    """
    return links_only_in(page, raw_of(page), page.doc)


@page_rule("js-only-content", Severity.WARNING, applies=is_enhanced)
def js_only_content(page: Page, limits: Limits) -> Iterator[Hit]:
    """Much of the main text needs scripts.

    Why: it is indexed late, and not at all by crawlers that run no scripts.
    Fix: render the main text on the server.
    """
    return text_only_in(page.doc, raw_of(page), limits)


@page_rule("js-content-removed", Severity.WARNING, applies=is_enhanced)
def js_content_removed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Scripts remove much of the main text.

    Why: Google indexes the rendered page, so that text does not rank.
    Fix: look for a failed hydration or an error screen, and hide folded text with CSS instead of removing it.
    """
    return text_only_in(raw_of(page), page.doc, limits)


@page_rule("js-only-annotations", Severity.NOTICE, applies=is_enhanced)
def js_only_annotations(page: Page, limits: Limits) -> Iterator[Hit]:
    """JSON-LD, hreflang or amphtml is there only after rendering.

    Why: it takes effect late, and only with search engines that run scripts.
    Fix: send it in the HTML.
    """
    for name, (lost, brought) in annotations(page).items():
        if brought and not lost:
            yield Hit(name, added=len(brought), such_as=brought[0][:200])


@page_rule("js-annotations-changed", Severity.WARNING, applies=is_rendered)
def js_annotations_changed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Scripts alter or remove JSON-LD, hreflang or amphtml.

    Why: search engines get two accounts of the page, and may use either.
    Fix: send the final markup in the HTML, and let scripts leave it alone.
    """
    for name, (lost, brought) in annotations(page).items():
        if lost:
            yield Hit(name, raw=lost[0][:200], rendered=brought[0][:200] if brought else "removed")
