import pytest

from seoaudit.widths import characters, latin_length, pixels


@pytest.mark.parametrize(
    ("text", "width"),
    [("", 0), ("Wi", 117), ("é", 56), ("e\u0301", 56), ("Жш", 172), ("東京", 200), ("ที่", 55), ("a\u200db", 111)],
)
def test_width_follows_the_letters_and_marks_take_no_room(text, width):
    assert pixels(text, 100) == width


def test_marks_are_not_counted_as_characters():
    assert [characters(text) for text in ("cafe\u0301", "ที่นี่", "東京")] == [4, 2, 2]


def test_an_east_asian_character_says_as_much_as_several_letters():
    assert [latin_length(text) for text in ("Kyoto", "京都", "서울", "Киев")] == [5, 6, 6, 4]
