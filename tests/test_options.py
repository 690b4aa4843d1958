import pytest

from seoaudit.errors import UsageError
from seoaudit.options import RESOURCES, Options


def parse(**given):
    return Options.parse({"start": "a.test"} | given)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        *(("robots", word, False) for word in ("off", "False", "NO", "0")),
        *(("insecure", word, True) for word in ("On", "true", "yes", "1")),
        ("start", "a.test", "https://a.test/"),
        ("scope", "Folder", "folder"),
        ("max_depth", "none", None),
        ("max_depth", "0", 0),
        ("exclude", "/a,b", ["/a,b"]),
        ("exclude", '["/a", "re:b"]', ["/a", "re:b"]),
        ("resources", "JS, css", ["css", "js"]),
        ("resources", "all", list(RESOURCES)),
        ("strip_params", "none", []),
        ("resolve", "A.test:127.0.0.1,b.test:[::1]", ["a.test:127.0.0.1", "b.test:::1"]),
    ],
)
def test_values_are_read_from_text_and_survive_storing(name, text, value):
    options = parse(**{name: text})
    assert getattr(options, name) == value
    assert Options.parse(options.model_dump(mode="json")) == options


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"max_page": "1"}, "did you mean 'max_pages'"),
        ({"start": None}, "nothing to crawl"),
        ({"start": "ftp://a.test"}, "start: .* not an http"),
        ({"start": "me:secret@a.test"}, r"start: '\.\.\.@a.test'"),
        ({"max_pages": "-1"}, "max_pages: "),
        ({"delay": "nan"}, "delay: "),
        ({"robots": "maybe"}, "robots: "),
        ({"resources": "image"}, "did you mean 'images'"),
        ({"exclude": "admin"}, "begin with /"),
        ({"exclude": "[/a]"}, "write a list as JSON"),
        ({"exclude": "re:("}, "no regular expression"),
        ({"exclude": ["re:(?P<n>a)", "re:(?P<n>b)"]}, "no regular expression"),
        ({"resolve": "a.test"}, "not host:IP"),
        ({"user_agent": "a\nb"}, "one line"),
        ({"content_selector": "a[["}, "no CSS selector"),
        ({"urls": ""}, "urls: names no file"),
    ],
)
def test_a_bad_option_is_named(given, message):
    with pytest.raises(UsageError, match=message):
        parse(**given)


def test_a_list_alone_implies_page_scope():
    assert (parse(start=None, urls="a.txt").scope, parse(urls="a.txt").scope) == ("page", "host")


def test_a_login_in_the_start_becomes_auth():
    options = parse(start="https://me:p%40ss@a.test")
    assert (options.start, options.auth) == ("https://a.test/", "me:p@ss")


@pytest.mark.parametrize(
    ("agent", "token"), [("Googlebot-Mobile", "googlebot"), ("MyBot/2 (x)", "MyBot"), ("MyBot(x)", "MyBot")]
)
def test_the_robots_token_is_the_first_word(agent, token):
    assert parse(user_agent=agent).agent[1] == token
