"""Robots rules and refreshes, which read alike in a meta tag and in a header."""

import re
from collections.abc import Iterator

from seoaudit.model import Directive
from seoaudit.text import squeeze

_VALUED = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_WORDS = (
    *("all", "index", "follow", "noindex", "nofollow", "none", "nosnippet", "indexifembedded", "notranslate"),
    *("noimageindex", "noarchive", "nocache", "nositelinkssearchbox", "noodp", "noydir"),
)
_NAME = "|".join(_VALUED + _WORDS)
_RULE = re.compile(
    # A date holds commas and colons, so it runs to the next rule.
    rf"(?P<date>unavailable_after)\s*:\s*(?P<when>.*?)\s*(?=,\s*(?:[\w-]+\s*:\s*)?(?:{_NAME})\b|$)"
    rf"|(?P<valued>{'|'.join(_VALUED)})\s*:\s*(?P<value>[^,;\s]*)"
    r"|(?P<agent>[\w*-]+)\s*:"
    r"|(?P<word>[^,;\s]+)",
    re.I | re.S,
)
_REFRESH = re.compile(r"\s*+(\d++|(?=\.))[\d.]*+(?:$|(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(.*))", re.I | re.S | re.A)


def read_directives(
    text: str, agent: str = "robots", *, in_header: bool = False, in_head: bool = True
) -> Iterator[Directive]:
    for match in _RULE.finditer(squeeze(text)):
        if match["agent"] and in_header:
            agent = "robots" if match["agent"] == "*" else match["agent"].lower()
        else:
            name = match["date"] or match["valued"] or match["word"] or match["agent"]
            yield Directive(agent, name.lower(), match["when"] or match["value"] or "", in_header, in_head)


def read_refresh(text: str) -> tuple[bool, str] | None:
    """Whether it is immediate, and where to. https://html.spec.whatwg.org/#shared-declarative-refresh-steps"""
    if not (match := _REFRESH.match(text)) or not (location := (match[2] or "").strip()):
        return None
    if location[0] in "'\"":
        location = location[1:].partition(location[0])[0]
    return not match[1].strip("0"), location
