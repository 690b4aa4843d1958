"""A failed export never leaves half a file in place of a good one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from seoaudit.errors import AuditError


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A path to write to, which takes the file's place only once it is whole."""
    draft = file.with_name(f".{file.name}.{os.getpid()}.part")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise AuditError(f"cannot write {file}: {error.strerror}") from error


@contextmanager
def writing(file: Path) -> Iterator[TextIO]:
    with replacing(file) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
        yield stream
