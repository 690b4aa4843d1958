"""The structured data of a document, from JSON-LD and Microdata."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from seoaudit.model import Document


def schema_types(document: Document) -> list[str]:
    """The types of the top-level items, sorted."""
    items = list(document.microdata)
    for block in document.json_ld:
        with suppress(ValueError, RecursionError):
            items += _top_level(json.loads(block, strict=False))
    kinds = (kind for item in items for kind in _several(item.get("@type")))
    return sorted({kind.rpartition("/")[2] for kind in kinds if isinstance(kind, str) and kind.isprintable()})


def _several(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _top_level(data: Any) -> Iterator[dict[str, Any]]:
    for item in _several(data):
        if isinstance(item, dict):
            yield item
            yield from _top_level(item.get("@graph"))
