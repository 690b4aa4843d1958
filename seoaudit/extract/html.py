"""An HTML document's facts."""

import re

from selectolax.lexbor import LexborNode

from seoaudit.extract.anchors import place_anchors, read_anchors
from seoaudit.extract.head import read_head
from seoaudit.extract.microdata import read_microdata
from seoaudit.extract.resources import read_resources
from seoaudit.extract.schema import schema_types
from seoaudit.extract.scripted import read_signs, running_scripts
from seoaudit.extract.structure import read_structure
from seoaudit.extract.tree import Tree
from seoaudit.model import Form, Heading, Kind, Link
from seoaudit.text import count_words, squeeze

_HEADINGS = "h1,h2,h3,h4,h5,h6"
_LARGE = 2**18  # characters; fewer cannot fill the lowest fetch limit
_KEY_MARKUP = {
    "canonical": r"""<link\s[^<>]*rel\s*=\s*["']?canonical""",
    "robots": r"""<meta\s[^<>]*name\s*=\s*["']?(?:robots|googlebot)""",
    "JSON-LD": r"<script\s[^<>]*application/ld\+json",
    "main text": r"<(?:main|h1)[\s>]",
}


def read_html(tree: Tree) -> bool:
    """Fill the tree's document. Returns whether all its links fitted under the limit."""
    document = tree.document
    document.counts = tree.counts()
    read_structure(tree)
    read_head(tree)
    read_resources(tree)
    for node in tree.all("frame"):  # a frameset has no other way to its pages
        url, internal, marks = tree.locate(href := node.attrs.sget("src"))
        document.links.append(Link(Kind.ANCHOR, href, url, internal, node.attrs.sget("name"), "frame", marks))
    document.forms = [
        Form(tree.locate(node.attrs.sget("action"))[0], node.css_first("input[type=password i]") is not None)
        for node in tree.all("form")
    ]
    scripts = running_scripts(tree)
    tree.keep_visible()
    whole = read_anchors(tree)
    place_anchors(tree)
    read_microdata(tree)
    document.schema_types = schema_types(document)
    document.headings = read_headings(tree.body)
    document.text = squeeze(tree.body.text())
    document.word_count = count_words(document.text)
    document.size = len(tree.html.raw_html)
    read_signs(tree, scripts)
    if len(tree.source) > _LARGE:
        document.offsets = _offsets(tree)
    return whole


def _offsets(tree: Tree) -> dict[str, int]:
    """The tree keeps no positions, so what it holds is looked up in the source."""
    document = tree.document
    held = document.canonicals, document.directives, document.json_ld, tree.all("main") or tree.all("h1")
    return {
        name: len(tree.source[: match.start()].encode(tree.encoding, "replace"))
        for (name, pattern), present in zip(_KEY_MARKUP.items(), held, strict=True)
        if present and (match := re.search(pattern, tree.source, re.I))
    }


def read_headings(root: LexborNode) -> list[Heading]:
    return [_heading(node) for node in root.css(_HEADINGS)]


def _heading(node: LexborNode) -> Heading:
    level = int((node.tag or "")[1])
    if text := squeeze(node.text()):
        return Heading(level, text)
    alt = squeeze(
        " ".join(x.attrs.sget("alt") or x.attrs.sget("aria-label") for x in node.css(":is(img,[aria-label])"))
    )
    return Heading(level, alt, from_alt=bool(alt))
