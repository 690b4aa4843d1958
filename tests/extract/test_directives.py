import pytest
from hypothesis import given
from hypothesis import strategies as st

from seoaudit.extract.directives import read_directives, read_refresh


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("NoIndex nofollow", [("robots", "noindex", ""), ("robots", "nofollow", "")]),
        ("max-image-preview: none", [("robots", "max-image-preview", "none")]),
        ("none, BingBot: noindex", [("robots", "none", ""), ("bingbot", "noindex", "")]),
        (
            "unavailable_after: Fri, 25 Jun 2010 15:00:00 GMT, noindex",
            [("robots", "unavailable_after", "Fri, 25 Jun 2010 15:00:00 GMT"), ("robots", "noindex", "")],
        ),
    ],
)
def test_a_header_is_split_into_rules(text, rules):
    assert [(d.agent, d.name, d.value) for d in read_directives(text, in_header=True)] == rules


@pytest.mark.parametrize(
    ("text", "refresh"),
    [("0;URL='/a'", (True, "/a")), ("5, /a;b", (False, "/a;b")), ("30", None), ("url=/a", None)],
)
def test_a_refresh_gives_its_haste_and_target(text, refresh):
    assert read_refresh(text) == refresh


@given(st.lists(st.sampled_from(["unavailable_after", "max-snippet", "url=", *"0.,;: '"]) | st.text()).map("".join))
def test_any_text_can_be_read(text):
    assert all(directive.name for directive in read_directives(text, in_header=True))
    assert (read_refresh(text) or (True, ""))[1] in text


def test_long_runs_are_got_through():
    assert read_refresh("1" * 500_000 + "x") is None
    assert [d.value for d in read_directives("unavailable_after: a" + " " * 500_000 + "b")] == ["a b"]
