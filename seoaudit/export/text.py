"""Crawled text, made fit for one format or another."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import chain, islice

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_text(text: str) -> str:
    """Without the characters that XML cannot hold even as references."""
    return text if text.isprintable() else _NOT_XML.sub("\ufffd", text)


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def markdown_text(text: str) -> str:
    """As code, where neither markup, links nor mentions take effect. Only a table's bar does, so it is escaped."""
    return "`" + " ".join(xml_text(text).split()).replace("`", "'").replace("\\", "%5C").replace("|", r"\|") + "`"


def plain(text: object) -> str:
    """Crawled text, without the characters that steer a terminal."""
    return _CONTROL.sub("\ufffd", str(text))


def aligned(rows: Iterable[Iterable[object]], right: Container[int] = ()) -> Iterator[str]:
    """A table's lines. The first rows set the widths, so that the rest can stream."""
    cells = ([plain("" if value is None else value).replace("\n", " ") for value in row] for row in rows)
    first = list(islice(cells, 1000))
    widths = [min(max(map(len, column)), 100) for column in zip(*first, strict=True)]
    for line in chain(first, cells):
        yield "  ".join((x.rjust if n in right else x.ljust)(widths[n]) for n, x in enumerate(line)).rstrip()
