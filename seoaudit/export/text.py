"""Crawled text, made fit for one format or another."""

import re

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
