"""A page's items, with their references resolved."""

from collections.abc import Iterator
from typing import Any

from seoaudit.extract.schema import Item, several, top_items
from seoaudit.model import Page
from seoaudit.rules.memo import per_page

# What these lead to is a subject of the page, and what others lead to is only mentioned.
_SUBJECTS = ("mainEntity", "breadcrumb", "video")
_NO_MENTION = (*_SUBJECTS, "mainEntityOfPage", "@graph")


class Graph:
    def __init__(self, top: list[Item]) -> None:
        self.top = top
        self.nodes: list[Item] = []
        self._named: dict[str, Item] = {}
        self._mentioned: set[str] = set()
        pending: list[tuple[str, Any]] = [("@graph", top)]
        while pending:
            key, value = pending.pop()
            if isinstance(value, list):
                pending += [(key, each) for each in reversed(value)]
            elif isinstance(value, dict):
                self._add(key, value)
                pending += [pair for pair in value.items() if pair[0] not in ("@context", "@graph")]

    def _add(self, key: str, node: Item) -> None:
        self.nodes.append(node)
        if name := _name(node):
            merged = self._named.setdefault(name, {})
            for field, value in node.items():
                merged.setdefault(field, []).extend(several(value))
            if key not in _NO_MENTION:
                self._mentioned.add(name)

    def whole(self, node: Item) -> Item:
        """All that the page says of a node, under its @id."""
        return self._named.get(_name(node), node)

    def values(self, item: Item, key: str) -> list[Any]:
        found = (x for value in several(item.get(key)) for x in several(value))
        return [self.whole(x) if isinstance(x, dict) else x for x in found if _says_something(x)]

    def children(self, item: Item, key: str) -> list[Item]:
        """The items that a property holds, other than those that are described on another page."""
        return [x for x in self.values(item, key) if isinstance(x, dict) and not _is_elsewhere(x)]

    def has(self, item: Item, path: str) -> bool:
        """Whether a dotted path has a value. Text or a reference in an item's place is taken on trust."""
        key, _, rest = path.partition(".")
        return _is_elsewhere(item) or any(
            not rest or not isinstance(x, dict) or self.has(x, rest) for x in self.values(item, key)
        )

    def subjects(self) -> Iterator[Item]:
        """The candidates for a rich result."""
        top = {id(x): x for x in (self.whole(item) for item in self.top if _name(item) not in self._mentioned)}
        held = {id(x): x for item in top.values() for key in _SUBJECTS for x in self.children(item, key)}
        return iter((top | held).values())


def _name(node: Item) -> str:
    return name if isinstance(name := node.get("@id"), str) else ""


def _says_something(value: Any) -> bool:
    return bool(value.strip()) if isinstance(value, str) else value not in (None, {}, [])


def _is_elsewhere(item: Item) -> bool:
    return "@itemref" in item or ("@id" in item and item.keys() <= {"@id", "@type"})


@per_page
def graph_of(page: Page) -> Graph:
    return Graph(top_items(page.doc))
