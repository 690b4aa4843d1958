import pytest

from seoaudit.export.csv import cell, write_csv


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " \n=1"])
def test_text_that_a_spreadsheet_would_run_is_quoted(text):
    assert cell(text) == f"'{text}"


def test_a_file_has_a_bom_and_plain_values(tmp_path):
    write_csv(tmp_path / "t.csv", ["a", "b", "c", "d"], [["中文", None, True, -1], ['x,"y"\nz', "a=b", False, 0]])
    expected = '\ufeffa,b,c,d\r\n中文,,true,-1\r\n"x,""y""\nz",a=b,false,0\r\n'
    assert (tmp_path / "t.csv").read_bytes() == expected.encode()
