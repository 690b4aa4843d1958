"""One record for each `<img>`, with every source that it offers."""

import re

from selectolax.lexbor import LexborNode

from seoaudit.extract.tree import Tree
from seoaudit.model import Image, Kind, Mark

# Lazy-loading scripts keep the real source here, and a placeholder in src.
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy")
_SOURCE_SETS = ("srcset", "data-srcset", "data-lazy-srcset")
# A candidate's URL may hold commas, but cannot end in one. https://html.spec.whatwg.org/#parse-a-srcset-attribute
_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,+|[^,]*)")
_MODERN = re.compile(r"webp|avif|jxl", re.I)
_STYLED_SIZE = re.compile(r"aspect-ratio\s*:|^(?=.*(?<![\w-])width\s*:)(?=.*(?<![\w-])height\s*:\s*\d)", re.I | re.S)
# Markup that a script has yet to fill in, or a widget such as Shopify's {width}.
_UNFILLED = re.compile(r"\{[{\w]|<%")


def read_images(tree: Tree) -> None:
    tree.document.images = [_image(tree, node) for node in tree.all("img")]


def _image(tree: Tree, node: LexborNode) -> Image:
    attributes = node.attributes
    lazy_source = next((source for name in _LAZY_SOURCES if (source := attributes.get(name))), None)
    picture = node.parent if node.parent is not None and node.parent.tag == "picture" else None
    offers = [attributes, *(source.attributes for source in (picture.css("source") if picture else []))]
    source = lazy_source or attributes.get("src") or ""
    others = [href for offer in offers for href in _candidates(offer)]
    modern = [href for offer in offers for href in _candidates(offer) if _MODERN.search(f"{offer.get('type')} {href}")]
    # A browser that is offered a modern format leaves the old one alone.
    shown = others[0] if others and (not source or source.startswith("data:")) else source
    loaded = modern[0] if modern and not _MODERN.search(shown) else shown
    links = [
        tree.refer(Kind.IMAGE, href, marks=0 if href == loaded else Mark.FALLBACK)
        for href in dict.fromkeys([source, *others])
        if not _UNFILLED.search(href)
    ]
    if not (attributes.get("alt") or "").strip():
        for link in filter(None, links):
            link.owner = _unnamed_link(tree, node)
    candidates = [link.url for link in links if link and link.url]
    return Image(
        url=candidates[0] if candidates else None,
        alt=attributes["alt"] or "" if "alt" in attributes else None,
        width=_pixels(attributes.get("width")),
        height=_pixels(attributes.get("height")),
        sized=bool(
            (attributes.get("width") and attributes.get("height")) or _STYLED_SIZE.search(attributes.get("style") or "")
        ),
        lazy=bool(lazy_source) or (attributes.get("loading") or "").lower() == "lazy",
        candidates=candidates[1:],
        modern_choice=bool(modern),
    )


def _candidates(attributes: dict[str, str | None]) -> list[str]:
    return [href for name in _SOURCE_SETS if (text := attributes.get(name)) for href in _CANDIDATE.findall(text)]


def _unnamed_link(tree: Tree, node: LexborNode) -> str | None:
    """Where the link around an image leads, if nothing names it."""
    parent = node.parent
    while parent is not None and parent.tag != "a":
        parent = parent.parent
    link = tree.anchors.get(parent.mem_id) if parent is not None else None
    return link.url if link and link.internal and link.marks & Mark.UNNAMED else None


def _pixels(value: str | None) -> int | None:
    match = re.fullmatch(r"\s*(\d{1,6})(?:\.\d*)?(?:px)?\s*", value or "", re.A)
    return int(match[1]) if match else None
