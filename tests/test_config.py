"""The config file, and the files that hold credentials."""

import pytest

from seoaudit.config import Config
from seoaudit.credentials import WITHHELD, Credentials, storable
from seoaudit.errors import UsageError
from seoaudit.options import Options


def load(work, name, content):
    return Credentials.load(Options.parse({"start": "a.test", name: f"file:{work.write('secret', content)}"}))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_is_read_as_editors_save_it(work, encoding):
    file = work.write("c.toml", '[options]\r\nexclude = "/é"\r\n[thresholds]\r\nredirects_to_home = 3'.encode(encoding))
    config = Config.read(file)
    assert (config.options, config.thresholds.redirects_to_home) == ({"exclude": "/é"}, 3)
    assert config.stored() == {"thresholds": {"redirects_to_home": 3}}


def test_files_are_found_beside_the_config(work):
    file = work.write("sub/c.toml", '[options]\nurls = "u"\ncookies = "file:c"\nbrowser_state = "env:S"\nauth = "a:b"')
    expected = {"urls": f"{file.parent}/u", "cookies": f"file:{file.parent}/c", "browser_state": "env:S", "auth": "a:b"}
    assert Config.read(file).options == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[options]\na = b", "line 2"),
        ("[threshold]", "did you mean 'thresholds'"),
        ("max_pages = 1", r"'max_pages' belongs under \[options\]"),
        ("[thresholds]\nredirects_to_home = 0", "thresholds.redirects_to_home: "),
        ('[options]\nexclude = "/é"'.encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_bad_config_is_explained(work, content, message):
    with pytest.raises(UsageError, match=f"c.toml: .*{message}"):
        Config.read(work.write("c.toml", content))


def test_a_missing_config_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"cannot read .*absent"):
        Config.read(tmp_path / "absent")


@pytest.mark.parametrize(
    "content",
    [
        "a=1; b=",
        "\ufeff# staging\r\nCookie: a=1;\r\nb=\r\n",
        '{"a": 1, "b": ""}',
        '{"cookies": [{"name": "a", "value": "1", "domain": ".A.test"}, {"name": "b", "value": ""}], "origins": []}',
        "# Netscape\n.a.test\tTRUE\t/\tFALSE\t0\ta\t1 \nb.test\tTRUE\t/\tFALSE\t0\tc\t1\n"
        "a.test\tTRUE\t/p\tFALSE\t0\td\t1\n#HttpOnly_a.test\tFALSE\t/page\tTRUE\t0\tb\t\n",
    ],
)
def test_cookies_are_read_in_each_form_and_go_only_where_they_belong(work, content):
    assert load(work, "cookies", content).cookies_for("https://a.test/page") == {"a": "1", "b": ""}


@pytest.mark.parametrize("content", ["# note\r\nX-A:\tb:c \r\n\r\nCookie: s=1", '{"X-A": "b:c", "cookie": "s=1"}'])
def test_headers_are_read_in_each_form(work, content):
    credentials = load(work, "headers", content)
    assert (credentials.headers, credentials.cookies_for("https://a.test/")) == ({"X-A": "b:c"}, {"s": "1"})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("auth", "hunter2"),
        ("auth", "a:hunter2\nb:c"),
        ("auth", "a:hunter2é".encode("cp1252")),
        ("headers", "X A: hunter2"),
        ("cookies", "hunter2"),
        ("cookies", ""),
        ("cookies", '[{"name": "a", "value": "hunter2", "domain": 1}]'),
        ("browser_state", '["hunter2"]'),
    ],
)
def test_bad_credentials_are_refused_without_being_shown(work, name, content):
    with pytest.raises(UsageError) as refusal:
        load(work, name, content)
    assert "hunter2" not in str(refusal.value)


def test_only_references_to_credentials_are_stored():
    stored = storable(Options.parse({"start": "a.test", "auth": "a:b", "headers": "env:H", "cookies": "file:/c"}))
    assert (stored["auth"], stored["headers"], stored["cookies"]) == (WITHHELD, "env:H", "file:/c")
    with pytest.raises(UsageError, match="give it again"):
        Credentials.load(Options.parse(stored))
