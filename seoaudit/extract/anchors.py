"""The `<a>` links of a document, with their words and their place on the page."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from seoaudit import traps
from seoaudit.extract.regions import find_regions
from seoaudit.extract.tree import Tree
from seoaudit.model import ANCHOR, Link, Mark, Position
from seoaudit.text import squeeze

MAX_LINKS = 50_000
MAX_ANCHOR_TEXT = 1000
_NOFOLLOW = re.compile(r"\b(?:nofollow|ugc|sponsored)\b")


def read_anchors(tree: Tree) -> bool:
    """Returns whether all of them fitted under the limit."""
    links, anchors, locate = tree.document.links, tree.anchors, tree.locate
    nodes = tree.all("a") + tree.all("area")
    for fallback in tree.all("noscript"):
        if "<a" in (markup := fallback.text()):
            nodes += LexborHTMLParser(markup, is_fragment=True).css("a")
    for node in nodes:
        attributes = node.attributes
        if "name" in attributes:
            tree.document.names.append(attributes["name"] or "")
        if "href" not in attributes:
            continue
        if len(anchors) == MAX_LINKS:
            return False
        href = attributes["href"] or ""
        url, internal, marks = locate(href)
        text = " ".join(node.text().split())[:MAX_ANCHOR_TEXT]
        if not text:
            text, unnamed = _stand_in(node, attributes)
            marks |= unnamed
        rel = ""
        if "rel" in attributes:
            rel = squeeze(attributes["rel"] or "").lower()
            marks |= Mark.NOFOLLOW if _NOFOLLOW.search(rel) else 0
        if url is None:
            href = "data:" if href[:5].lower() == "data:" else href
        elif (5 < len(text) < 14 and traps.is_action_label(text, url)) or (
            ("data-method" in attributes or "data-turbo-method" in attributes) and _has_method(attributes)
        ):
            marks |= Mark.ACTION
        link = anchors[node.mem_id] = Link(ANCHOR, href, url, internal, text, rel, marks)
        links.append(link)
    return True


def _has_method(attributes: dict[str, str | None]) -> bool:
    """Rails and Turbo turn such a link into a POST or DELETE."""
    return (attributes.get("data-method") or attributes.get("data-turbo-method") or "get").lower() != "get"


def _stand_in(node: LexborNode, attributes: dict[str, str | None]) -> tuple[str, int]:
    """What names a link that has no text."""
    images = node.css("img")
    names = [image.attrs.get("alt") for image in images] + [attributes.get(n) for n in ("alt", "aria-label", "title")]
    names += [
        child.attrs.get("aria-label") or child.attrs.get("title") for child in node.css(":is([aria-label],[title])")
    ]
    text = next(filter(None, (squeeze(name) for name in names if name)), "")[:MAX_ANCHOR_TEXT]
    named = text or "aria-labelledby" in attributes
    return text, (Mark.IMAGE_ONLY if images else 0) | (0 if named else Mark.UNNAMED)


def place_anchors(tree: Tree) -> None:
    tree.regions = find_regions(tree)
    # Later ones win: a menu in the header is navigation, and one in the footer is footer.
    for position in (Position.HEADER, Position.ASIDE, Position.NAVIGATION, Position.FOOTER):
        for link in tree.links_in(node for node, kind in tree.regions if kind == position):
            link.position = position
