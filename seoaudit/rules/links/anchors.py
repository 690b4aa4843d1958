"""A page's anchors, sorted once so that each rule reads only the few that can concern it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from seoaudit import urls
from seoaudit.model import Hit, Kind, Link, Mark, Page
from seoaudit.rules.memo import per_page

MAX_SEPARATE = 10
_NOTABLE = Mark.NOFOLLOW | Mark.UNNAMED | Mark.STRIPPED


@dataclass
class Anchors:
    internal: list[Link]
    targets: set[str | None]  # of the internal ones, but for the page itself
    notable: list[Link]  # internal, and nofollow, unnamed or with parameters
    abroad: list[Link]  # to another origin, which may still be internal
    unwebbed: list[Link]  # with no http or https URL


@per_page
def anchors(page: Page) -> Anchors:
    kind, own = Kind.ANCHOR, urls.origin(page.url) + "/"
    internal = [x for x in page.doc.links if x.internal and x.kind is kind]
    others = [x for x in page.doc.links if not x.internal and x.kind is kind]
    targets = {x.url for x in internal} - {page.url}
    crossing = {url for url in targets if url and not url.startswith(own)}
    return Anchors(
        internal,
        targets,
        [x for x in internal if x.marks & _NOTABLE or "=" in x.href],
        [x for x in others if x.url] + ([x for x in internal if x.url in crossing] if crossing else []),
        [x for x in others if not x.url],
    )


def gathered(hits: Iterable[Hit]) -> Iterator[Hit]:
    """One hit for each target. Very many come from one template, and so make a single hit."""
    distinct: dict[str, Hit] = {}
    for hit in hits:
        distinct.setdefault(hit.target, hit)
    if len(distinct) > MAX_SEPARATE:
        examples = [f"{hit.target} ({hit.detail})" if hit.detail else hit.target for hit in distinct.values()]
        yield Hit(links=len(distinct), such_as=examples[:3])
    else:
        yield from distinct.values()


def each_href(links: Iterable[Link]) -> Iterator[Hit]:
    return gathered(Hit(link.href.strip(), anchor=link.text or None) for link in links)


def each_url(links: Iterable[Link]) -> Iterator[Hit]:
    return gathered(Hit(link.url, anchor=link.text or None) for link in links)
