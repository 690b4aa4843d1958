import pytest

from seoaudit.rules.series import series_of


@pytest.mark.parametrize(
    ("one", "other", "tied"),
    [
        ("/list", "/list?page=2", True),
        ("/list/", "/list/page/3/", True),
        ("/liste", "/liste/seite-2.html", True),
        ("/List/index.html?a=1&b=2", "/list?b=2&offset=20&a=1", True),
        ("/item?p=7", "/item?p=8", False),
        ("/index.php?page=about", "/index.php?page=contact", False),
        ("/list?tag=a&page=2", "/list?tag=b&page=2", False),
    ],
)
def test_only_page_numbers_and_spelling_are_left_out_of_a_series(one, other, tied):
    assert (series_of(f"https://example.com{one}") == series_of(f"https://example.com{other}")) is tied
