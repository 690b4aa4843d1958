"""robots.txt, grouped as RFC 9309 and Google do. Protego matches the paths."""

import math
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from protego import Protego

MAX_BYTES = 500 * 1024
_MAX_LINE = 16_663
_SPELLINGS = {
    "user-agent": ("user-agent", "useragent", "user agent"),
    "allow": ("allow",),
    "disallow": ("disallow", "dissallow", "dissalow", "disalow", "diasllow", "disallaw"),
    "sitemap": ("sitemap", "site-map"),
}
_TOKEN = re.compile(r"\*(?!\S)|[a-z_-][a-z0-9_-]*")


class Line(NamedTuple):
    number: int
    field: str  # in its right spelling; empty if the line cannot be read
    value: str
    text: str
    lenient: bool  # misspelt, or without its colon


@dataclass
class Group:
    """All that applies to one agent."""

    agent: str
    rules: list[Line] = field(default_factory=list)
    delay: float = 0

    @cached_property
    def _matcher(self) -> Protego:
        return _protego(self.rules)

    def barring(self, url: str) -> str | None:
        """The rule that disallows the URL, if one does."""
        if not self.rules or self._matcher.can_fetch(url, "*"):
            return None
        rule = next(rule for rule, matcher in self._disallows if not matcher.can_fetch(url, "*"))
        return f"Disallow: {rule.value} (User-agent: {self.agent})"

    @cached_property
    def _disallows(self) -> list[tuple[Line, Protego]]:
        """Protego does not say which rule matched, so each is asked alone, the longest first."""
        rules = sorted((rule for rule in self.rules if rule.field == "disallow"), key=lambda rule: -len(rule.value))
        return [(rule, _protego([rule])) for rule in rules]


class Robots:
    def __init__(self, body: bytes = b"") -> None:
        text = body[:MAX_BYTES].decode(errors="replace").lstrip("\ufeff\ufffd")  # a byte order mark, even half of one
        lines = (_line(number, line) for number, line in enumerate(re.split(r"\r\n?|\n", text), 1))
        self.lines = [line for line in lines if line.text]
        self.sitemaps = [line.value for line in self.lines if line.field == "sitemap" and line.value]
        self.groups: dict[str, Group] = {}
        current: dict[str, Group] = {}
        fresh: list[Group] = []  # those that a Crawl-delay line is meant for
        previous = ""
        closed = False
        for line in self.lines:
            if line.field == "user-agent":
                current, closed = {} if closed else current, False
                fresh = fresh if previous == "user-agent" else []
                if agent := token(line.value):
                    current[agent] = self.groups.setdefault(agent, Group(agent))
                    fresh.append(current[agent])
            elif line.field in ("allow", "disallow"):
                closed = True
                for group in current.values() if line.value.startswith(("/", "*")) else ():
                    group.rules.append(line)
            elif line.field == "crawl-delay":
                for group in fresh:
                    group.delay = _seconds(line.value)
            previous = line.field

    def group(self, agent: str) -> Group:
        return self.groups.get(agent.lower()) or self.groups.get("*") or Group("*")


def token(agent: str) -> str:
    """googlebot/1.2 and googlebot* both mean googlebot."""
    match = _TOKEN.match(agent.lower())
    return match[0] if match else ""


def _line(number: int, text: str) -> Line:
    text = text[:_MAX_LINE].partition("#")[0].strip(" \t")
    key, colon, value = text.partition(":")
    if not colon:
        key, value = words if len(words := text.split()) == 2 else ("", "")
    key = key.strip().lower()
    name = next((name for name, spellings in _SPELLINGS.items() if key.startswith(spellings)), key)
    return Line(number, name, value.strip(" \t"), text, name in _SPELLINGS and (name != key or not colon))


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        return 0
    return seconds if math.isfinite(seconds) and seconds > 0 else 0


def _protego(rules: list[Line]) -> Protego:
    # Protego also breaks lines at form feeds and the like.
    lines = (f"{rule.field}: {''.join(rule.value.splitlines())}" for rule in rules)
    return Protego.parse("\n".join(["user-agent: *", *lines]))
