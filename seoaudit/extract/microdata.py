"""Microdata, in the shape of JSON-LD, so that one set of rules reads both."""

from typing import Any

from selectolax.lexbor import LexborNode

from seoaudit.extract.tree import Tree
from seoaudit.text import squeeze

_MAX_NESTING = 20
_VALUES = {
    **dict.fromkeys(("a", "area", "link"), "href"),
    **dict.fromkeys(("audio", "embed", "img", "source", "track", "video"), "src"),
    **dict.fromkeys(("data", "meter"), "value"),
    "object": "data",
    "time": "datetime",
}


def read_microdata(tree: Tree) -> None:
    if "itemscope" in tree.source or "itemScope" in tree.source:
        tree.document.microdata = [_item(node, 0) for node in tree.root.css("[itemscope]:not([itemprop])")]


def _item(scope: LexborNode, nesting: int) -> dict[str, Any]:
    item: dict[str, Any] = {"@type": scope.attrs.sget("itemtype").split()}
    if name := scope.attrs.sget("itemid"):
        item["@id"] = name
    if "itemref" in scope.attrs:  # it has further properties elsewhere, so none can be called missing
        item["@itemref"] = scope.attrs.sget("itemref")
    pending = list(scope.iter())[::-1]
    while pending and nesting < _MAX_NESTING:
        if not (node := pending.pop()).is_element_node:
            continue
        attributes = node.attributes
        if names := [name for name in (attributes.get("itemprop") or "").split() if not name.startswith("@")]:
            stated = attributes.get("content") or attributes.get(_VALUES.get(node.tag or "", ""))
            if node.tag == "img":  # one that is loaded lazily has no src yet
                stated = stated or attributes.get("data-src")
            value = _item(node, nesting + 1) if "itemscope" in attributes else stated or squeeze(node.text())[:500]
            for name in names:
                item.setdefault(name, []).append(value)
        if "itemscope" not in attributes:
            pending += list(node.iter())[::-1]
    return item
