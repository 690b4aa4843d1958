"""The structured data of a document, from JSON-LD, Microdata and RDFa."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from seoaudit.model import Document

Item = dict[str, Any]
# Templates from the days of XHTML wrap a script's text, and search engines read past that.
_OPENING = re.compile(r"(?:/[/*]\s*)?(?:<!\[CDATA\[|<!--)(?:\s*\*/)?")
_CLOSING = re.compile(r"(?:/[/*]\s{0,9})?(?:\]\]>|-->)(?:\s{0,9}\*/)?\Z")
_VOCABULARY = re.compile(r"\A(?:(?:https?:)?//(?:www\.)?schema\.org/|schema:)", re.I)


def parse_block(block: str) -> Any:
    """Raises ValueError, with a short reason, for what is not JSON-LD."""
    if opening := _OPENING.match(block):
        block = _CLOSING.sub("", block[opening.end() :])
    if not block.strip():
        raise ValueError("the script is empty")
    try:
        data = json.loads(block, strict=False)
    except json.JSONDecodeError as error:
        raise ValueError(f"{error.msg}, near {block[max(error.pos - 30, 0) : error.pos + 30]!r}") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(data, dict | list):
        raise ValueError("it is neither an object nor a list")
    return data


def top_items(document: Document) -> list[Item]:
    """The items that no other holds, those of a @graph included."""
    items = list(document.microdata)
    for block in document.json_ld:
        with suppress(ValueError, RecursionError):
            items += _top_level(parse_block(block))
    return items


def schema_types(document: Document) -> list[str]:
    """The types of the top-level items, sorted."""
    kinds = {kind for item in top_items(document) for kind in types_of(item)}
    return sorted(kind for kind in kinds if kind.isprintable() and " " not in kind)


def types_of(item: Item) -> list[str]:
    """Those of schema.org by their bare names, and others as they are written."""
    return [term(kind) for kind in several(item.get("@type")) if kind and isinstance(kind, str)]


def term(name: str) -> str:
    return _VOCABULARY.sub("", name.strip())


def several(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _top_level(data: Any) -> Iterator[Item]:
    for item in several(data):
        if isinstance(item, dict) and "schema.org" in str(item.get("@context") or "schema.org").lower():
            yield item
            yield from _top_level(item.get("@graph"))
