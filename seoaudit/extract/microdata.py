"""Microdata and RDFa Lite, in the shape of JSON-LD, so that one set of rules reads all three."""

from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from seoaudit.extract.schema import term
from seoaudit.extract.tree import Tree
from seoaudit.text import squeeze


class _Syntax(NamedTuple):
    """The attributes that begin an item, and give its type, its name, its properties and their values."""

    scope: str
    kind: str
    name: str
    property: str
    values: tuple[str, ...]
    elsewhere: tuple[str, ...]  # with one, it may have properties outside its element, so none can be called missing


_MICRODATA = _Syntax("itemscope", "itemtype", "itemid", "itemprop", ("content",), ("itemref",))
_RDFA = _Syntax("typeof", "typeof", "resource", "property", ("content", "resource", "href"), ("about", "resource"))
_RDFA_ITEMS = "[typeof]:not([property], [rel], [typeof] [rel] *)"  # `rel` is full RDFa's other way to nest
_MAX_NESTING = 20
_VALUES = {
    **dict.fromkeys(("a", "area", "link"), "href"),
    **dict.fromkeys(("audio", "embed", "img", "source", "track", "video"), "src"),
    **dict.fromkeys(("data", "meter"), "value"),
    "object": "data",
    "time": "datetime",
}


def read_microdata(tree: Tree) -> None:
    items, source = [], tree.source
    if "itemscope" in source or "itemScope" in source:
        items += [_item(node, _MICRODATA, 0) for node in tree.root.css("[itemscope]:not([itemprop])")]
    if "typeof=" in source:
        items += [_item(node, _RDFA, 0) for node in tree.root.css(_RDFA_ITEMS) if _of_schema_org(node)]
    tree.document.microdata = items


def _of_schema_org(item: LexborNode) -> bool:
    """Other vocabularies, such as FOAF on each of Drupal's images, mean nothing to a search engine."""
    node, kinds = item, item.attrs.sget("typeof").split()
    while "vocab" not in node.attrs and node.parent and node.parent.is_element_node:
        node = node.parent
    by_default = "schema.org" in node.attrs.sget("vocab")
    return any(term(kind) != kind or (by_default and ":" not in kind) for kind in kinds)


def _item(scope: LexborNode, syntax: _Syntax, nesting: int) -> dict[str, Any]:
    own = scope.attrs
    item: dict[str, Any] = {"@type": own.sget(syntax.kind).split()}
    if name := own.sget(syntax.name) or (syntax is _RDFA and own.sget("href")):
        item["@id"] = name
    if any(name in own for name in syntax.elsewhere) or (syntax is _RDFA and scope.css_first("[rel], [rev]")):
        item["@itemref"] = ""
    pending = list(scope.iter())[::-1]
    while pending and nesting < _MAX_NESTING:
        if not (node := pending.pop()).is_element_node:
            continue
        attributes = node.attributes
        nested = syntax.scope in attributes
        if names := [name for name in map(term, (attributes.get(syntax.property) or "").split()) if name[:1] != "@"]:
            value = _item(node, syntax, nesting + 1) if nested else _value(node, syntax)
            for name in names:
                item.setdefault(name, []).append(value)
        if not nested:
            pending += list(node.iter())[::-1]
    return item


def _value(node: LexborNode, syntax: _Syntax) -> str:
    attributes = node.attributes
    lazy = "data-src" if node.tag == "img" else ""  # one that is loaded lazily has no src yet
    stated = (attributes.get(name) for name in (*syntax.values, _VALUES.get(node.tag or "", ""), lazy))
    return next(filter(None, stated), None) or squeeze(node.text())[:500]
