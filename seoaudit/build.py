"""A static build on disk, read as a static host would serve it."""

import os
from pathlib import Path
from urllib.parse import unquote

from seoaudit import urls

# What these look at comes from the server, which a build does not have yet.
SERVER_RULES = (
    *("hsts-missing", "csp-missing", "nosniff-missing", "framing-unrestricted", "referrer-policy-weak"),
    *("server-version-exposed", "cookie-flags-missing", "tls-certificate-invalid", "tls-certificate-expiring"),
    *("slow-first-byte", "not-compressed", "asset-cache-short", "cache-validator-missing", "page-on-http"),
    *("host-variants-not-unified", "missing-page-returns-200", "content-type-mismatch"),
)


def root_of(site_url: str) -> str:
    """The address of the build's top folder."""
    return site_url.removesuffix("/") + "/"


def file_for(folder: Path, site_url: str, url: str) -> Path | None:
    """/a/ is a/index.html, and /a is a or a.html. Nothing outside the folder is read, even through a symbolic link."""
    root = root_of(site_url)
    if not url.startswith(root):
        return None
    name = unquote(urls.path(url).removeprefix(urls.path(root)))
    if ".." in name.split("/"):  # from an escaped slash, which a URL parser leaves alone
        return None
    for candidate in [f"{name}index.html"] if not name or name.endswith("/") else [name, f"{name}.html"]:
        if "\0" not in candidate and os.path.isfile(file := folder / candidate.lstrip("/")):  # noqa: PTH113 - never raises
            return file if file.resolve().is_relative_to(folder.resolve()) and _spelt_so(folder, file) else None
    return None


def _spelt_so(folder: Path, file: Path) -> bool:
    """A developer's disk may ignore letter case, where the server will not."""
    while file != folder:
        other = file.with_name(file.name.swapcase())
        if other != file and other.exists() and other.samefile(file) and file not in file.parent.iterdir():
            return False
        file = file.parent
    return True
