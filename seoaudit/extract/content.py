"""Finds the main block of a page."""

import re
from collections import defaultdict

from selectolax.lexbor import LexborNode

from seoaudit.extract.html import read_headings
from seoaudit.extract.prose import Prose, size
from seoaudit.extract.tree import Tree, inside
from seoaudit.model import Content, Mark, Position
from seoaudit.text import count_words, squeeze

MIN_WORDS = 120
# The body of an article in WordPress, Drupal, Shopify, Ghost, Blogger, MediaWiki and others.
_ARTICLES = (
    ".entry-content,.wp-block-post-content,.post-content,.node__content,.field--name-body,.article-template__content,"
    ".article-content,.article-body,[itemprop=articleBody],.gh-content,.post-body,.mw-parser-output,.markdown-body"
)
# What a template wraps around any page; the last two are Shopify's and Kentico's.
_FRAMES = "main,[role=main],#main-content,#content,#main,#MainContent,.zoneMainContent"
# Testing the tag first spares the many other elements of a long page.
_KNOWN = f":is(div,main,article,section):is({_ARTICLES},{_FRAMES})"
# Comments on a blog post can outweigh it. A forum's posts, which are content, have other names.
_COMMENTS = ":is(div,section,ol,ul):is(.comments-area,.comment-list,.commentlist,.comment-respond)"
_CONTROLS = ("form", "button", "select", "dialog", "label", "figcaption", "textarea", "svg")
_TEXT_BLOCKS = ("p", "ul", "ol", "dl", "pre", "-comment")
_PLAIN_ID = re.compile(r"[A-Za-z][\w-]*", re.A)
_MOST = 0.8  # of the prose, which a container must hold to stand for all of it
_MOSTLY_CONTENT = 0.7  # of the prose, from which no name makes a block boilerplate
_MIN_SIZE = 5 * MIN_WORDS
_LINK_HEAVY = 0.7  # of a block's text


def find_content(tree: Tree, selector: str | None = None) -> None:
    """Call after the other readers of text, since detection empties what surrounds the content."""
    chosen = _outermost(tree.root.css(selector)) if selector else []
    tree.document.selector_missed = bool(selector) and not chosen
    if selector and chosen:
        links, content = tree.links_in(chosen), _read("selector", selector, chosen)
    elif tree.document.word_count >= MIN_WORDS:
        _drop_boilerplate(tree)
        prose = Prose(tree.body)
        method, area = _detect(tree.body, prose)
        links = tree.links_in([area])
        _drop_link_lists(area, prose)
        content = _read(method, _path(area), [area])
        if content.word_count < MIN_WORDS:
            return
    else:
        return
    tree.document.content = content
    position = Position.CONTENT
    for link in links:
        link.marks |= Mark.IN_CONTENT
        link.position = position


def _read(method: str, selector: str, blocks: list[LexborNode]) -> Content:
    text = squeeze(" ".join(block.text() for block in blocks))
    return Content(method, selector, text, count_words(text), [x for block in blocks for x in read_headings(block)])


def _outermost(nodes: list[LexborNode]) -> list[LexborNode]:
    """Each once, and none that lies within another."""
    unique = {node.mem_id: node for node in nodes}
    kept = []
    for node in unique.values():
        parent = node.parent
        while parent is not None and parent.mem_id not in unique:
            parent = parent.parent
        if parent is None:
            kept.append(node)
    return kept


def _empty(node: LexborNode) -> None:
    """The element stays, so that paths still count its siblings. What it held lives on for the images reader."""
    for child in list(node.iter(include_text=True)):
        child.decompose(recursive=False)


def _drop_boilerplate(tree: Tree) -> None:
    for node in tree.body.css(_COMMENTS):
        _empty(node)
    large = len(tree.document.text) / 5
    nodes = [node for node, _ in tree.regions] + [node for tag in _CONTROLS for node in tree.all(tag)]
    nodes += [node for node in tree.all("div") if node.id == "comments" or node.attrs.get("role") == "dialog"]
    sizes = [size(node) for node in nodes]
    # Whatever its name, what holds most of the prose is content. Only a large node can, and most pages have none.
    prose = Prose(tree.body) if any(length > large for length in sizes) else None
    most = _MOSTLY_CONTENT * prose.score(tree.body) if prose else 0
    for node, length in zip(nodes, sizes, strict=True):
        if prose and length - prose.linked(node) > most:
            continue
        if length or not inside(node, "a"):  # an image keeps the link that it alone fills
            _empty(node)


def _detect(body: LexborNode, prose: Prose) -> tuple[str, LexborNode]:
    half = prose.score(body) / 2
    # Those that hold over half are nested, so the last is the innermost.
    for node in reversed(body.css(_KNOWN)):
        if prose.score(node) > half:
            return "known", _narrow(node, prose)
    return "scored", _narrow(body, prose)


def _narrow(area: LexborNode, prose: Prose) -> LexborNode:
    """The innermost container that holds most of the area's prose."""
    enough = max(_MOST * prose.score(area), _MIN_SIZE)
    while True:
        children = [child for child in area.iter() if child.tag not in _TEXT_BLOCKS]
        inner = next((child for child in children if prose.score(child) > enough), None)
        if inner is None or any(_belong_together(inner, child) for child in area.iter()):
            return area
        area = inner


def _belong_together(block: LexborNode, sibling: LexborNode) -> bool:
    """A block needs its title, and the other blocks of its kind."""
    name = block.attrs.get("class")
    if not sibling.is_element_node or sibling.mem_id == block.mem_id:
        return False
    return sibling.tag == "h1" or bool(name and sibling.attrs.get("class") == name and size(sibling))


def _drop_link_lists(area: LexborNode, prose: Prose) -> None:
    """Unless links are what the page is for, as in an index."""
    if prose.linked(area) < prose.score(area):
        heavy, least = [], defaultdict[int, int](int)
        # Children first: what they hold is often enough to show that a long parent need not be measured.
        for node in reversed(area.css("ul,ol,div,p,section")):
            if (linked := prose.linked(node)) > _LINK_HEAVY * least[node.mem_id]:
                least[node.mem_id] = prose.score(node) + linked
                if linked > _LINK_HEAVY * least[node.mem_id]:
                    heavy.append(node)
            if (parent := node.parent) is not None:
                least[parent.mem_id] += least[node.mem_id]
        for node in heavy:
            _empty(node)


def _path(node: LexborNode) -> str:
    """A selector that matches the node in the page as it was served."""
    steps: list[str] = []
    while (parent := node.parent) is not None and node.tag not in ("body", "html"):
        if _PLAIN_ID.fullmatch(node.id or ""):
            return " > ".join([f"#{node.id}", *steps])
        twins = [sibling.mem_id for sibling in parent.iter() if sibling.tag == node.tag]
        place = f":nth-of-type({twins.index(node.mem_id) + 1})" if len(twins) > 1 else ""
        steps.insert(0, re.sub(r"[^\w-]", r"\\\g<0>", node.tag or "") + place)
        node = parent
    return " > ".join([node.tag or "", *steps])
