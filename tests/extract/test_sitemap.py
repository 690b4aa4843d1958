import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seoaudit.extract import sitemap
from seoaudit.extract.sitemap import read_sitemap
from seoaudit.model import Entry

URL = "http://a.test/p?a=1&b=2"
XML = b'<?xml version="1.0"?><urlset><url><loc>\n  http://a.test/p?a=1&amp;b=2\n</loc></url></urlset>'
LINE = URL.encode() + b"\r\n"


@pytest.mark.parametrize(
    ("body", "form", "faulty"),
    [
        (XML, "urlset", False),
        (b"\xef\xbb\xbf" + XML.replace(b"<loc>", b"<loc><!-- note -->"), "urlset", False),
        (gzip.compress(XML[:40], mtime=0) + gzip.compress(XML[40:], mtime=0), "urlset", False),
        (b"\n" + XML, "urlset", True),
        (b"<b>Warning</b>: on line 3<br>" + XML, "urlset", True),
        (XML.replace(b"&amp;", b"&"), "urlset", True),
        (XML.replace(b"</urlset>", b"<url><loc>http://a.test/ha"), "urlset", True),
        (XML.decode().encode("utf-16"), "urlset", True),
        (XML.replace(b"urlset", b"sitemapindex").replace(b"url>", b"sitemap>"), "sitemapindex", False),
        (gzip.compress(LINE, mtime=0), "text", False),
        (gzip.compress(LINE + b"http://a.test/ha", mtime=0)[:-8], "text", True),
        (b"<rss><channel><link>/</link><item><link><![CDATA[%s]]></link></item></channel></rss>" % LINE, "rss", False),
        (
            b'<feed><entry><link rel="edit" href="/e"/><link href="http://a.test/p?a=1&amp;b=2"/></entry></feed>',
            "atom",
            False,
        ),
    ],
)
def test_each_form_is_told_by_its_content(body, form, faulty):
    read = read_sitemap(body)
    assert (read.format, [entry.loc for entry in read.entries], bool(read.syntax_error)) == (form, [URL], faulty)


@pytest.mark.parametrize(
    ("body", "form"),
    [(b" \n", "empty"), (b"<html><feed>", "html"), (b"Sitemap: " + LINE, "unknown"), (b"\x1f\x8bxx", "unknown")],
)
def test_other_files_list_nothing(body, form):
    assert (read_sitemap(body).format, read_sitemap(body).entries) == (form, [])


def test_extensions_add_to_their_entry():
    read = read_sitemap(
        b'<urlset xmlns="s" xmlns:x="x"><url><x:image><x:loc>/i</x:loc></x:image><loc>/p</loc>'
        b'<lastmod>2020</lastmod><x:link hreflang="de" href="/de"/></url></urlset>'
    )
    assert (read.namespace, read.entries) == ("s", [Entry("/p", "2020", (("de", "/de"),), 1)])


def test_unpacking_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(sitemap, "MAX_BYTES", 1000)
    read = read_sitemap(gzip.compress(LINE * 1000))
    assert (read.too_large, read.size, read.entries) == (True, 1001, [])


def test_entities_read_no_files(work):
    declaration = f'<!DOCTYPE urlset [<!ENTITY e SYSTEM "{work.write("private", "private").as_uri()}">]>'
    assert read_sitemap(f"{declaration}<urlset><url><loc>&e;</loc></url></urlset>".encode()).entries == []


PIECES = [
    b"<urlset>",
    b"<url>",
    b"</url>",
    b"<loc>",
    b"</loc>",
    b"<!--",
    b"-->",
    b"<x:y>",
    b"&",
    b"\x1f\x8b",
    LINE,
    XML,
]


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=3)).map(b"".join))
def test_any_bytes_can_be_read(body):
    assert all(entry.loc for entry in read_sitemap(body).entries)


@pytest.mark.parametrize("piece", [b"<![CDATA[", b"&#1", b"<a", b" "])
def test_a_long_run_of_broken_markup_is_got_through(piece):
    assert read_sitemap(XML.replace(b"</urlset>", piece * 300_000)).entries[0].loc == URL
