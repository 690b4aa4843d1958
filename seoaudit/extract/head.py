"""Titles, meta tags and link tags, wherever in the document they ended up."""

import re

from selectolax.lexbor import LexborNode

from seoaudit.extract.directives import read_directives
from seoaudit.extract.tree import Tree, inside
from seoaudit.model import Alternate, Canonical, Kind, Mark, Tag
from seoaudit.text import squeeze

_BOT = re.compile(r"robots|googlebot(?:-\w+)?|bingbot|msnbot|slurp|yandex|baiduspider|duckduckbot|applebot")
# The outer repeat is not possessive: with a group inside, that raises SystemError in Python's re.
_METADATA = re.compile(
    r"""(?:[ \t\n\r\f]++|<!--.*?(?:-->|\Z)|<[!?][^>]*+>
    |<(script|style|title|noscript|noframes|template)(?=[\s/>]).*?</\1\s*>
    |<(?:html|head|meta|link|base|basefont|bgsound)(?=[\s/>])(?:=\s*"[^"]*+"|=\s*'[^']*+'|[^>])*+>
    |</(?!head|body|html|br)[^>]*+>)*""",
    re.I | re.S | re.X,
)
_NEXT_TAG = re.compile(r"<(/?[a-z][^\s/>]*)", re.I)
_START_TAG = re.compile(r"""<!--.*?(?:-->|\Z)|<([a-z][^\s/>]*+)(?:"[^"]*+"|'[^']*+'|[^>])*+""", re.I | re.S)
_HEAD_END = re.compile(r"(</head\s*>)|<body[\s>]", re.I)
_DOCTYPE = re.compile(r"(?:\s|<!--.*?-->|<\?[^>]*>)*+<!doctype", re.I | re.S)
_MISSPELT_ALTERNATE = {"alternative", "alternates", "alt", "hreflang"}
_RELATIONS = {"next": Kind.NEXT, "prev": Kind.PREV, "previous": Kind.PREV, "amphtml": Kind.AMP}
_PRELOADS = {"font": Kind.FONT, "script": Kind.SCRIPT, "style": Kind.STYLESHEET, "image": Kind.IMAGE}


def read_head(tree: Tree) -> None:
    document = tree.document
    attributes = tree.root.attributes
    document.lang = (attributes["lang"] or "").strip() if "lang" in attributes else attributes.get("xml:lang")
    document.amp = "amp" in attributes or "⚡" in attributes
    document.doctype = bool(_DOCTYPE.match(tree.source))
    document.head_breaker = _head_breaker(tree.source)
    document.titles = [
        Tag(squeeze(node.text()), _in_head(node)) for node in tree.all("title") if not inside(node, "svg", "math")
    ]
    for node in filter(_in_head, tree.all("noscript")):
        tags = {tag.lower() for tag in _START_TAG.findall(node.text()) if tag}
        document.head_noscript += sorted(tags - {"link", "style", "meta"})
    for node in tree.all("meta"):
        _read_meta(tree, node)
    for node in tree.all("link"):
        _read_link(tree, node)
    if image := document.social.get("og:image"):
        tree.refer(Kind.SOCIAL_IMAGE, image)


def _in_head(node: LexborNode) -> bool:
    return node.parent is not None and node.parent.tag == "head"


def _head_breaker(source: str) -> str | None:
    """The tree cannot tell a head that was cut short from one whose end tag was left out, but the source can."""
    end = metadata.end() if (metadata := _METADATA.match(source)) else 0
    tag = _NEXT_TAG.match(source, end)
    name = tag[1].lower() if tag else "text"
    if name in ("/head", "body", "frameset"):
        return None
    # An end tag after the body began belongs to some embedded document.
    return name if (close := _HEAD_END.search(source, end)) and close[1] else None


def _read_meta(tree: Tree, node: LexborNode) -> None:
    document, attributes = tree.document, node.attributes
    name = (attributes.get("name") or "").strip().lower()
    content = squeeze(attributes.get("content") or "")
    for key in (name, (attributes.get("property") or "").strip().lower()):
        if key.startswith(("og:", "twitter:")):
            document.social.setdefault(key, content)
    if name == "description":
        document.descriptions.append(Tag(content, _in_head(node)))
    elif name == "keywords":
        document.keywords = document.keywords or content
    elif name == "viewport":
        document.viewports.append(content)
    elif _BOT.fullmatch(name):
        document.directives += read_directives(content, name, in_head=_in_head(node))
        shown = content if name == "robots" else f"{name}: {content}"
        document.meta_robots = f"{document.meta_robots}; {shown}" if document.meta_robots else shown
    elif (key := name or (attributes.get("http-equiv") or "").strip().lower()) == "refresh" and not name:
        document.refresh = document.refresh or content
    elif key and key not in document.social:
        document.meta.setdefault(key, content)


def _read_link(tree: Tree, node: LexborNode) -> None:
    document, attributes = tree.document, node.attributes
    relations = (attributes.get("rel") or "").lower().split()
    href = (attributes.get("href") or "").strip()
    if "canonical" in relations:
        voided_by = next((name for name in ("hreflang", "lang", "media", "type") if name in attributes), "")
        document.canonicals.append(Canonical(href, _annotated(tree, href), _in_head(node), voided_by=voided_by))
    elif "hreflang" in attributes and _is_translation(relations, attributes.get("type")):
        misuse = "no rel=alternate" if "alternate" not in relations else "media" if "media" in attributes else ""
        code = (attributes["hreflang"] or "").strip()
        document.alternates.append(Alternate(code, href, _annotated(tree, href), _in_head(node), misuse=misuse))
    elif "stylesheet" in relations:
        deferred = "alternate" in relations or "disabled" in attributes or attributes.get("media") == "print"
        tree.refer(Kind.STYLESHEET, href, marks=Mark.BLOCKING if _in_head(node) and not deferred else 0)
    elif "icon" in relations or "apple-touch-icon" in relations:
        tree.refer(Kind.ICON, href, attributes.get("sizes") or "")
    elif "modulepreload" in relations:
        tree.refer(Kind.SCRIPT, href)
    elif "preload" in relations and (kind := _PRELOADS.get((attributes.get("as") or "").lower())):
        tree.refer(kind, href)
    elif "alternate" in relations and re.search("width|handheld", attributes.get("media") or ""):
        tree.refer(Kind.MOBILE, href)
    elif kind := next((_RELATIONS[relation] for relation in relations if relation in _RELATIONS), None):
        tree.refer(kind, href)


def _is_translation(relations: list[str], media_type: str | None) -> bool:
    """Feeds, licences and the like may also state their language."""
    return media_type in (None, "text/html") and set(relations) <= {"alternate"} | _MISSPELT_ALTERNATE


def _annotated(tree: Tree, href: str) -> str | None:
    url = tree.locate(href)[0] if href else None
    return tree.scope.staged(url) if url else None
