"""A migration's list of old URLs, each with the URL that it should lead to."""

import re
from collections.abc import Iterator
from pathlib import Path

from seoaudit import urls
from seoaudit.errors import UsageError
from seoaudit.lists import ADDRESS, entry_url, sheets

_OLD = re.compile(r"(?:old|from|source|origin|legacy|current|before)", re.I)
_NEW = re.compile(r"(?:new|to\b|target|dest|expected|redirects? to|after)", re.I)


def read_map(name: str, base: str | None) -> Iterator[tuple[str, str]]:
    """The first two columns of addresses, unless a header says which is which. A path is taken from `base`."""
    file, count = Path(name), 0
    for rows in sheets(file, columns=2):
        columns: list[int] = []
        started = False
        for place, cells in rows:
            holding = [n for n, cell in enumerate(cells) if cell.startswith("/") or ADDRESS.match(cell)]
            if not holding and not started:
                named = [next((n for n, cell in enumerate(cells) if side.match(cell)), None) for side in (_OLD, _NEW)]
                columns = [n for n in named if n is not None] if None not in named else columns
                continue
            if not columns and len(holding) > 2:
                raise UsageError(f"{file}, {place}: several columns hold addresses; head two of them 'old' and 'new'")
            started, columns = True, columns or holding
            if len(columns) < 2 or not set(columns) <= set(holding):
                raise UsageError(f"{file}, {place}: a row needs an old URL and the URL that it should lead to")
            old, expected = (_url(cells[n], base, f"{file}, {place}") for n in columns)
            count += 1
            yield old, expected
    if not count:
        raise UsageError(f"{file} holds no pairs of old and expected URLs")


def _url(cell: str, base: str | None, place: str) -> str:
    if cell.startswith("/") and not base:
        raise UsageError(f"{place}: '{cell[:200]}' is only a path; write the whole URL, or give start")
    if not (url := urls.web_url(cell, base) if cell.startswith("/") else entry_url(cell, place)):
        raise UsageError(f"{place}: '{cell[:200]}' is not an http or https address")
    return url
