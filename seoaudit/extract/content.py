"""Finds the main block of a page."""

from seoaudit.extract.html import read_headings
from seoaudit.extract.tree import Tree
from seoaudit.model import Content, Mark
from seoaudit.text import count_words, squeeze

MIN_WORDS = 120


def find_content(tree: Tree, selector: str | None = None) -> None:
    chosen = tree.body.css_first(selector) if selector else None
    tree.document.selector_missed = bool(selector) and chosen is None
    if node := chosen or tree.body.css_first("main"):
        words = count_words(text := squeeze(node.text()))
        if chosen or words >= MIN_WORDS:
            how = ("selector", str(selector)) if chosen else ("known", "main")
            tree.document.content = Content(*how, text, words, read_headings(node))
            for anchor in node.css("a"):
                if link := tree.anchors.get(anchor.mem_id):
                    link.marks |= Mark.IN_CONTENT
