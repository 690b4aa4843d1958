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
from seoaudit.config import read_text
from seoaudit.errors import UsageError

Row = tuple[str, list[str]]  # where it stands, and its cells
_SAMPLE = 200
_ADDRESS = re.compile(r"https?://\S|(?:(?:[\w-]+\.)+[^\W\d]{2,}|localhost|\d+(?:\.\d+){3})(?::\d+)?(?:[/?#]|$)", re.I)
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
            if _ADDRESS.match(cell) and (url := urls.typed_url(cell)):
                started, count = True, count + 1
                yield url
            elif cell and not _HEADER.fullmatch(cell) and (started or re.match(r"/|\w+:?//", cell)):
                raise UsageError(f"{file}, {place}: '{cell[:200]}' is not an http or https address")
    if not count:
        raise UsageError(f"{file} holds no addresses such as https://example.com/page")


def sheets(file: Path) -> Iterator[Iterator[Row]]:
    """The rows that hold something, of each sheet of a workbook or of a text file."""
    if file.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise UsageError(f"{file}: save it as xlsx, CSV or text")
    for rows in _workbook(file) if file.suffix.lower() in (".xlsx", ".xlsm") else [_text(file)]:
        trimmed = ((place, [cell.strip().strip("\u200b\ufeff") for cell in cells]) for place, cells in rows)
        yield ((place, cells) for place, cells in trimmed if any(cells) and not re.match(r"#(?!$)", cells[0]))


def _url_column(file: Path, rows: list[Row]) -> int | None:
    full = Counter(
        n for _, cells in rows for n, cell in enumerate(cells) if cell.lower().startswith("http") and "//" in cell
    )
    counts = full or Counter(n for _, cells in rows for n, cell in enumerate(cells) if _ADDRESS.match(cell))
    for _, cells in rows:
        if any(map(_ADDRESS.match, cells)):
            break
        for n, cell in enumerate(cells):
            if _HEADER.fullmatch(cell) and any(n < len(row) and _ADDRESS.match(row[n]) for _, row in rows):
                return n
    if len(counts) > 1:
        columns = " and ".join(str(n + 1) for n in sorted(counts))
        raise UsageError(f"{file}: columns {columns} hold addresses; put the header 'url' above the one to crawl")
    return next(iter(counts), None)


def _text(file: Path) -> Iterator[Row]:
    text = read_text(file)
    if "\ufffd" in "".join(re.findall(r"://[^\s,;]+", text)):
        raise UsageError(f"{file}: an address in it is not UTF-8; save the file as UTF-8")
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=_separator(text[:50_000]), skipinitialspace=True)
    try:
        for cells in reader:
            yield f"line {reader.line_num}", cells
    except csv.Error as error:
        raise UsageError(f"{file}, line {reader.line_num}: {error}") from None


def _separator(sample: str) -> str:
    """Commas and semicolons also occur inside URLs, so one separates cells only if it is on every line."""
    lines = [re.sub(r'"[^"]*"', "", line) if '"' in line else line for line in sample.splitlines()[:_SAMPLE]]
    raw = sample.splitlines()[:_SAMPLE]
    data = [line for line, whole in zip(lines, raw, strict=True) if re.search(r"\w\.\w|//", whole)]
    header = next((line for line in reversed(lines[: lines.index(data[0])]) if line.strip()), None) if data else None
    best = max("\t;,|", key=lambda mark: (sum(mark in line for line in data), mark in (header or "")))
    on_every_line = sum(best in line for line in data) >= 0.9 * len(data)
    # Without a header, "https://a.test/x,y" on each line can only be told from two cells by what follows the mark.
    apart = best in (header or "") or any(
        not _ADDRESS.match(line) or re.search(r"\s|.https?://", line) for line in data
    )
    return best if on_every_line and (apart or len(data) > 2) else "\t"


def _workbook(file: Path) -> Iterator[Iterator[Row]]:
    from openpyxl import load_workbook

    try:
        book = load_workbook(file, data_only=True)
    except (OSError, BadZipFile, KeyError) as error:
        raise UsageError(f"cannot read {file} as a workbook: {error}") from None
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            yield (
                (f"sheet {sheet.title}, row {number}", [_shown(cell.value, cell.hyperlink) for cell in row])
                for number, row in enumerate(sheet.iter_rows(), 1)
            )


def _shown(value: object, hyperlink: object) -> str:
    """A cell's text, or the address behind its label."""
    text = "" if value is None else str(value)
    return text if _ADDRESS.match(text.strip()) else getattr(hyperlink, "target", None) or text
