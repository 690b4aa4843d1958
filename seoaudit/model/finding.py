"""What a rule reports."""

from enum import StrEnum

from msgspec import Struct

from seoaudit.text import storable_text

DETAIL_LIMIT = 2000


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTICE = "notice"

    @property
    def rank(self) -> int:
        """0 for the worst."""
        return list(Severity).index(self)


class Hit:
    """A rule's evidence. `target` is the thing at fault where a page can have several: a URL, a value, a name."""

    __slots__ = ("evidence", "severity", "target", "url_id")

    def __init__(
        self, target: str | None = None, *, severity: Severity | None = None, url_id: int = 0, **evidence: object
    ) -> None:
        self.target = storable_text(target) if target else ""
        self.severity = severity
        self.url_id = url_id
        self.evidence = evidence

    @property
    def detail(self) -> str:
        parts = (
            f"{name.replace('_', ' ')}: {', '.join(map(str, value)) if isinstance(value, list | tuple) else value}"
            for name, value in self.evidence.items()
            if value is not None
        )
        return storable_text("; ".join(parts)[:DETAIL_LIMIT])


class Finding(Struct, gc=False):
    """One fault. Its identity is its rule, its URL and its target."""

    rule: str
    severity: Severity
    category: str
    target: str = ""
    detail: str = ""
    origin: str = "page"  # or "site", "search" or "pipeline": analysing a run again keeps what pipelines found
