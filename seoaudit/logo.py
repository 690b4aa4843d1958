"""The logo of a client's report."""

from base64 import b64encode
from pathlib import Path

from seoaudit.errors import UsageError

MAX_BYTES = 1_000_000
_SIGNS = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}


def logo_url(name: str) -> str:
    """As a data URL. In an img element, an SVG runs no script and loads nothing."""
    try:
        with Path(name).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read the logo {name}: {error.strerror}") from None
    kind = next(
        (kind for sign, kind in _SIGNS.items() if data.startswith(sign)), "svg+xml" if b"<svg" in data else None
    )
    if kind is None or len(data) > MAX_BYTES:
        raise UsageError(f"the logo {name} has to be a PNG, JPEG, GIF, WebP or SVG file of up to 1 MB")
    return f"data:image/{kind};base64,{b64encode(data).decode()}"
