"""Measures how much of a container's text lies outside links."""

from selectolax.lexbor import LexborNode


def size(node: LexborNode) -> int:
    """Bytes other than white space: quicker than words, and fair to scripts without spaces."""
    return len(node.text().encode(errors="replace").translate(None, b" \n\t"))


class Prose:
    """The scores of the containers under a root, as it is now. Each link is measured once, however deep it lies."""

    def __init__(self, root: LexborNode) -> None:
        self._linked = linked = {root.mem_id: 0}
        self._sizes: dict[int, int] = {}
        holders: list[LexborNode] = []  # links and what holds them, parents before their children
        for anchor in root.css("a[href]"):
            chain = []
            node: LexborNode | None = anchor
            while node is not None and node.mem_id not in linked:
                linked[node.mem_id] = 0
                chain.append(node)
                node = node.parent
            holders += reversed(chain)
            linked[anchor.mem_id] = size(anchor)
        for holder in reversed(holders):
            if (parent := holder.parent) is not None:
                linked[parent.mem_id] += linked[holder.mem_id]

    def linked(self, node: LexborNode) -> int:
        return self._linked.get(node.mem_id, 0)

    def score(self, node: LexborNode) -> int:
        if node.mem_id not in self._sizes:
            self._sizes[node.mem_id] = size(node)
        return self._sizes[node.mem_id] - self.linked(node)
