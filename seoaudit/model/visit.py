"""A URL's place in the frontier, and what comes back from it."""

from enum import IntEnum
from typing import Any

from msgspec import Struct

from seoaudit.model.document import Link
from seoaudit.model.finding import Finding
from seoaudit.model.page import Page, Reason
from seoaudit.model.sitemap import Sitemap


class Role(IntEnum):
    """One address has a row for each role that it is met in. The numbers are stored."""

    URL = 0
    SITEMAP = 1
    GUESSED_SITEMAP = 2
    PROBE = 3
    ROBOTS = 4
    BROWSER = 5  # a request made on the browser's behalf, which has no row


class Want(IntEnum):
    NOTHING = 0
    STATUS = 1
    BODY = 2


class Visit(Struct, gc=False):
    url: str
    want: int = Want.NOTHING
    internal: bool = False
    page: bool = False
    depth: int | None = None
    reason: Reason | None = None  # why nothing is wanted
    role: int = Role.URL
    listed: bool = False  # the user named it
    spared: bool = False  # the depth limit does not apply
    first: bool = False  # it settles what the site is, so the rest waits for it
    hops: int = 0  # redirects, or sitemap index levels, that led here
    via: str | None = None  # where the redirect chain begins whose cookies it needs
    id: int = 0

    @property
    def key(self) -> str:
        return f"{self.role:d} {self.url}" if self.role else self.url

    def adds_to(self, known: "Visit") -> bool:
        return (
            self.want > known.want
            or (self.depth is not None and (known.depth is None or self.depth < known.depth))
            or self.page > known.page
            or self.internal > known.internal
            or self.listed > known.listed
            or self.spared > known.spared
            or self.first > known.first
            or self.hops < known.hops
            or (not known.want and self._explains_better(known))
        )

    def _explains_better(self, known: "Visit") -> bool:
        """A page's reason comes before a resource's. Among equals any fixed order will do."""
        if self.page != known.page:
            return self.page
        return self.reason is not None and (known.reason is None or self.reason < known.reason)

    def absorb(self, other: "Visit") -> None:
        """Merge another sighting of the same URL, so that the order of sightings does not matter."""
        if other._explains_better(self):
            self.reason = other.reason
        if other.depth is not None and (self.depth is None or other.depth < self.depth):
            self.depth = other.depth
        self.want = max(self.want, other.want)
        self.hops = min(self.hops, other.hops)
        self.page |= other.page
        self.internal |= other.internal
        self.listed |= other.listed
        self.spared |= other.spared
        self.first |= other.first


class Site(Struct):
    """What a run learns about its site at the start, and keeps."""

    hosts: list[str] = []
    private: bool | None = None
    home: str | None = None
    home_has_login: bool = False
    blanket_noindex: str | None = None
    credential_origin: str | None = None
    known_only: bool = False  # discovery=known, and there is a baseline to know pages from
    in_full: str | None = None  # why a delta run carries nothing forward
    verifies: int | None = None  # the run whose findings this passing one rechecks


class Result(Struct):
    """All that commits together for one visit."""

    visit: Visit
    page: Page
    links: list[Link] = []
    found: list[Visit] = []
    findings: list[Finding] = []
    custom: dict[str, Any] = {}
    sitemap: Sitemap | None = None
    body: bytes | None = None
    dom: str | None = None
