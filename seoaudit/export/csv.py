"""CSV that spreadsheets open rightly, and never run."""

import csv
import json
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TextIO

from seoaudit.export.atomic import writing

_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip(" \n").startswith(_FORMULA) else value
    if isinstance(value, bool):
        return "true" if value else "false"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def write_csv(file: Path, columns: list[str], rows: Iterable[Iterable[object]]) -> None:
    with writing(file) as stream:
        stream.write("\ufeff")
        write_rows(stream, chain([columns], rows))


def write_rows(stream: TextIO, rows: Iterable[Iterable[object]]) -> None:
    csv.writer(stream).writerows(map(cell, row) for row in rows)
