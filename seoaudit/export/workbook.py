"""audit.xlsx, written as a stream."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font, PatternFill
from openpyxl.utils import get_column_letter

from seoaudit.export.atomic import replacing
from seoaudit.export.files import Audit
from seoaudit.export.text import xml_text
from seoaudit.store import reader
from seoaudit.store.views import VIEWS
from seoaudit.urls import path_and_query

MAX_ROWS = 1_048_576
MAX_CELL = 32_767  # UTF-16 code units
DETAIL_PAGES = 50
CUT = " … [cut]"
SHEETS = {
    "Pages": "pages",
    "Issues": "issues",
    "Links": "links",
    "Resources": "resources",
    "Image SEO": "images",
    "Redirect chains": "redirects",
    "Content": "content",
}
_DETAILS = {"issues": "url", "links": "source", "images": "source"}  # a detail sheet's tables, and whose rows they are
_DETAIL_ROWS = 500
_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")  # Excel would read _x0041_ as "A"
Row = Sequence[Any]


def write_workbook(audit: Audit) -> list[str]:
    book = Workbook(write_only=True)
    with replacing(audit.folder / "audit.xlsx") as draft:
        _overview(book, audit.summary)
        for title, name in SHEETS.items():
            add_table(book, title, reader.columns(audit.run, VIEWS[name]), reader.rows(audit.run, VIEWS[name]))
        if audit.summary["pages"] <= DETAIL_PAGES:
            _details(book, audit)
        book.save(draft)
    return ["audit.xlsx"]


def add_table(book: Workbook, title: str, columns: Row, rows: Iterable[Row]) -> None:
    """Rows past a sheet's limit go on in another."""
    rows, part = iter(rows), 1
    first = list(islice(rows, min(200, MAX_ROWS - 1)))
    widths = [
        min(max(len(str(value or "")) for value in column) + 4, 60) for column in zip(columns, *first, strict=True)
    ]
    while part == 1 or first:
        sheet = _sheet(book, title if part == 1 else f"{title} {part}", widths)
        sheet.freeze_panes = "A2"
        sheet.append(_header(sheet, columns))
        count = 1
        for row in islice(chain(first, rows), MAX_ROWS - 1):
            sheet.append(_cells(sheet, row))
            count += 1
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{count}"
        first, part = list(islice(rows, 1)), part + 1


def _sheet(book: Workbook, title: str, widths: Iterable[int]) -> Any:
    sheet = book.create_sheet(title)
    for number, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(number)].width = width
    return sheet


def _cells(sheet: Any, row: Row) -> list[Any]:
    return [_text(sheet, value) if isinstance(value, str | list | dict) else value for value in row]


def _text(sheet: Any, value: object, *, as_cell: bool = False) -> Any:
    text = xml_text(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
    text = _ESCAPE.sub("_x005F_", text) if "_x" in text else text
    if 2 * len(text) > MAX_CELL and len(units := text.encode("utf-16-le")) > 2 * MAX_CELL:
        text = units[: 2 * (MAX_CELL - len(CUT))].decode("utf-16-le", "ignore") + CUT
    if not (as_cell or text.startswith(("=", "#"))):
        return text or None
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # not a formula, nor an error such as #N/A
    return cell


def _header(sheet: Any, names: Row) -> list[Any]:
    cells = [_text(sheet, str(name), as_cell=True) for name in names]
    for cell in cells:
        cell.font, cell.fill = Font("Calibri", 11, bold=True, color="FFFFFF"), PatternFill("solid", fgColor="1F2937")
    return cells


def _section(sheet: Any, header: Row, rows: Iterable[Row]) -> None:
    sheet.append(_header(sheet, header))
    for row in rows:
        sheet.append(_cells(sheet, row))
    sheet.append([])


def _overview(book: Workbook, summary: dict[str, Any]) -> None:
    sheet = _sheet(book, "Overview", (34, 14, 12, 12, 56, 70))
    facts = [(name, summary[name]) for name in ("project", "run", "state", "complete", "pages", "score")]
    _section(sheet, ("Audit", ""), facts)
    _section(sheet, ("Severity", "Findings"), summary["findings"].items())
    fixes = (
        [fix[key] for key in ("rule", "severity", "pages", "findings", "title", "where")]
        for fix in summary.get("fixes", ())
    )
    _section(sheet, ("Fix first", "Severity", "URLs", "Findings", "What is wrong", "Where"), fixes)
    _section(sheet, ("Category", "Score"), summary.get("scores", {}).items())
    issues = ([issue[key] for key in ("rule", "severity", "urls", "findings", "title")] for issue in summary["issues"])
    _section(sheet, ("Rule", "Severity", "URLs", "Findings", "What is wrong"), issues)


def _details(book: Workbook, audit: Audit) -> None:
    owned: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for name, owner in _DETAILS.items():
        place = VIEWS[name].columns.index(owner)
        for row in reader.rows(audit.run, VIEWS[name]):
            if len(kept := owned[name, row[place]]) <= _DETAIL_ROWS:
                kept.append(row[:place] + row[place + 1 :])
    columns = reader.columns(audit.run, VIEWS["pages"])
    pages = (row for row in reader.rows(audit.run, VIEWS["pages"]) if row[1] in ("fetched", "failed"))
    for number, page in enumerate(pages, 1):
        label = re.sub(r"[^\w.-]+", " ", path_and_query(page[0]), flags=re.A).strip() or "home"
        sheet = _sheet(book, f"{number} {label}"[:31].strip(), (44, 44, 14, 40, 40, *[16] * 12))
        _section(sheet, ("Page", ""), (pair for pair in zip(columns, page, strict=True) if pair[1] is not None))
        for name, owner in _DETAILS.items():
            if rows := owned[name, page[0]]:
                more = [[f"The rest are in the sheet of all {name}."]] if len(rows) > _DETAIL_ROWS else []
                _section(sheet, [x for x in VIEWS[name].columns if x != owner], [*rows[:_DETAIL_ROWS], *more])
