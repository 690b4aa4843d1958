"""URLs that must not be requested: those that act, and those of a space without end."""

import re
from collections import Counter
from datetime import date

from seoaudit import urls

_LEAVE = r"(?:log|sign)[-_]?(?:out|off)|abmelden|ausloggen|d[eé]connexion|cerrar[-_]sesion|uitloggen"
_ADD = r"add[-_]?(?:to|2)[-_]?(?:cart|basket|bag|wishlist|compare)|remove[-_]?(?:from[-_]?(?:cart|basket)|item)"
_CHANGE = r"delete|destroy|remove|trash|unsubscribe|add|buy[-_]?now|empty[-_]?cart|clear[-_]?cart"
_HANDLER = r"(?:\.(?:php|aspx?|jsp|do|action|cgi|cfm))?"
# A whole segment or parameter has to be the verb: /sql-delete.html and /docs/logout.html are pages.
_ACTION = re.compile(
    rf"""^[^?]*/(?:{_LEAVE}|{_ADD}){_HANDLER}(?:$|[/?;])
    |^[^?]*/(?:cart|basket|bag|wishlist)/(?:{_CHANGE}|change|update|clear|empty){_HANDLER}(?:$|[/?;])
    |^[^?]*/\d+/(?:delete|destroy|remove|trash)/?(?:$|\?)
    |^[^?]*/(?:delete|destroy|remove|trash|unsubscribe){_HANDLER}(?:/\d+/?(?:$|\?)|/?\?(?:.*&)?\w*(?:id|token)=)
    |[?&](?:{_LEAVE}|{_ADD}|delete|_wpnonce)(?:$|[=&])
    |[?&](?:action|do|act|op|cmd|task|mode|route|_method)=(?:\w+[./])?(?:{_LEAVE}|{_ADD}|{_CHANGE})(?:$|&)""",
    re.I | re.X,
)
_LEAVE_TEXT = re.compile(r"(?:log|sign)[- ]?(?:out|off)|add to (?:cart|basket|bag)", re.I)
_LOGIN = re.compile(
    r"(?:^|[/.=_-])(?:log[-_]?[io]n|sign[-_]?in|sso|oauth2?|authorize|auth|anmelden)(?:$|[/.?&_-])", re.I
)
_REPEATED_RUN = re.compile(r"((?:/(?!\d+/)[^/]+){1,4}?)\1{3}(?:/|$)")
_ESCAPED_AGAIN = re.compile(r"(?:amp(?:;|%3B)){3}|%(?:25){3}", re.I)
_MONTH = re.compile(r"(?<!\d)((?:19|20)\d\d)[-/](?:0?[1-9]|1[0-2])(?!\d)|year=(\d{4})(?!\d)", re.I)
_DIGITS = re.compile(r"\d+")
CALENDAR_YEARS_BACK = 30
CALENDAR_YEARS_AHEAD = 3


def is_action(url: str) -> bool:
    return bool(_ACTION.search(urls.path_and_query(url)))


def is_action_label(text: str, url: str) -> bool:
    """Whether a link's words give it away, whatever its address. A static file cannot act."""
    return bool(_LEAVE_TEXT.fullmatch(text)) and not url.endswith((".html", ".htm"))


def is_login(url: str) -> bool:
    return bool(_LOGIN.search(url.partition("//")[2]))


def endless(url: str) -> str | None:
    """What shows that the URL came from a link that feeds on itself."""
    path, _, query = urls.path_and_query(url).partition("?")
    if path.count("/") > 3 and (run := _REPEATED_RUN.search(path)):
        return f"{run[1]} repeats in the path"
    if _ESCAPED_AGAIN.search(query):
        return "the query is escaped again and again"
    if query.count("&") > 2 and (pair := Counter(filter(None, query.split("&"))).most_common(1)) and pair[0][1] > 3:
        return f"{pair[0][0]} repeats in the query"
    return None


def is_dated(url: str) -> bool:
    return bool(_MONTH.search(url))


def leaves_calendar(source: str, url: str) -> bool:
    """Whether a dated page links to its like, in a year that no real calendar has entries for."""
    if not (month := _MONTH.search(url)) or _DIGITS.sub("", source) != _DIGITS.sub("", url):
        return False
    return not -CALENDAR_YEARS_BACK <= int(month[1] or month[2]) - date.today().year <= CALENDAR_YEARS_AHEAD


def family(url: str) -> tuple[str, str] | None:
    """The group of URLs that may all be one page, and the variant that this one is: a path and its parameters.

    Paths that grow by relative links are one group for each top folder.
    """
    address, _, query = url.partition("?")
    if query:
        keys = {key for key in urls.query_keys(url) if key.lower() not in urls.PAGINATION_KEYS - {"p"}}
        return (address, "&".join(sorted(keys))) if keys else None
    segments = [segment for segment in address.split("/")[3:] if segment and not segment.isdigit()]
    if len(segments) > 7 or len(set(segments)) < len(segments):
        return f"{urls.origin(url)}/{segments[0]}/*", "*"
    return None
