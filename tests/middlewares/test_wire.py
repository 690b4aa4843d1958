import gzip

import brotli
import pytest

from tests.support.command import Workspace
from tests.support.server import Reply, Server, html, stream

PAGE = html(title="Whole", body="word " * 500).encode()
MEGABYTE = b" " * 1_000_000


def raw(*headers, body=PAGE):
    lines = ["HTTP/1.1 200 OK", "Content-Type: text/html", "Connection: close", *headers, "", ""]
    return Reply(raw="\r\n".join(lines).encode() + body)


def packed(encoding, body):
    return Reply(body, headers={"Content-Encoding": encoding})


ANSWERS = {  # the reply, then the row's status, reason and title
    "/short": (
        raw("Content-Encoding: gzip", f"Content-Length: {len(PAGE)}", body=gzip.compress(PAGE)),
        ("200", "short_body", "Whole"),
    ),
    "/cut-chunk": (
        raw("Transfer-Encoding: chunked", body=b"%x\r\n" % (len(PAGE) + 9) + PAGE),
        ("200", "short_body", "Whole"),
    ),
    "/no-length": (raw(), ("200", "", "Whole")),
    "/length-twice": (raw(*[f"Content-Length: {len(PAGE)}"] * 2), ("200", "", "Whole")),
    "/long-header": (raw("X-Long: " + "a" * 70_000), ("200", "", "Whole")),
    "/odd-header": (raw("\u201cX-Odd\u201d: 1"), ("200", "", "Whole")),
    "/early-hints": (Reply(raw=b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + raw().raw), ("200", "", "Whole")),
    "/brotli": (packed("br", brotli.compress(PAGE)), ("200", "", "Whole")),
    "/no-encoding": (packed("utf-8", PAGE), ("200", "", "Whole")),
    "/bad-gzip": (packed("gzip", b"\0junk"), ("200", "undecodable", "")),
    "/bad-zstd": (packed("zstd", b"\0junk"), ("200", "undecodable", "")),
    "/unknown-encoding": (packed("novel", b"\0junk"), ("200", "undecodable", "")),
    "/huge": (stream(MEGABYTE, 16), ("200", "too_large", "")),
    "/swelling": (packed("gzip", gzip.compress(PAGE + MEGABYTE * 16)), ("200", "too_large", "")),
    "/drip": (stream(b" ", 600, pause=0.1), ("", "timeout", "")),
    "/hang-up": (Reply(raw=b""), ("", "connection", "")),
    "/not-http": (Reply(raw=b"hello there\r\n\r\n"), ("", "protocol", "")),
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    sent = []
    routes = {path: reply for path, (reply, _) in ANSWERS.items()}
    routes["/film"] = stream(MEGABYTE, 200, media_type="video/mp4", sent=sent)
    with Server(routes | {"/": html(*routes)}) as site:
        yield Workspace(tmp_path_factory.mktemp("wire")).crawl(site, timeout=3, settings={"RETRY_TIMES": 0}), sent


@pytest.mark.parametrize("path", ANSWERS)
def test_an_odd_answer_is_read_or_its_fault_is_named(crawled, path):
    row = crawled[0].pages[path]
    assert (row["status"], row["reason"], row["title"]) == ANSWERS[path][1], row["reason_detail"]


def test_a_large_file_is_measured_without_being_downloaded(crawled):
    crawl, sent = crawled
    assert (crawl.pages["/film"]["status"], crawl.pages["/film"]["bytes"]) == ("200", "200000000")
    assert sum(sent) < 50_000_000
