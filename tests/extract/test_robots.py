import pytest
from hypothesis import given
from hypothesis import strategies as st

from seoaudit.extract.robots import MAX_BYTES, Robots

ALL = b"User-agent: *\n"


@pytest.mark.parametrize(
    ("body", "allowed", "barred"),
    [
        (b"User-agent: OtherBot\nDisallow: /\n\n" + ALL + b"Disallow: /cart", "/", "/cart"),
        (b"\xef\xbb\xbf" + ALL + b"Disallow: /x", "/X", "/x"),
        (b"\xef\xbb" + ALL + b"Disallow: /x", "/", "/x"),
        (ALL + b"Disallow: http://b.test/\nDisallow:\nDisallow: /x", "/", "/x"),
        (ALL + b"Disallow: /\nAllow: /*/n=*/$", "/c/n=2/", "/c/n=2/x"),
        (b"User-agent: bot\nDisallow: /\n" + ALL + b"Disallow: /x", "/", "/x"),
        (b"User-agent: AuditBot/2\rDisallow: /x\r" + ALL + b"Disallow: /", "/", "/x"),
        (ALL + b"Disallow: /a\nAllow: /a\n" + ALL + b"Dissallow /b # note", "/a", "/b"),
        (ALL + "Disallow: /é".encode(), "/e", "/%c3%a9"),
        (ALL + b"Disallow: /", "/robots.txt", "/"),
        pytest.param(ALL + b"Disallow: /x\n" + b"#" * MAX_BYTES + b"\nDisallow: /y", "/y", "/x", id="too long"),
    ],
)
def test_what_is_barred(body, allowed, barred):
    group = Robots(body).group("auditbot")
    assert group.barring("http://a.test" + allowed) is None
    assert group.barring("http://a.test" + barred)


def test_the_verdict_names_the_agent_and_the_longest_rule():
    robots = Robots(b"User-agent: Googlebot\nAllow: /\n\n" + ALL + b"Disallow: /\nDisallow: /a")
    assert robots.group("googlebot").barring("http://a.test/a") is None
    assert robots.group("auditbot").barring("http://a.test/a") == "Disallow: /a (User-agent: *)"


@pytest.mark.parametrize(("text", "delay"), [(b"1.5", 1.5), (b"-1", 0), (b"inf", 0), (b"soon", 0)])
def test_a_crawl_delay_binds_only_its_own_agents(text, delay):
    robots = Robots(b"User-agent: slow\nCrawl-delay: " + text + b"\n" + ALL + b"Disallow: /x")
    assert (robots.group("slow").delay, robots.group("other").delay) == (delay, 0)


WORDS = st.sampled_from([ALL, b"\nAllow: /", b"\nDisallow: /", b"\nCrawl-delay:", b"*", b"$", b"%", b"a", b"\x0c"])


@given(st.lists(WORDS | st.binary(max_size=3)).map(b"".join), st.sampled_from(["/", "/a", "//[", "/%?$"]))
def test_any_file_gives_a_verdict(body, path):
    verdict = Robots(body).group("auditbot").barring("http://a.test" + path)
    assert verdict is None or verdict.startswith("Disallow: ")


def test_many_wildcards_are_matched_without_backtracking():
    group = Robots(ALL + b"Disallow: /" + b"*a" * 500 + b"b").group("auditbot")
    assert group.barring("http://a.test/" + "a" * 8000) is None
