"""One parse of an HTML document, indexed for the readers that share it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import quote

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from seoaudit import urls
from seoaudit.model import Document, Kind, Link, Mark, Position
from seoaudit.scope import Scope

Region = tuple[LexborNode, Position | None]  # None for clutter, such as a cookie notice, which has no position

_PATHLESS = re.compile(r"[\0- ]*(?:https?:[\0- ]*)?(?:\?|$)", re.I)
_UNSEEN = ("script", "style", "noscript", "template", "iframe", "noembed", "noframes", "title", "desc")
_BLOCKS = (
    *("address", "article", "aside", "blockquote", "button", "caption", "details", "div", "dl", "fieldset"),
    *("figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "label", "main"),
    *("nav", "ol", "p", "pre", "section", "select", "summary", "table", "ul"),
)
# What comes before these is a sibling of their own sort or the start of a block, so one break is enough.
_ITEMS = ("br", "dd", "dt", "hr", "li", "option", "td", "th")


class Parsed:
    def __init__(self, source: str, encoding: str = "utf-8") -> None:
        self.source = source
        self.encoding = encoding
        # Search engines run scripts, so to them a noscript holds only text.
        self.html = LexborHTMLParser(source, scripting=True)


def parse(body: bytes, content_type: str | None, url: str) -> Parsed:
    # w3lib's search for a charset panics on input that ends in "<meta".
    encoding, source = html_to_unicode(content_type, body + b" " if body[-5:].lower() == b"<meta" else body, url=url)
    return Parsed(source, encoding)


class Tree:
    def __init__(self, parsed: Parsed, url: str, scope: Scope, *, keep: bool = False) -> None:
        """With `keep`, `html` stays as it was parsed, and the readers change a copy."""
        self.source, self.encoding, self.html = parsed.source, parsed.encoding, parsed.html
        self.url = url
        self.scope = scope
        self.working = self.html.clone() if keep else self.html
        self.document = Document()
        self.anchors: dict[int, Link] = {}  # by the node's mem_id
        self.regions: list[Region] = []
        self._located: dict[str, tuple[str | None, bool, int]] = {}
        self._elements: dict[str | None, list[LexborNode]] = defaultdict(list)
        assert self.working.root is not None
        self.root = self.working.root
        self.body = self.working.body or self.root
        by_number = defaultdict(list)  # a tag's number costs less to get than its name
        for node in self.root.traverse():
            by_number[node.tag_id].append(node)
        for nodes in by_number.values():
            self._elements[nodes[0].tag] += nodes
        self.document.bases = [node.attrs.sget("href") for node in self.all("base") if "href" in node.attrs]
        self.base = (urls.web_url(self.document.bases[0], url) if self.document.bases else None) or url
        self._root = urls.origin(self.base) + "/"
        self._folder = self.base.partition("?")[0].rpartition("/")[0] + "/"

    def all(self, tag: str) -> list[LexborNode]:
        return self._elements.get(tag, [])

    def links_in(self, nodes: Iterable[LexborNode]) -> list[Link]:
        return [link for node in nodes for anchor in node.css("a,area") if (link := self.anchors.get(anchor.mem_id))]

    def counts(self) -> dict[str, int]:
        return {tag: len(nodes) for tag, nodes in self._elements.items() if tag and not tag.startswith("-")}

    def locate(self, href: str) -> tuple[str | None, bool, int]:
        """The URL to queue for an href, whether it is internal, and its marks."""
        address, fragment, _ = href.partition("#")
        if (found := self._located.get(address)) is None:
            found = self._located[address] = self._locate(address)
        return (found[0], found[1], found[2] | Mark.FRAGMENT) if fragment else found

    def _locate(self, address: str) -> tuple[str | None, bool, int]:
        if self.encoding != "utf-8" and "?" in address and not address.isascii():
            path, _, query = address.partition("?")
            safe = bytes(range(33, 127))
            address = f"{path}?{quote(query, safe, self.encoding, 'xmlcharrefreplace')}"
        # A path resolves alike from every page of a folder, or even of a host, which lets them share the cache.
        if address.startswith(("/", "https://", "http://")):
            return self.scope.locate(address, self._root)
        return self.scope.locate(address, self.base if _PATHLESS.match(address) else self._folder)

    def refer(self, kind: Kind, href: str, text: str = "", marks: int = 0) -> Link | None:
        """Record a reference other than an anchor. Data URLs are not stored."""
        href = href.strip()
        if not href or href[:5].lower() in ("data:", "blob:"):
            return None
        url, internal, found = self.locate(href)
        link = Link(kind, href, url, internal, text, "", marks | found)
        self.document.links.append(link)
        return link

    def keep_visible(self) -> None:
        """Drop what a reader never sees, and put breaks between blocks, so that `text()` gives real words."""
        for node in self.all("title"):  # often all that names an icon
            if (icon := node.parent) is not None and icon.tag == "svg":
                icon.attrs["aria-label"] = node.text()
        for tag in _UNSEEN:
            for node in self.all(tag):
                node.decompose(recursive=False)
        for tag in _BLOCKS:
            for node in self.all(tag):
                node.insert_before("\n")
                node.insert_after("\n")
        for tag in _ITEMS:
            for node in self.all(tag):
                node.insert_after("\n")


def inside(node: LexborNode, *tags: str) -> bool:
    parent = node.parent
    while parent is not None and parent.tag not in tags:
        parent = parent.parent
    return parent is not None
