"""The config file: options, thresholds and rule switches."""

import tomllib
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from seoaudit.errors import UsageError
from seoaudit.limits import Limits
from seoaudit.model import Severity
from seoaudit.options import Patterns, explain, unknown

_FILE_OPTIONS = ("urls", "robots_file", "browser_state", "out")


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


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid")

    options: dict[str, Any] = {}
    thresholds: Limits = Limits()
    rules: dict[str, RuleSetting] = {}
    overrides: list[Override] = []

    @classmethod
    def read(cls, name: str | None) -> Self:
        if name is None:
            return cls()
        file = Path(name).expanduser()
        try:
            config = cls.model_validate(tomllib.loads(read_text(file)))
        except tomllib.TOMLDecodeError as error:
            raise UsageError(f"{file}: {error}") from None
        except ValidationError as error:
            strangers = [str(fault["loc"][-1]) for fault in error.errors() if fault["type"] == "extra_forbidden"]
            known = [*cls.model_fields, *Limits.model_fields, *RuleSetting.model_fields, *Override.model_fields]
            raise UsageError(
                f"{file}: {unknown('key', strangers[0], known) if strangers else explain(error)}"
            ) from None
        for option in config.options.keys() & _FILE_OPTIONS:
            config.options[option] = str(file.parent / Path(str(config.options[option])).expanduser())
        return config

    def stored(self) -> dict[str, Any]:
        """Without the options, which are stored apart, less their credentials."""
        return self.model_dump(mode="json", exclude_unset=True, exclude={"options"})


def read_text(file: Path) -> str:
    """A text file that the user gave us."""
    from w3lib.encoding import html_to_unicode

    try:
        return html_to_unicode("charset=utf-8", file.read_bytes())[1]  # a byte order mark wins
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from None
