"""The config file: options, thresholds and rule switches."""

import tomllib
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from seoaudit.errors import UsageError
from seoaudit.limits import Limits
from seoaudit.model import Severity
from seoaudit.options import CREDENTIALS, Options, Patterns, explain, unknown
from seoaudit.queries import Extraction, Search

_FILE_OPTIONS = ("urls", "robots_file", "out", "report_logo", "accepted", "build")


class RuleSetting(BaseModel):
    model_config = ConfigDict(extra="forbid")

    enabled: bool | None = None
    severity: Severity | None = None


class Override(BaseModel):
    """Thresholds and rule settings, for the whole site or for the URLs that match."""

    model_config = ConfigDict(extra="forbid")

    urls: Patterns = []
    thresholds: Limits = Limits()
    rules: dict[str, RuleSetting] = {}


class Accepted(BaseModel):
    """A finding's identity. The site's own URLs may be given as paths."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    rule: str
    url: str
    target: str = ""


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid")

    options: dict[str, Any] = {}
    thresholds: Limits = Limits()
    rules: dict[str, RuleSetting] = {}
    overrides: list[Override] = []
    accepted: list[Accepted] = []
    extract: dict[str, Extraction] = {}
    search: dict[str, Search] = {}

    @property
    def has_queries(self) -> bool:
        return bool(self.extract or self.search)

    @classmethod
    def read(cls, name: str | Path | None) -> Self:
        if name is None:
            return cls()
        file = Path(name).expanduser()
        try:
            data = tomllib.loads(read_text(file))
            require_utf8(str(data), file)
            config = cls.model_validate(data)
        except tomllib.TOMLDecodeError as error:
            raise UsageError(f"{file}: {error}") from None
        except ValidationError as error:
            strangers = [str(fault["loc"][-1]) for fault in error.errors() if fault["type"] == "extra_forbidden"]
            if misplaced := data.keys() & Options.model_fields.keys() - cls.model_fields.keys():
                raise UsageError(f"{file}: '{min(misplaced)}' belongs under [options]") from None
            known = [*cls.model_fields, *Limits.model_fields, *RuleSetting.model_fields, *Override.model_fields]
            known += [*Extraction.model_fields, *Search.model_fields]
            raise UsageError(
                f"{file}: {unknown('key', strangers[0], known) if strangers else explain(error)}"
            ) from None
        config.options = {name: _beside(file, name, value) for name, value in config.options.items()}
        return config

    def stored(self) -> dict[str, Any]:
        """Without the options, which are stored apart, less their credentials."""
        return self.model_dump(mode="json", exclude_unset=True, exclude={"options"})


def _beside(file: Path, name: str, value: Any) -> Any:
    """An option's value, with a file that it names taken from the config file's folder."""
    if not isinstance(value, str) or not value or value.startswith("~"):
        return value
    if name in CREDENTIALS and (secret := credential_file(name, value)):
        return f"file:{file.parent / secret}"
    return str(file.parent / value) if name in _FILE_OPTIONS else value


def credential_file(name: str, value: str) -> Path | None:
    """The file that a credential option refers to, if it does."""
    if value.startswith("file:") or (name == "browser_state" and not value.startswith(("{", "env:"))):
        return Path(value.removeprefix("file:")).expanduser()
    return None


def require_utf8(text: str, place: object) -> None:
    """Refuse a value in which `read_text` had to replace bytes."""
    if "\ufffd" in text:
        raise UsageError(f"{place}: the text is not UTF-8; save the file as UTF-8")


def read_text(file: Path) -> str:
    """A text file that the user gave us."""
    from w3lib.encoding import html_to_unicode

    try:
        return html_to_unicode("charset=utf-8", file.read_bytes())[1]  # a byte order mark wins
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from None
