"""An HTTP answer's facts."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import quote

from msgspec.structs import replace
from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom

from seoaudit.extract.directives import read_directives, read_refresh
from seoaudit.extract.html import read_html
from seoaudit.extract.tree import Tree, parse
from seoaudit.extract.unchanged import body_hash
from seoaudit.model import ANCHOR, Alternate, Canonical, Kind, Link, Mark, Page, Reason, Redirect
from seoaudit.scope import Scope
from seoaudit.urls import web_url

HTML_TYPES = ("text/html", "application/xhtml+xml")
_PERMANENT = {301: True, 308: True, 302: False, 303: False, 307: False}
_DOCUMENTS = (
    ".pdf",
    ".PDF",
    ".doc",
    ".docx",
    ".xls",
    ".xlsx",
    ".ppt",
    ".pptx",
    ".odt",
    ".ods",
    ".odp",
    ".rtf",
    ".epub",
)
_MAGIC = {
    b"%PDF-": "application/pdf",
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF8": "image/gif",
    b"PK\x03\x04": "application/zip",
    b"\x1f\x8b": "application/gzip",
}
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+<(?:!doctype html|html|head|body|title)\b",
    re.I | re.S,
)
_LINK = re.compile(r'<([^<>]*+)>((?:\s*;\s*[\w*-]+(?:\s*=\s*(?:"[^"]*"|[^;,]*))?)*)')
_PARAMETER = re.compile(r'(?<![\w*-])([\w*-]++)\s*=\s*(?:"([^"]*)"|([^;,\s]*))')
_COOKIE_VALUE = re.compile(r"^([^=;]*=)?[^;]*")
_CHALLENGE = re.compile(
    rb"<title>\s*(?:Just a moment\.\.\.|Attention Required! \| Cloudflare|Pardon Our Interruption|DDoS-Guard"
    rb"|Vercel Security Checkpoint|Sucuri WebSite Firewall[^<]*+|Access to this page has been denied\.?)\s*</title>"
    rb"|window\._cf_chl_opt|captcha-delivery\.com/captcha|Incapsula incident ID|/\.well-known/sgcaptcha/",
    re.I,
)
_CAPTCHA = re.compile(rb"captcha|verify (?:that )?you are (?:a )?human|checking your browser", re.I)


def read_answer(url: str, status: int, headers: Mapping[str, list[str]], body: bytes, scope: Scope) -> Page:
    """What the status, the headers and the first bytes say."""
    page = Page(url, status=status, headers=dict(headers), size=len(body))
    if "set-cookie" in headers:  # the values are often logins
        page.headers["set-cookie"] = [_COOKIE_VALUE.sub(r"\1", cookie) for cookie in headers["set-cookie"]]
    page.content_type = headers.get("content-type", [""])[-1].partition(";")[0].strip().lower()[:100] or None
    page.sniffed = "text/html" if _HTML_START.match(body[:4096]) else None
    page.sniffed = page.sniffed or next((name for magic, name in _MAGIC.items() if body.startswith(magic)), None)
    page.header_directives = [
        d for line in headers.get("x-robots-tag", []) for d in read_directives(line, in_header=True)
    ]
    for href, parameters in _header_links(headers.get("link", [])):
        target = scope.locate(href, url)[0] if href else None
        target = target and scope.staged(target)
        relations = parameters.get("rel", "").lower().split()
        if "canonical" in relations:
            page.header_canonicals.append(Canonical(href, target, in_header=True))
        elif "alternate" in relations and "hreflang" in parameters:
            page.header_alternates.append(Alternate(parameters["hreflang"], href, target, in_header=True))
    if 200 <= status < 300 and "refresh" in headers:
        page.redirect = _refresh("header", headers["refresh"][0], url, url, scope)
    if is_challenge(status, headers, body):
        page.reason = Reason.CHALLENGE
    return page


def is_challenge(status: int, headers: Mapping[str, list[str]], body: bytes) -> bool:
    """Whether a firewall answered in the site's place."""
    if headers.get("cf-mitigated") == ["challenge"] or "x-amzn-waf-action" in headers:
        return True
    if status in (403, 429, 503):
        return bool(_CHALLENGE.search(body) or (len(body) < 10_000 and _CAPTCHA.search(body)))
    # An article about firewalls may quote the same words, but it has links.
    return status in (200, 202) and len(body) < 50_000 and b"<a " not in body and bool(_CHALLENGE.search(body))


