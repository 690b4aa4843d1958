from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from seoaudit import urls
from seoaudit.errors import UsageError
from seoaudit.lists import read_urls

A, B = "https://a.test/", "https://a.test/b"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(content, name="list.csv"):
        file = tmp_path_factory.getbasetemp() / name
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_urls(file))

    return read


@pytest.mark.parametrize(
    "content",
    [
        f"{A}\n{B}",
        f"\ufeff {A} \r\n\r\n{B}\r\n",
        f"{A}\r{B}\r",
        f"{A}\n{B}".encode("utf-16"),
        "a.test\na.test/b",
        f'# "old, {A}old\n{A} # home\n{B}',
        f"My pages, March\n\nURL\n{A}\n{B}",
        f"url,title\n{A},Home\n{B}",
        f"Export, March\nTitel;Adresse\nA, b;{A}\n;\nC, d;{B}",
        f"sep=;\n{A};1,5\n{B};2,5",
        f"{A}\t1\n{B}",
        f"{A},Home page\n{B},B",
        f"{A},\n{B},",
        f"#1,{A}\n#2,{B}",
        f'"{A}","two\nlines"\n"{B}","x"',
        f"referrer|url\n{A}r|{A}\n{A}r|{B}",
        f"title,url\nCafé,{A}\nb,{B}".encode("cp1252"),
    ],
)
def test_lists_are_read_as_people_save_them(read, content):
    assert read(content) == [A, B]


@pytest.mark.parametrize("mark", ",;")
def test_a_mark_may_be_part_of_an_address(read, mark):
    assert read(f"{A}\n{B}{mark}1") == [A, f"{B}{mark}1"]
    assert read(f"url\n{A}{mark}1\n{B}{mark}1") == [f"{A}{mark}1", f"{B}{mark}1"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no addresses"),
        (f"{A}\n/b", "line 2: '/b' is not"),
        (f"htps://a.test\n{A}", "line 1"),
        (f"{A},200\n{B},404", "either url or url,other"),
        (f"{A},{B}", "columns 1 and 2"),
        (f"{A} {B}", "line 1: give each address a line"),
        (f'url,title\n{A},"Home\n{B},b', "line 2: a quote is left open"),
        (f"{A}café".encode("cp1252"), "line 1: the text is not UTF-8"),
    ],
)
def test_a_list_that_would_be_misread_is_refused(read, content, message):
    with pytest.raises(UsageError, match=message):
        read(content)


@pytest.mark.parametrize(("name", "message"), [("a.xls", "save it as xlsx"), ("a.xlsx", "as a workbook")])
def test_an_unreadable_workbook_is_refused(read, name, message):
    with pytest.raises(UsageError, match=message):
        read(A, name)


def test_a_workbook_gives_its_visible_sheets_and_the_addresses_behind_labels(tmp_path):
    book = Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in (["Clicks", "Page"], [1, A], [], [2, "Label"]):
        sheet.append(row)
    sheet["B4"].hyperlink = B
    hidden = book.create_sheet()
    hidden.append([A + "hidden"])
    hidden.sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    assert list(read_urls(tmp_path / "a.xlsx")) == [A, B]


@given(st.lists(st.sampled_from([A, "url", "a.test", *',;|\t"\n\r #\0\x0cé'])).map("".join) | st.binary())
def test_any_file_gives_web_addresses_or_a_usage_error(read, content):
    with suppress(UsageError):
        assert all(urls.web_url(url) == url for url in read(content))


@pytest.mark.parametrize("piece", ["a.", "a", " ", ",", "1"])
def test_a_very_long_line_is_got_through(read, piece):
    assert read(f"x{piece * 100_000}!\nurl\n{A}") == [A]


def test_a_sheet_with_a_far_away_cell_is_refused(tmp_path):
    (book := Workbook()).active["XFD1048576"] = "https://example.com/"
    book.save(tmp_path / "list.xlsx")
    with pytest.raises(UsageError, match="too much"):
        list(read_urls(str(tmp_path / "list.xlsx")))
