"""Uploaded lists. A process with limits reads them, since a small workbook can unfold to any size."""

import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import Base64Bytes, BaseModel, Field

from seoaudit.errors import UsageError

MAX_UPLOAD = 5_000_000
_SECONDS, _MEMORY = 30, 1_500_000_000
_one_at_a_time = threading.Lock()


class Upload(BaseModel):
    name: str = Field(max_length=255)
    content: Base64Bytes = Field(description="A text, CSV or xlsx file of up to 5 MB, in base64")


@contextmanager
def list_file(upload: Upload | None, most: int) -> Iterator[dict[str, str]]:
    """The option `urls`. The file is named by its URLs, so that runs of one list are alike, and the run keeps them."""
    if not upload:
        yield {}
        return
    with _one_at_a_time:
        lines = _addresses(upload, most)
        (file := Path("audits", "uploads", sha256(lines).hexdigest()).absolute()).parent.mkdir(
            exist_ok=True, parents=True
        )
        file.write_bytes(b"url\n" + lines)
        try:
            yield {"urls": str(file)}
        finally:
            file.unlink()


def _addresses(upload: Upload, most: int) -> bytes:
    unfit = UsageError(f"{upload.name} cannot be read, or is too large: save it as CSV, of up to 5 MB")
    if len(upload.content) > MAX_UPLOAD:
        raise unfit
    suffix = Path(upload.name).suffix
    with TemporaryDirectory() as folder:
        (file := Path(folder, "list" + suffix * (suffix[1:].isalnum() and len(suffix) < 10))).write_bytes(
            upload.content
        )
        try:
            done = subprocess.run(
                [sys.executable, "-Wignore", "-m", __name__, file], capture_output=True, timeout=_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise unfit from None
    if done.returncode == UsageError.exit_code:
        raise UsageError(done.stderr.decode(errors="replace").strip().replace(str(file), upload.name))
    if done.returncode:
        raise unfit
    if done.stdout.count(b"\n") > most:
        raise UsageError(f"{upload.name} has over {most:,} addresses, which is this server's limit")
    return done.stdout


if __name__ == "__main__":
    from seoaudit.lists import read_urls

    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    try:
        print(*read_urls(sys.argv[1]), sep="\n")
    except UsageError as error:
        sys.stderr.buffer.write(str(error).encode(errors="replace"))
        sys.exit(error.exit_code)
