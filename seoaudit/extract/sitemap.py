"""Sitemaps, indexes and feeds, told apart by their content and read as leniently as can be."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator

from lxml import etree

from seoaudit.model import Entry, Kind, Link, Sitemap
from seoaudit.scope import Scope
from seoaudit.urls import web_url

MAX_BYTES = 100_000_000
_FORMATS = {"urlset": "urlset", "sitemapindex": "sitemapindex", "rss": "rss", "RDF": "rss", "feed": "atom"}
_ENTRIES = {"urlset": "url", "sitemapindex": "sitemap", "rss": "item", "atom": "entry"}
_HTML = re.compile(rb"<(?:!doctype html|html|head|body)\b", re.I)
_ROOT = re.compile(rb"<(?:[\w.-]+:)?(urlset|sitemapindex|rss|RDF|feed)[\s/>]")
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.S)


def read_sitemap(body: bytes) -> Sitemap:
    body, damage = _gunzip(body) if body.startswith(b"\x1f\x8b") else (body, None)
    sitemap = Sitemap("unknown", size=len(body), syntax_error=damage, too_large=len(body) > MAX_BYTES)
    if body.startswith((b"\xff\xfe", b"\xfe\xff")):
        body = re.sub(r"^<\?xml[^>]*>", "", body.decode("utf-16", "replace")).encode()
        sitemap.syntax_error = "not UTF-8"
    body = body.removeprefix(b"\xef\xbb\xbf")
    start = body[:100_000]
    root, html = _ROOT.search(start), _HTML.search(start)
    if sitemap.too_large:
        return sitemap
    if not body.strip():
        sitemap.format = "unknown" if damage else "empty"
    elif root and not (html and html.start() < root.start()):
        sitemap.format = _FORMATS[root[1].decode()]
        _read_xml(sitemap, body, root.start())
    elif html:
        sitemap.format = "html"
    elif not start.lstrip().startswith(b"<"):
        lines = [line.strip() for line in body.decode(errors="replace").splitlines()]
        sitemap.entries = [Entry(line) for line in lines if line.lower().startswith(("http://", "https://"))]
        sitemap.format = "text" if sitemap.entries else "unknown"
    return sitemap


def _gunzip(body: bytes) -> tuple[bytes, str | None]:
    """What can be unpacked, up to one byte past the limit, and the damage if there is any."""
    unpacked = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(body)) as file:
            while chunk := file.read1(min(2**16, MAX_BYTES + 1 - unpacked.tell())):
                unpacked.write(chunk)
    except (OSError, EOFError, zlib.error) as error:
        kept = unpacked.getvalue()
        # Half a line of a text sitemap would name another URL.
        cut = isinstance(error, EOFError) and b"<" not in kept
        return kept.rpartition(b"\n")[0] if cut else kept, f"broken gzip: {error}"
    return unpacked.getvalue(), None


def _read_xml(sitemap: Sitemap, body: bytes, root_at: int) -> None:
    try:
        sitemap.entries = list(_entries(sitemap, body, recover=False))
    except etree.XMLSyntaxError as error:
        sitemap.syntax_error = sitemap.syntax_error or error.msg
        # Servers print blank lines and warnings before the document.
        declaration = body.find(b"<?xml ", 0, root_at)
        body = body[declaration if declaration >= 0 else root_at :]
        # libxml2 would drop a bare ampersand with the parameter after it, and so name another URL.
        mended = _BARE_AMPERSAND.sub(lambda match: match[1] or b"&amp;", body)
        # An entry that the file breaks off in would name half a URL.
        mended = mended[: mended.rfind(b">") + 1]
        sitemap.entries = []
        try:
            sitemap.entries.extend(_entries(sitemap, mended, recover=True))
        except etree.XMLSyntaxError:
            return


def _entries(sitemap: Sitemap, body: bytes, *, recover: bool) -> Iterator[Entry]:
    tag = "{*}" + _ENTRIES[sitemap.format]
    events = etree.iterparse(
        io.BytesIO(body), tag=tag, recover=recover, remove_comments=True, resolve_entities=False, no_network=True
    )
    for _, element in events:
        if entry := _entry(element, sitemap.format):
            yield entry
        element.clear()
        while element.getprevious() is not None and (parent := element.getparent()) is not None:
            del parent[0]
    root = getattr(events, "root", None)
    sitemap.namespace = root.tag[1:].partition("}")[0] if root is not None and root.tag.startswith("{") else None


def _entry(element: etree._Element, form: str) -> Entry | None:
    entry = Entry((element.text or "").strip() if form == "sitemapindex" else "")
    permalink = ""
    for child in element.iterchildren("{*}*"):
        name, text = child.tag.rpartition("}")[2], (child.text or "").strip()
        if name == "link" and (code := child.get("hreflang")) and form == "urlset":
            entry.alternates += ((code.strip(), child.get("href", "").strip()),)
        elif name == "loc" or (name == "link" and form != "urlset" and child.get("rel", "alternate") == "alternate"):
            entry.loc = entry.loc or text or child.get("href", "").strip()
        elif name == "guid" and child.get("isPermaLink") != "false" and text.startswith("http"):
            permalink = text
        elif name == "lastmod":
            entry.lastmod = text
        elif name == "image":
            entry.images += 1
        elif name == "news":
            entry.news_date = (child.findtext("{*}publication_date") or "").strip()
    entry.loc = entry.loc or permalink
    return entry if entry.loc else None


def sitemap_links(sitemap: Sitemap, url: str, scope: Scope) -> list[Link]:
    def link(kind: Kind, href: str, code: str = "", owner: str | None = None) -> Link:
        # Feeds may use relative links; in a sitemap they are a fault, yet their meaning is plain.
        target = web_url(href, url) if href.startswith("/") or sitemap.format == "atom" else web_url(href)
        if target is None:
            return Link(kind, href, None)
        target, internal, marks = scope.locate(scope.staged(target), url)
        return Link(kind, href, target, internal, code.lower(), "sitemap" if owner else "", marks, owner=owner)

    kind = Kind.SITEMAP_CHILD if sitemap.format == "sitemapindex" else Kind.SITEMAP_ENTRY
    links = []
    for entry in sitemap.entries:
        links.append(listed := link(kind, entry.loc))
        if listed.url:
            links += [link(Kind.SITEMAP_HREFLANG, href, code, listed.url) for code, href in entry.alternates]
    return links
