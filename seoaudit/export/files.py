"""Writes a run's exports."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from seoaudit.errors import AuditError
from seoaudit.export.csv import write_csv
from seoaudit.store.reader import columns, rows
from seoaudit.store.runs import Run
from seoaudit.store.views import VIEWS


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A path to write to, which takes the file's place only once it is whole."""
    draft = file.with_name(f".{file.name}.part")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise AuditError(f"cannot write {file}: {error.strerror}") from error


def export(run: Run, names: Iterable[str], folder: Path) -> list[str]:
    """Returns the names of the files."""
    written = []
    for name in names:
        with replacing(folder / f"{name}.csv") as draft:
            write_csv(draft, columns(run, VIEWS[name]), rows(run, VIEWS[name]))
        written.append(f"{name}.csv")
    return written


def write_summary(summary: dict[str, Any], folder: Path) -> None:
    with replacing(folder / "summary.json") as draft:
        draft.write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
