"""Lists of URLs as people save them: text, CSV with any separator, or a workbook."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from zipfile import BadZipFile

from seoaudit import urls
from seoaudit.config import read_text, require_utf8
from seoaudit.errors import UsageError

Row = tuple[str, list[str]]  # where it stands, and its cells
_SAMPLE = 200
_MAX_CELLS = 5_000_000  # of a sheet, empty ones included
ADDRESS = re.compile(r"https?://\S|(?:(?:[\w-]+\.)+[^\W\d]{2,}|localhost|\d+(?:\.\d+){3})(?::\d+)?(?:[/?#]|$)", re.I)
_MARKS = "\t;,|"
_COMMENT = re.compile(r"\s*#(?!\d*(?:[\t;,|]|$))")  # "#" and "#1" head and number rows
_HEADER = re.compile(r"(?:page[ _-]?|full[ _-]?)?(?:urls?|address(?:es)?|loc)|(?:top |landing )?pages?|links?", re.I)


def read_urls(name: str) -> Iterator[str]:
    """The URL column of a list. Titles, headers, comments and empty rows are passed over; a bad entry is an error."""
    file = Path(name)
    count = 0
    for rows in sheets(file):
        sample = list(islice(rows, _SAMPLE))
        if (column := _url_column(file, sample)) is None:
            continue
        started = False
        for place, cells in chain(sample, rows):
            cell = cells[column] if column < len(cells) else ""
            if ADDRESS.match(cell) and (url := entry_url(cell, f"{file}, {place}")):
                started, count = True, count + 1
                yield url
            elif cell and not _HEADER.fullmatch(cell) and (started or re.match(r"/|\w+:?//", cell)):
                raise UsageError(f"{file}, {place}: '{cell[:200]}' is not an http or https address")
    if not count:
        raise UsageError(f"{file} holds no addresses such as https://example.com/page")


def entry_url(cell: str, place: str) -> str | None:
    cell = re.split(r"\s#", cell)[0]
    require_utf8(cell, place)
    if re.search(r"\shttps?://|\n", cell, re.I):
        raise UsageError(f"{place}: give each address a line or row of its own")
    return urls.typed_url(cell)


def sheets(file: Path, columns: int = 1) -> Iterator[Iterator[Row]]:
    """The rows that hold something, of each sheet of a workbook or of a text file."""
    if file.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise UsageError(f"{file}: save it as xlsx, CSV or text")
    for rows in _workbook(file) if file.suffix.lower() in (".xlsx", ".xlsm") else [_text(file, columns)]:
        trimmed = ((place, [cell.strip().strip("\u200b\ufeff") for cell in cells]) for place, cells in rows)
        yield ((place, cells) for place, cells in trimmed if any(cells) and not _COMMENT.match(cells[0]))


def _url_column(file: Path, rows: list[Row]) -> int | None:
    full = Counter(
        n for _, cells in rows for n, cell in enumerate(cells) if cell.lower().startswith("http") and "//" in cell
    )
    counts = full or Counter(n for _, cells in rows for n, cell in enumerate(cells) if ADDRESS.match(cell))
    for _, cells in rows:
        if any(map(ADDRESS.match, cells)):
            break
        for n, cell in enumerate(cells):
            if _HEADER.fullmatch(cell) and any(n < len(row) and ADDRESS.match(row[n]) for _, row in rows):
                return n
    if len(counts) > 1:
        columns = " and ".join(str(n + 1) for n in sorted(counts))
        raise UsageError(f"{file}: columns {columns} hold addresses; put the header 'url' above the one to crawl")
    return next(iter(counts), None)


def _text(file: Path, columns: int) -> Iterator[Row]:
    lines = io.StringIO(read_text(file), newline=None).readlines()
    # Blanked before parsing, since a quote in a comment would open a cell.
    lines = ["\n" if _COMMENT.match(line) else line for line in lines]
    reader = csv.reader(
        lines, delimiter=_separator(file, lines) if columns == 1 else _between_addresses(lines), skipinitialspace=True
    )
    place = "line 1"
    try:
        for cells in reader:
            if any(re.search(r"\nhttps?://", cell) for cell in cells):
                raise UsageError(f"{file}, {place}: a quote is left open, and swallows the addresses after it")
            yield place, cells
            place = f"line {reader.line_num + 1}"
    except csv.Error as error:
        raise UsageError(f"{file}, {place}: {error}") from None


def _separator(file: Path, lines: list[str]) -> str:
    """Of the marks only a tab cannot be part of a URL, so any other has to show that it separates cells."""
    sample = list(islice(filter(None, (line.strip(" \n") for line in lines)), _SAMPLE))
    data = [line for line in sample if any(map(ADDRESS.match, _cells(line, _MARKS)))]
    if not data:
        return "\t"
    above = sample[: sample.index(data[0])]
    for line in reversed(above):
        for mark in _MARKS:
            if any(map(_HEADER.fullmatch, _cells(line, mark))):
                return mark
    shared = [mark for mark in _MARKS if all(mark in line for line in data)]
    if not shared:
        return "\t"
    mark = min(shared, key=lambda mark: mark not in "".join(above[-1:]))
    if mark in "".join(above) or any(
        not ADDRESS.match(line) or re.search(r"[\s\"]|[;,|]$|.https?://", line) for line in data
    ):
        return mark
    raise UsageError(
        f"{file}: '{mark}' in '{data[0][:200]}' may be part of the address or may end it; "
        f"say which with a first line, either url or url{mark}other"
    )


def _between_addresses(lines: list[str]) -> str:
    """The mark that a second address follows."""
    return max(
        "\t;,| ", key=lambda mark: sum(bool(re.search(rf'\S *[{mark}] *"?(?:https?://|/)', x)) for x in lines[:_SAMPLE])
    )


def _cells(line: str, marks: str) -> list[str]:
    return [cell.strip().strip('"') for cell in re.split(f"[{marks}]", line)]


def _workbook(file: Path) -> Iterator[Iterator[Row]]:
    from openpyxl import load_workbook

    try:
        book = load_workbook(file, data_only=True)
    except (OSError, BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise UsageError(f"cannot read {file} as a workbook: {error}") from None
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            if sheet.max_row * sheet.max_column > _MAX_CELLS:
                raise UsageError(
                    f"{file}: sheet {sheet.title} spans {sheet.dimensions}, which is too much: save it as CSV"
                )
            yield (
                (f"sheet {sheet.title}, row {number}", [_shown(cell.value, cell.hyperlink) for cell in row])
                for number, row in enumerate(sheet.iter_rows(), 1)
            )


def _shown(value: object, hyperlink: object) -> str:
    """A cell's text, or the address behind its label."""
    text = "" if value is None else str(value)
    return text if ADDRESS.match(text.strip()) else getattr(hyperlink, "target", None) or text
