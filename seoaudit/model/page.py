"""What became of one URL."""

from enum import StrEnum

from msgspec import Struct

from seoaudit.model.document import Alternate, Canonical, Directive, Document
from seoaudit.model.rendering import Rendering

# The server turned the crawler away, which says nothing of what a visitor gets.
REFUSALS = (401, 403, 429, 999)


class Outcome(StrEnum):
    FETCHED = "fetched"
    FAILED = "failed"
    BLOCKED = "blocked"
    SKIPPED = "skipped"


class Reason(StrEnum):
    """Why a URL has no answer, or less than a whole one."""

    # fetched
    SHORT_BODY = "short_body"
    TOO_LARGE = "too_large"
    UNDECODABLE = "undecodable"
    CHALLENGE = "challenge"
    STATUS_ONLY = "status_only"
    TOO_MANY_LINKS = "too_many_links"
    NEEDS_BROWSER = "needs_browser"
    # failed
    TIMEOUT = "timeout"
    UNKNOWN_HOST = "unknown_host"
    DNS_FAILURE = "dns_failure"
    CONNECTION = "connection"
    TLS = "tls"
    PROTOCOL = "protocol"
    ERROR = "error"
    # blocked
    ROBOTS = "robots"
    ROBOTS_UNREACHABLE = "robots_unreachable"
    PRIVATE_ADDRESS = "private_address"
    # skipped
    MAX_PAGES = "max_pages"
    MAX_DEPTH = "max_depth"
    MAX_QUERY_VARIANTS = "max_query_variants"
    SCOPE = "scope"
    EXCLUDED = "excluded"
    NOT_KNOWN = "not_known"
    VALIDATE = "validate"
    ACTION = "action"
    NOFOLLOW = "nofollow"
    TRAP = "trap"
    URL_TOO_LONG = "url_too_long"
    REDIRECT_LIMIT = "redirect_limit"
    SITEMAP_LIMIT = "sitemap_limit"
    UNCHECKED = "unchecked"
    HOST_UNAVAILABLE = "host_unavailable"
    IGNORED = "ignored"


class Redirect(Struct):
    """One hop. `how` is "http", "meta", "header" or "js"; `url` is None where the location is unusable."""

    how: str
    location: str
    url: str | None
    permanent: bool


class Page(Struct, omit_defaults=True, dict=True):
    url: str
    outcome: Outcome = Outcome.FETCHED
    reason: Reason | None = None
    note: str | None = None
    status: int | None = None
    bounce_status: int | None = None  # of the redirect that set a cookie and led back here
    headers: dict[str, list[str]] = {}  # lower-case names; cookie values are removed
    content_type: str | None = None
    sniffed: str | None = None  # the media type that the first bytes suggest
    encoding: str | None = None
    encoding_declared: bool = False  # by the header, a byte order mark or the first 1024 bytes
    undecodable_bytes: bool = False
    size: int | None = None
    wire_size: int | None = None
    body_hash: int | None = None
    response_ms: int | None = None
    redirect: Redirect | None = None
    disallowed: str | None = None  # the robots.txt rule that bars Googlebot
    header_directives: list[Directive] = []
    header_canonicals: list[Canonical] = []
    header_alternates: list[Alternate] = []
    set_aside: str | None = None  # "header", "meta" or "both": a staging site's blanket noindex
    home: bool = False
    raw: Document | None = None
    rendered: Document | None = None
    rendering: Rendering | None = None

    @property
    def document(self) -> Document | None:
        return self.rendered or self.raw

    @property
    def doc(self) -> Document:
        """The document, for code that has made sure that there is one."""
        document = self.rendered or self.raw
        assert document is not None
        return document

    @property
    def title(self) -> str:
        return self.doc.title or ""

    def header(self, name: str) -> str | None:
        values = self.headers.get(name)
        return ", ".join(values) if values else None

    @property
    def observed(self) -> bool:
        """Whether this is a 200 HTML page that was seen whole, so that what it lacks is really missing."""
        return (
            self.status == 200
            and self.reason is None
            and self.redirect is None
            and bool(self.size)
            and self.raw is not None
            and (self.rendered is not None or self.raw.needs_browser is None)
        )

    @property
    def directives(self) -> list[Directive]:
        found = self.header_directives + (self.doc.directives if self.document else [])
        if self.raw and self.rendered:  # Google may not render a noindex page, so a script cannot lift that
            found += [d for d in self.raw.directives if d.name in ("noindex", "none") and d not in found]
        if self.set_aside:
            blanket = ("noindex", "nofollow", "none")
            kept = {"header": [False], "meta": [True], "both": []}[self.set_aside]
            return [d for d in found if d.name not in blanket or d.in_header in kept]
        return found

    @property
    def rules(self) -> dict[str, str]:
        """The directives that bind Googlebot, by name."""
        rules = {d.name: d.value for d in self.directives if d.agent in ("robots", "googlebot")}
        return rules | {"noindex": "", "nofollow": ""} if "none" in rules else rules

    @property
    def canonicals(self) -> list[Canonical]:
        return self.header_canonicals + (self.doc.canonicals if self.document else [])

    @property
    def canonical(self) -> str | None:
        """The canonical in force. Search engines ignore declarations that contradict each other."""
        targets = {canonical.url for canonical in self.canonicals if canonical.counts}
        return targets.pop() if len(targets) == 1 else None

    @property
    def alternates(self) -> list[Alternate]:
        return self.header_alternates + (self.doc.alternates if self.document else [])

    @property
    def indexability(self) -> tuple[bool | None, str | None]:
        """Whether Google may index the URL, and why not. None where that was not observed."""
        if self.disallowed:
            return False, "disallowed"
        if self.status is None or self.status in (429, 999) or self.reason is Reason.CHALLENGE:
            return None, None
        if self.redirect:
            return False, "redirect"
        if not 200 <= self.status < 300 or self.status == 204:
            return False, f"status {self.status}"
        if "noindex" in self.rules:
            return False, "noindex"
        if self.canonical not in (None, self.url):
            return False, "canonicalised"
        if self.reason and self.content_type in (None, "text/html", "application/xhtml+xml"):
            return None, None
        return True, None

    @property
    def indexable(self) -> bool | None:
        return self.indexability[0]
