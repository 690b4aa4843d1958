"""Telling that a page is what it was, so that a delta crawl need not parse it."""

import re
from email.utils import parsedate_tz

from seoaudit.model import Page
from seoaudit.text import digest

# What these options do is part of a page's stored facts.
SHAPING = ("user_agent", "render", "strip_params", "content_selector", "staging_for", "scope")
_NONCE = re.compile(rb"""nonce(?:=(?:"[^"<>]*"|'[^'<>]*'|[\w+/=-]+)|-[\w+/=-]{8,}')""")  # the last in a policy
_TOKEN_NAME = re.compile(
    rb"(?i)[cx]srf|verificationtoken|_token\b|nonce|form_key|form_build_id|__viewstate|__eventvalidation"
)
_TOKEN_TAG = re.compile(rb"<(?:meta|input)\s[^<>]{0,100000}>")
_TOKEN_VALUE = re.compile(rb"""\b(?:content|value)=(?:"[^"]*"|'[^']*'|[^\s"'>]+)""")
_IN_SCRIPT = re.compile(rb"""((?:csrf|CSRF|nonce)[\w-]{0,20}["']?\s?[:=]\s?["'])[\w+/=.:-]{6,}""")


def body_hash(body: bytes) -> int:
    """Without the values that a server makes anew for each answer."""

    def blanked(tag: re.Match[bytes]) -> bytes:
        return _TOKEN_VALUE.sub(b"", tag[0]) if _TOKEN_NAME.search(_TOKEN_VALUE.sub(b"", tag[0])) else tag[0]

    if b"nonce" in body or b"csrf" in body or b"CSRF" in body:
        body = _IN_SCRIPT.sub(rb"\1", _NONCE.sub(b"", body))
    return digest(_TOKEN_TAG.sub(blanked, body))


def can_stand_in(before: Page) -> bool:
    """A rendered page may differ although its HTML does not, and one that redirected was not read in full."""
    return before.raw is not None and before.rendering is None and before.redirect is None


def conditions(before: Page) -> dict[str, str]:
    """The headers that let the server answer 304."""
    if before.header_directives or before.header_canonicals or before.header_alternates:
        return {}  # a 304 could not show that such a header is gone
    if etag := before.header("etag"):
        return {"If-None-Match": etag}
    modified, date = (parsedate_tz(before.header(name) or "") for name in ("last-modified", "date"))
    # A file may change twice in the second in which it was fetched.
    settled = modified and (not date or modified[:6] < date[:6])
    return {"If-Modified-Since": str(before.header("last-modified"))} if settled else {}


def carry(before: Page, page: Page) -> None:
    """Give a page that has fresh headers the body's facts from before."""
    for name in ("raw", "body_hash", "encoding", "encoding_declared", "undecodable_bytes", "sniffed"):
        setattr(page, name, getattr(before, name))
