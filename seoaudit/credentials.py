"""Logins for a protected site. They live in memory: only an `env:` or `file:` reference to one is ever stored."""

import json
import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from typing import Any, Self

from seoaudit import urls
from seoaudit.config import credential_file, read_text, require_utf8
from seoaudit.errors import UsageError
from seoaudit.options import CREDENTIALS, Options

WITHHELD = "(not stored)"
_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.A)


@dataclass(repr=False)
class Credentials:
    headers: dict[str, str] = field(default_factory=dict)
    cookies: list[dict[str, Any]] = field(default_factory=list)
    state: dict[str, Any] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.headers or self.cookies or self.state)

    @classmethod
    def load(cls, options: Options) -> Self:
        credentials = cls()
        for name in CREDENTIALS:
            if (value := getattr(options, name)) is not None:
                try:
                    getattr(credentials, f"_read_{name}")(_reveal(name, value))
                except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                    form = Options.model_fields[name].description
                    raise UsageError(f"{name} cannot be read. Expected: {form}; or file:PATH or env:NAME") from None
        return credentials

    def cookies_for(self, url: str) -> dict[str, str]:
        host = f".{urls.hostname(url)}"
        return {
            cookie["name"]: cookie["value"]
            for cookie in self.cookies
            if (not cookie.get("domain") or host.endswith("." + cookie["domain"].lower().lstrip(".")))
            and f"{urls.path(url)}/".startswith(cookie.get("path", "").rstrip("/") + "/")
        }

    def seed(self, origin: str | None) -> dict[str, Any]:
        """What the scripts of that origin would find in a logged-in browser."""
        hidden = {cookie["name"] for cookie in self.cookies if cookie.get("httpOnly")}
        cookies = self.cookies_for(f"{origin}/") if origin else {}
        stored = (entry.get("localStorage", []) for entry in self.state.get("origins", ()) if entry["origin"] == origin)
        visible = "; ".join(f"{name}={value}" for name, value in cookies.items() if name not in hidden)
        return {"origin": origin, "cookies": visible, "storage": next(stored, [])}

    def may_share(self, set_cookie: str) -> bool:
        """Whether a browser, which sends a cookie to every port of its host, may have one that the server sets."""
        name, *attributes = (part.partition("=")[0].strip() for part in set_cookie.split(";"))
        return "httponly" not in map(str.lower, attributes) and all(name != given["name"] for given in self.cookies)

    def _read_auth(self, text: str) -> None:
        (line,) = text.splitlines()
        user, password = line.split(":", 1)
        self.headers["Authorization"] = "Basic " + b64encode(f"{user}:{password}".encode()).decode()

    def _read_headers(self, text: str) -> None:
        pairs = json.loads(text).items() if text.startswith("{") else (line.split(":", 1) for line in _lines(text))
        for name, value in pairs:
            _check(name.strip(), str(value).strip())
            if name.strip().lower() == "cookie":
                self._read_cookies(value.strip())
            else:
                self.headers[name.strip()] = str(value).strip()

    def _read_cookies(self, text: str) -> None:
        if text.startswith(("{", "[")):
            data = json.loads(text)
            if isinstance(data, dict) and isinstance(data.get("cookies"), list):  # a browser's saved state
                data = data["cookies"]
            cookies = data if isinstance(data, list) else [{"name": k, "value": str(v)} for k, v in data.items()]
        elif re.search(r"\t(?:TRUE|FALSE)\t", text, re.I):
            rows = (line.strip().split("\t") for line in _lines(text.replace("#HttpOnly_", "")))
            cookies = [{"domain": d, "path": p, "name": n, "value": "\t".join(v)} for d, _, p, _, _, n, *v in rows]
        else:
            pieces = re.sub(r"(?i)^cookie:", "", ";".join(_lines(text))).split(";")
            pairs = (piece.split("=", 1) for piece in pieces if piece.strip())
            cookies = [{"name": name.strip(), "value": value.strip()} for name, value in pairs]
        for cookie in cookies:
            _check("cookie", cookie["name"] + cookie["value"] + cookie.get("domain", "") + cookie.get("path", ""))
        self.cookies += cookies

    def _read_browser_state(self, text: str) -> None:
        self.state = json.loads(text)
        self._read_cookies(json.dumps(self.state["cookies"]))


def storable(options: Options) -> dict[str, Any]:
    """The options as a run keeps them."""
    stored = options.model_dump(mode="json")
    for name in CREDENTIALS:
        if (value := stored[name]) is not None and not value.startswith("env:"):
            file = credential_file(name, value)
            stored[name] = f"file:{file.absolute()}" if file else WITHHELD
    return stored


def _reveal(name: str, value: str) -> str:
    if value == WITHHELD:
        raise UsageError(f"this run was started with {name}, which is never stored: give it again")
    if value.startswith("env:"):
        if not os.environ.get(value[4:]):
            raise UsageError(f"{name}: the environment variable {value[4:]} is not set")
        value = os.environ[value[4:]]
    file = credential_file(name, value)
    text = (read_text(file) if file else value).strip()
    require_utf8("".join(_lines(text)), file or name)
    if file and not text:
        raise UsageError(f"{name}: {file} is empty")
    return text


def _lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#")]


def _check(name: str, value: str) -> None:
    if not _TOKEN.fullmatch(name) or not value.isprintable():
        raise ValueError(name)