def is_html(page: Page) -> bool:
    if page.content_type in HTML_TYPES:
        return page.sniffed in (None, "text/html")
    return page.content_type is None and page.sniffed == "text/html"


def read_body(page: Page, body: bytes, scope: Scope, *, keep: bool = False) -> Tree:
    """Parse an HTML answer into `page.raw`."""
    parsed = parse(body, page.header("content-type"), page.url)
    page.encoding, page.body_hash = parsed.encoding, body_hash(body)
    early = read_bom(body)[0] or html_body_declared_encoding(body[:1024] + b" ")
    page.encoding_declared = bool(early or http_content_type_encoding(page.header("content-type")))
    page.undecodable_bytes = "\ufffd" in parsed.source and b"\xef\xbf\xbd" not in body
    tree = Tree(parsed, page.url, scope, keep=keep)
    page.raw = tree.document
    if not read_html(tree):
        page.reason = page.reason or Reason.TOO_MANY_LINKS
    if page.raw.refresh and not page.redirect:
        page.redirect = _refresh("meta", page.raw.refresh, page.url, tree.base, scope)
    return tree


def http_redirect(status: int, location: bytes, url: str, scope: Scope) -> Redirect | None:
    if status not in _PERMANENT:
        return None
    # From bytes: a browser escapes a Location that is not UTF-8, rather than mending it.
    return redirect_by("http", quote(location, safe=bytes(range(32, 127))), _PERMANENT[status], url, url, scope)


def redirect_by(how: str, location: str, permanent: bool, url: str, base: str, scope: Scope) -> Redirect:
    target = scope.locate(location, base)[0] if location.strip() else None
    # A site that insists on a session parameter would otherwise seem to redirect to itself.
    return Redirect(how, location, web_url(location, base) if target == url else target, permanent)


def _refresh(how: str, text: str, url: str, base: str, scope: Scope) -> Redirect | None:
    if not (refresh := read_refresh(text)):
        return None
    redirect = redirect_by(how, refresh[1], refresh[0], url, base, scope)
    return redirect if redirect.url not in (None, url) else None


def _header_links(lines: list[str]) -> Iterator[tuple[str, dict[str, str]]]:
    for line in lines:
        for href, rest in _LINK.findall(line):
            yield href.strip(), {name.lower(): quoted or bare for name, quoted, bare in _PARAMETER.findall(rest)}


def _weight(link: Link) -> tuple[bool, bool]:
    """A resource has one row for each page: that of the reference which most surely loads it."""
    return not link.marks & (Mark.FALLBACK | Mark.LINKED), link.kind < Kind.ICON


def links_of(page: Page, scope: Scope) -> list[Link]:
    """Every reference of a page that gets a row: those of its document, and the annotations in force."""
    links: list[Link] = []
    resources: dict[str, Link] = {}
    for link in page.doc.links if page.document else ():
        if link.kind is ANCHOR:
            links.append(link)
            if link.url and link.url.endswith(_DOCUMENTS):
                resources.setdefault(link.url, replace(link, kind=Kind.DOCUMENT, marks=Mark.LINKED))
        elif not link.kind.is_resource or not link.url:
            links.append(link)
        elif link.url not in resources or _weight(link) > _weight(resources[link.url]):
            resources[link.url] = link
    for load in page.rendering.requests if page.rendering else ():
        if link_to := resources.get(load.url):
            resources[load.url] = replace(link_to, rel=load.state, text=str(load.status or ""))
    links += resources.values()
    if page.status == 200 and (canonical := page.canonical):
        links.append(Link(Kind.CANONICAL, canonical, canonical, scope.internal(canonical)))
    for alternate in page.alternates:
        if page.status == 200 and alternate.counts and alternate.url:
            method = "header" if alternate.in_header else "tag"
            internal = scope.internal(alternate.url)
            links.append(Link(Kind.HREFLANG, alternate.href, alternate.url, internal, alternate.code.lower(), method))
    return links
