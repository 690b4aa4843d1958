"""The options that the web may set. None of them names a file, a module, a proxy or a database."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple, get_args, get_origin

from seoaudit import urls
from seoaudit.config import credential_file
from seoaudit.errors import UsageError
from seoaudit.options import CREDENTIALS, Options, unknown
from seoaudit.web.operator import Operator

BASIC = ("scope", "max_pages", "max_depth", "render")
ADVANCED = {
    "What is crawled": (
        *("sitemap", "include", "exclude", "strip_params", "max_query_variants", "resources", "external"),
        *("follow_nofollow", "skip_actions", "robots"),
    ),
    "Requests": ("concurrency", "delay", "timeout", "user_agent", "insecure"),
    "Browser": ("viewport", "wait_for", "locale", "timezone", "block", "scroll"),
    "Audit": ("content_selector", "staging_for", "audit", "keep_html"),
    "History": ("project_name", "mode", "discovery", "baseline"),
    "Login": CREDENTIALS,
}
ALLOWED = ("start", "listed", *BASIC, *(name for names in ADVANCED.values() for name in names))
OF_ONE_SITE = ("start", "listed", "sitemap", "staging_for", "project_name", "baseline", *CREDENTIALS)
_MOST = {"concurrency": 32, "timeout": 120}
_MAX_TEXT, _MAX_SECRET, _MAX_PATTERN = 8192, 60_000, 200  # characters
_MAX_ITEMS, _MAX_LISTED = 100, 1000


def screen(given: Mapping[str, Any]) -> None:
    """Before they are parsed, since parsing looks at the disk and compiles patterns."""
    for name, value in given.items():
        if name not in ALLOWED:
            closed = f"{name} cannot be set through the dashboard"
            raise UsageError(closed if name in Options.model_fields else unknown("option", name, ALLOWED))
        values = value if isinstance(value, list) else [value]
        if len(values) > (most := _MAX_LISTED if name == "listed" else _MAX_ITEMS):
            raise UsageError(f"{name} takes {most:,} values at most")
        for text in (str(value) for value in values if value is not None):
            _screen_text(name, text)


def _screen_text(name: str, text: str) -> None:
    patterns = name in ("include", "exclude", "strip_params")
    if len(text) > (longest := _MAX_PATTERN if patterns else _MAX_SECRET if name in CREDENTIALS else _MAX_TEXT):
        raise UsageError(f"{name} takes {longest:,} characters at most")
    if name in CREDENTIALS and (text.startswith("env:") or credential_file(name, text) or "\0" in text):
        raise UsageError(f"give {name} itself: the dashboard reads no files or variables of the server")
    if name == "start" and not urls.typed_url(text):
        raise UsageError("start: that is not an http or https address")
    if name in ("include", "exclude", "strip_params", "sitemap", "listed") and text.lstrip().startswith("["):
        raise UsageError(f"{name}: give a list as a list, and not as a text")
    if patterns and text.startswith("re:"):
        raise UsageError(f"{name}: use a glob such as /admin/*, since an expression could keep the server busy")


def check_limits(options: Options, operator: Operator) -> None:
    for name, most in (_MOST | {"max_pages": operator.max_pages}).items():
        if not 0 < getattr(options, name) <= most:
            raise UsageError(f"{name} is {most:,} at most on this server, and not 0")


def schema() -> dict[str, Any]:
    """For the API's description."""
    every = Options.model_json_schema()["properties"]
    return {"properties": {name: every[name] for name in ALLOWED}, "additionalProperties": False}


class Field(NamedTuple):
    name: str
    kind: str  # switch, choice, number, lines, secret or text
    help: str
    value: Any
    choices: tuple[str, ...]


def fields(names: tuple[str, ...], values: Mapping[str, Any]) -> Iterator[Field]:
    """A form's fields, from the options model."""
    for name in names:
        declared = Options.model_fields[name]
        form, default = get_origin(declared.annotation), declared.default
        kinds = {
            "switch": isinstance(default, bool),
            "choice": form is Literal,
            "number": isinstance(default, int | float) or name == "max_depth",
            "lines": form is list,
            "secret": name in CREDENTIALS,
        }
        kind = next((kind for kind, fits in kinds.items() if fits), "text")
        text = str(declared.description).replace("`", "").replace(", or re: and an expression", "")
        text = text.replace("several as a JSON list", "one a line").replace("File of a login", "A login")
        choices = get_args(declared.annotation) if form is Literal else ()
        yield Field(name, kind, text, values.get(name, default), choices)
