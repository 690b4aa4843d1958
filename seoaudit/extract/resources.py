"""The scripts, fonts, media and embedded documents that a page loads."""

import re

from seoaudit.extract.tree import Tree, inside
from seoaudit.model import Kind, Mark

_CSS_URL = re.compile(r"""url\(\s*+(?:"([^"]*+)"|'([^']*+)'|([^'"()\s]*+))""", re.I)
_FONT = re.compile(r"\.(?:woff2?|ttf|otf|eot)(?:[?#]|$)", re.I)
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript", "application/x-javascript")


def read_resources(tree: Tree) -> None:
    for node in tree.all("script"):
        attributes = node.attributes
        kind = (attributes.get("type") or "").partition(";")[0].strip().lower()
        if kind == "application/ld+json":
            tree.document.json_ld.append(node.text().strip())
        elif kind in _SCRIPT_TYPES and (src := attributes.get("src")):
            waits = kind == "module" or {"async", "defer", "nomodule"} & attributes.keys() or not inside(node, "head")
            unused = Mark.FALLBACK if "nomodule" in attributes else 0
            tree.refer(Kind.SCRIPT, src, marks=unused if waits else Mark.BLOCKING)
    for node in tree.all("style"):
        for href in filter(_FONT.search, map("".join, _CSS_URL.findall(node.text()))):
            tree.refer(Kind.FONT, href, marks=Mark.FALLBACK)
    for node in tree.all("video") + tree.all("audio") + tree.all("source") + tree.all("track"):
        tree.refer(Kind.MEDIA, node.attrs.sget("src"))
        tree.refer(Kind.IMAGE, node.attrs.sget("poster"))
    for node in tree.all("embed") + tree.all("object"):
        tree.refer(Kind.DOCUMENT, node.attrs.sget("src") or node.attrs.sget("data"), node.attrs.sget("type"))
    for node in tree.all("iframe"):
        tree.refer(Kind.FRAME, node.attrs.sget("src"))
