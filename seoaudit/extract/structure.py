"""Facts about the markup itself: its depth, its skeleton, and elements that misbehave."""

import re
from functools import cache

from selectolax.lexbor import LexborNode

from seoaudit.extract.tree import Tree
from seoaudit.text import digest, squeeze

SHALLOW = 20  # a document no deeper than this is not measured
_MAX_DEPTH = 256
_NAVIGATES = re.compile(r"""(?:location(?:\.href)?\s*=|location\.(?:assign|replace)\(|window\.open\()\s*['"]([^'"]+)""")
_NO_LINKS = ("span", "div", "button", "li", "tr", "td", "p", "img")
_PLUGIN = re.compile(r"shockwave|x-java|silverlight|\.(?:swf|class|jar|xap)(?:$|[?#])|clsid:", re.I)
_NOT_LAYOUT = ("script", "style", "noscript", "link", "template", "iframe", "svg")


def read_structure(tree: Tree) -> None:
    """Call before the tree loses its scripts."""
    document = tree.document
    for node in tree.root.css(":is([id],[onclick],[data-nosnippet],:not(a)[href])"):
        attributes = node.attributes
        if "id" in attributes:
            document.ids.append(attributes["id"] or "")
        if "data-nosnippet" in attributes:
            document.nosnippet_tags.append(node.tag or "")
        if (target := _NAVIGATES.search(attributes.get("onclick") or "")) and not _is_real(attributes.get("href")):
            _note_pseudo_link(tree, f"onclick on <{node.tag}>", target[1])
        if node.tag in _NO_LINKS and _is_real(attributes.get("href")):
            _note_pseudo_link(tree, f"href on <{node.tag}>", attributes["href"] or "")
    document.plugins = [
        f"<{tag}> {sign}".strip()
        for tag in ("applet", "embed", "object")
        for node in tree.all(tag)
        if (
            sign := next((v for n in ("src", "data", "type", "classid") if _PLUGIN.search(v := node.attrs.sget(n))), "")
        )
        or tag == "applet"
    ]
    document.bare_pictures = sum(node.css_first("img") is None for node in tree.all("picture"))
    document.meta_charsets = [charset.strip() for node in tree.all("meta") if (charset := _charset(node))]
    document.skeleton = digest(" ".join(_outline(tree.body, 2)))
    document.depth = _depth(tree)


def _is_real(href: str | None) -> bool:
    return bool(href) and not str(href).lstrip().lower().startswith(("#", "javascript:"))


def _note_pseudo_link(tree: Tree, how: str, href: str) -> None:
    url, internal, _ = tree.locate(href)
    if url and internal:
        tree.document.pseudo_links.setdefault(url, how)


def _charset(node: LexborNode) -> str | None:
    attributes = node.attributes
    if (attributes.get("http-equiv") or "").lower() == "content-type":
        declared = re.search(r"""charset\s*=\s*['"]?([^'";\s]+)""", attributes.get("content") or "", re.I)
        return declared[1] if declared else None
    return attributes.get("charset")


def _outline(node: LexborNode, levels: int) -> list[str]:
    """The kinds of block at the top of the body. Blocks without a class are content, which differs on each page."""
    kinds = set()
    for child in node.iter():
        name = re.sub(r"\d+", "", squeeze(child.attrs.sget("class")).partition(" ")[0]) if child.is_element_node else ""
        if child.tag not in _NOT_LAYOUT and (
            name or child.tag in ("main", "article", "nav", "header", "footer", "aside")
        ):
            kinds.add(f"{child.tag}.{name}({' '.join(_outline(child, levels - 1)) if levels > 1 else ''})")
    return sorted(kinds)


@cache
def _chain(levels: int) -> str:
    return ">".join("*" * levels)


def _depth(tree: Tree) -> int | None:
    """The selector engine finds the deep elements, so that only those are walked."""
    deep = tree.root.css(_chain(SHALLOW + 1))
    depths: dict[int, int] = {}
    for node in deep:  # in document order, so a parent comes before its children
        assert node.parent is not None
        depths[node.mem_id] = min(depths.get(node.parent.mem_id, SHALLOW) + 1, _MAX_DEPTH)
    return max(depths.values(), default=None)
