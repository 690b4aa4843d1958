"""The parts of a page that surround its content, known by tag, role, class and id."""

import re
from collections.abc import Iterator
from functools import lru_cache

from seoaudit.extract.tree import Region, Tree, inside
from seoaudit.model import Position

_LANDMARKS = {"nav": Position.NAVIGATION, "header": Position.HEADER, "footer": Position.FOOTER, "aside": Position.ASIDE}
_ROLES = {
    "navigation": Position.NAVIGATION,
    "menubar": Position.NAVIGATION,
    "banner": Position.HEADER,
    "contentinfo": Position.FOOTER,
    "complementary": Position.ASIDE,
}
_CONTAINERS = ("div", "section", "ul", "ol", "form", "p")
# Whole words of a class or id. The first that fits wins, so footer-menu is a footer.
_NAMES = {
    Position.FOOTER: "footer colophon",
    Position.NAVIGATION: "nav navbar navigation navheader navfooter menu megamenu submenu breadcrumb breadcrumbs "
    "pagination pager toc",
    Position.ASIDE: "sidebar aside",
    Position.HEADER: "header masthead topbar",
    None: "cookie cookies consent gdpr modal popup newsletter subscribe share sharing social related recommended "
    "ad ads advert advertisement promo author bio byline meta tags cta signature dropdown "
    "filter filters skip login",
}
_WORDS = {position: frozenset(words.split()) for position, words in _NAMES.items()}
_ALL_WORDS = frozenset[str]().union(*_WORDS.values())
# Classes that tell a state or a subject, utility classes, and the parts of a component.
_SAYS_NO_PLACE = re.compile(
    r"(?:^|[-_])(?:has|with|without|no|is)[-_]|^(?:tag|category)-|[:\[]"
    r"|(?:card|panel|entry|post|article|section|table|accordion)[-_]+(?:header|footer)"
)
_WORD = re.compile("[a-z]+")


def find_regions(tree: Tree) -> list[Region]:
    """A header or footer within an article belongs to the article, and is no region."""
    regions: list[Region] = [(node, position) for tag, position in _LANDMARKS.items() for node in tree.all(tag)]
    regions += [(node, _ROLES[role]) for node in tree.root.css("[role]") if (role := node.attrs.sget("role")) in _ROLES]
    regions += _named_regions(tree)
    return [
        (node, position)
        for node, position in regions
        if position not in (Position.HEADER, Position.FOOTER) or not inside(node, "article", "main", "section")
    ]


def _named_regions(tree: Tree) -> Iterator[Region]:
    for tag in _CONTAINERS:
        for node in tree.all(tag):
            attributes = node.attributes
            names = attributes.get("class") or ""
            # The id of a section, or a long one, is made from a heading: "cookie-objects".
            if (name := attributes.get("id")) and tag != "section" and len(_WORD.findall(name.lower())) < 3:
                names = f"{names} {name}"
            for position in _named(names):
                # A wrapper is often named for its layout, as in content-sidebar-wrap.
                if node.css_first("main,[role=main]" if position == Position.HEADER else "main,[role=main],h1") is None:
                    yield node, position


@lru_cache(maxsize=8192)
def _named(names: str) -> list[Position | None]:
    """The one kind of region that these names tell, if any."""
    names = names.lower()
    if _ALL_WORDS.isdisjoint(_WORD.findall(names)):
        return []
    words = {word for name in names.split() if not _SAYS_NO_PLACE.search(name) for word in _WORD.findall(name)}
    return [position for position, known in _WORDS.items() if not known.isdisjoint(words)][:1]
