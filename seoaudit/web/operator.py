"""What the operator decides, and nobody can change through the web."""

from dataclasses import dataclass

from seoaudit.jobs.scrapyd import Node


@dataclass(frozen=True)
class Operator:
    public_url: str | None = None  # an origin
    allow_private: bool = False
    max_crawls: int = 3
    max_pages: int = 50_000
    scrapyd: Node | None = None
    browser: str | None = None
