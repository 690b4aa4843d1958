from zipfile import ZipFile

import pytest
from openpyxl import Workbook, load_workbook

from seoaudit.export import workbook


@pytest.fixture
def write(tmp_path):
    def write(columns, rows):
        book = Workbook(write_only=True)
        workbook.add_table(book, "Links", columns, rows)
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return write


LONG_URL = "https://site.test/" + "a" * 3000


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("a\x0bb\x16c\uffff", "a\ufffdb\ufffdc\ufffd"),
        ("== Sale ==", "== Sale =="),
        ("#N/A", "#N/A"),
        ("007", "007"),
        (LONG_URL, LONG_URL),
        (["中", 1], '["中", 1]'),
    ],
    ids=["control", "formula", "error", "digits", "long URL", "list"],
)
def test_text_is_a_plain_string_cell(write, given, shown):
    cell = load_workbook(write(["a"], [[given]]))["Links"]["A2"]
    assert (cell.value, cell.data_type, cell.hyperlink) == (shown, "s", None)


def test_more_urls_than_a_sheet_can_link_are_all_there(write):
    sheet = ZipFile(write(["url"], ([f"https://site.test/{n}"] for n in range(70_000)))).read(
        "xl/worksheets/sheet1.xml"
    )
    assert sheet.count(b">https://site.test/") == 70_000
    assert b"hyperlink" not in sheet


@pytest.mark.parametrize(("rows", "sizes"), [(0, [0]), (3, [3]), (4, [3, 1]), (6, [3, 3]), (7, [3, 3, 1])])
def test_rows_go_on_in_another_sheet(write, monkeypatch, rows, sizes):
    monkeypatch.setattr(workbook, "MAX_ROWS", 4)
    book = load_workbook(write(["n"], ([n] for n in range(rows))))
    assert book.sheetnames == ["Links", "Links 2", "Links 3"][: len(sizes)]
    assert [n for sheet in book for (n,) in list(sheet.values)[1:]] == list(range(rows))
    shapes = [(sheet["A1"].value, sheet.freeze_panes, sheet.auto_filter.ref) for sheet in book]
    assert shapes == [("n", "A2", f"A1:A{size + 1}") for size in sizes]


@pytest.mark.parametrize(
    ("given", "shown"),
    [("a" * 21, "a" * 21), ("a" * 22, "a" * 13 + workbook.CUT), ("🌱" * 11, "🌱" * 6 + workbook.CUT)],
)
def test_text_past_the_cell_limit_is_cut_and_marked(write, monkeypatch, given, shown):
    monkeypatch.setattr(workbook, "MAX_CELL", 21)
    assert load_workbook(write(["a"], [[given]]))["Links"]["A2"].value == shown
