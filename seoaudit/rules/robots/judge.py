"""What is wrong with one robots.txt."""

import codecs
from collections.abc import Iterator

from seoaudit import urls
from seoaudit.extract.robots import MAX_BYTES, Line, token
from seoaudit.model import Hit
from seoaudit.rules.robots.hosts import RobotsFile

_RULES = ("allow", "disallow")
_UNSUPPORTED = ("noindex", "nofollow", "crawl-delay", "host")
_SEARCH_BOTS = ("googlebot", "bingbot")


def _report(file: RobotsFile, lines: list[Line]) -> Iterator[Hit]:
    if lines:
        shown = [f"{line.text[:100]} (line {line.number})" for line in lines[:5]]
        yield Hit(file.url, lines=len(lines), such_as=shown)


def _lines(file: RobotsFile) -> list[Line]:
    """None where the file is no text, and without the line that the size limit cuts."""
    if any(not_text(file)):
        return []
    return file.robots.lines[:-1] if len(file.body) > MAX_BYTES else file.robots.lines


def not_text(file: RobotsFile) -> Iterator[Hit]:
    if file.is_html:
        yield Hit(file.url, found="an HTML page")
        return
    try:
        codecs.utf_8_decode(file.body, "strict", len(file.body) <= MAX_BYTES)
    except UnicodeDecodeError as error:
        yield Hit(file.url, found="bytes that are not UTF-8", line=file.body.count(b"\n", 0, error.start) + 1)


def syntax(file: RobotsFile) -> Iterator[Hit]:
    faulty, has_agent = [], False
    for line in _lines(file):
        has_agent |= line.field == "user-agent"
        if line.field in _RULES:
            bad = bool(line.value) and not (has_agent and line.value.startswith(("/", "*")))
        else:
            # Other crawlers have fields of their own, but those are one word and a colon.
            known = line.field in ("user-agent", "sitemap", *_UNSUPPORTED)
            bad = not known and (":" not in line.text or not line.field.replace("-", "").isalpha())
            bad |= line.field in ("http", "https")
        if bad:
            faulty.append(line)
    return _report(file, faulty)


def misspelt(file: RobotsFile) -> Iterator[Hit]:
    return _report(file, [line for line in _lines(file) if line.lenient])


def unsupported(file: RobotsFile) -> Iterator[Hit]:
    """A field in the group of another crawler is meant for one that knows it."""
    found, agents, previous = [], set[str](), ""
    for line in _lines(file):
        if line.field == "user-agent":
            agents = (agents if previous == "user-agent" else set()) | {token(line.value)}
        elif line.field in _UNSUPPORTED and (not agents or agents & {"*", "googlebot"}):
            found.append(line)
        previous = line.field
    return _report(file, found)


def shadowing(file: RobotsFile) -> Iterator[Hit]:
    groups = file.robots.groups
    if "*" not in groups or file.root_rule("*"):
        return  # where all others are barred, a named group is there to let its crawler in
    barred = [rule.value for rule in groups["*"].rules if rule.field == "disallow"]
    for agent in filter(groups.__contains__, _SEARCH_BOTS):
        named = {rule.value for rule in groups[agent].rules}
        omitted = [
            path
            for path in barred
            if path not in named
            and not groups[agent].barring(f"{file.origin}/{path.removeprefix('/').removesuffix('$').replace('*', 'x')}")
        ]
        if omitted:
            yield Hit(f"{file.url} {agent}", agent=agent, may_fetch=omitted[:10])


def no_sitemap(file: RobotsFile) -> Iterator[Hit]:
    whole = file.status == 200 and not file.problem and len(file.body) <= MAX_BYTES
    if whole and not (file.robots.sitemaps or any(not_text(file)) or file.shut):
        yield Hit(file.url, sitemap_lines=0)


def relative_sitemaps(file: RobotsFile) -> Iterator[Hit]:
    return _report(file, [x for x in _lines(file) if x.field == "sitemap" and x.value and not urls.web_url(x.value)])
