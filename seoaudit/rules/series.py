"""What a URL alone says of the list that it is a page of, and of its other spellings."""

import re
from typing import NamedTuple

from seoaudit import urls
from seoaudit.rules.tables import is_front

_IN_PATH = re.compile(r"/(?:page|seite|pagina)[/_-]?(\d{1,9})(?:\.html?)?$", re.I)
_IN_QUERY = re.compile(rf"({'|'.join(sorted(urls.PAGINATION_KEYS))})=(\d{{1,9}})", re.I)
_INDEX = re.compile(r"/(?:(?:index|default)\.(?:html?|php|aspx?|jsp))?$")


class Place(NamedTuple):
    series: str
    number: int = 1


def place_of(url: str, *, trust_p: bool = True) -> Place:
    """The list that a URL would belong to, and how far into it. One without a number is a first page."""
    address, _, query = url.partition("?")
    address, number, kept = address.removesuffix("/"), 1, []
    if match := _IN_PATH.search(address, len(urls.origin(url))):
        address, number = address[: match.start()], int(match[1])
    for pair in filter(None, query.split("&")):
        # ?p= is as often the id of a post, and on the front page always.
        if (match := _IN_QUERY.fullmatch(pair)) and not (match[1] == "p" and (not trust_p or is_front(url))):
            number = int(match[2]) + (match[1].lower() in ("offset", "start"))
        else:
            kept.append(pair)
    return Place(f"{address}?{'&'.join(sorted(kept))}", number)


def spelling(url: str) -> str:
    """What URLs have in common that differ only by letter case, a final slash, an index file or parameter order."""
    address, _, query = url.partition("?")
    return f"{_INDEX.sub('', address.lower())}?{'&'.join(sorted(query.split('&')))}"


def series_of(url: str) -> str:
    """What the pages of one list have in common, and the spellings of one page."""
    return spelling(place_of(url, trust_p=False).series)
