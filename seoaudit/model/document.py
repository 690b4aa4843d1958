"""What one parse of an HTML document yields."""

from enum import IntEnum
from functools import cached_property
from typing import Any

from msgspec import Struct


class Kind(IntEnum):
    """How one URL refers to another. The numbers are stored."""

    ANCHOR = 0
    CANONICAL = 1
    HREFLANG = 2
    NEXT = 3
    PREV = 4
    AMP = 5
    MOBILE = 6
    IMAGE = 10
    SCRIPT = 11
    STYLESHEET = 12
    FONT = 13
    MEDIA = 14
    DOCUMENT = 15
    FRAME = 16
    ICON = 17
    SOCIAL_IMAGE = 18
    REQUEST = 19
    SITEMAP_ENTRY = 30
    SITEMAP_CHILD = 31
    SITEMAP_HREFLANG = 32

    @cached_property
    def is_resource(self) -> bool:
        return Kind.IMAGE <= self <= Kind.REQUEST


ANCHOR = Kind.ANCHOR  # for loops over all links: before Python 3.12, looking a member up is slow


class Position(IntEnum):
    """The part of a page that holds a link. The numbers are stored."""

    CONTENT = 0
    NAVIGATION = 1
    HEADER = 2
    FOOTER = 3
    ASIDE = 4


class Mark:
    """The bits of `Link.marks`. Plain integers, since flag enums are slow on a million links."""

    NOFOLLOW = 1  # rel holds nofollow, ugc or sponsored
    MALFORMED = 2  # the href cannot be parsed
    FRAGMENT = 4
    IMAGE_ONLY = 8  # holds an image and no text
    UNNAMED = 16  # no text, alt, title or label
    BLOCKING = 32  # a script or stylesheet that delays first paint
    IN_CONTENT = 64
    ACTION = 128  # the markup says that following it changes something
    STRIPPED = 256  # `url` lacks parameters that the href has
    FALLBACK = 512  # one of several candidates, which a browser may never load
    LINKED = 1024  # a document that an anchor leads to, which the page does not load


class Link(Struct, array_like=True, gc=False):
    """One reference from a document. `url` is absolute, without fragment, and None unless it is http or https."""

    kind: Kind
    href: str
    url: str | None
    internal: bool = False
    text: str = ""
    rel: str = ""
    marks: int = 0
    position: Position = Position.CONTENT
    owner: str | None = None  # the entry that a sitemap's hreflang belongs to, or the unnamed link around an image


class Tag(Struct, array_like=True):
    text: str
    in_head: bool = True


class Heading(Struct, array_like=True):
    level: int
    text: str
    from_alt: bool = False


class Canonical(Struct):
    href: str
    url: str | None
    in_head: bool = True
    in_header: bool = False
    voided_by: str = ""

    @property
    def counts(self) -> bool:
        """Whether a search engine takes notice of it."""
        return self.url is not None and self.in_head and not self.voided_by


class Alternate(Struct):
    """One hreflang annotation."""

    code: str
    href: str
    url: str | None
    in_head: bool = True
    in_header: bool = False
    misuse: str = ""

    @property
    def counts(self) -> bool:
        return self.url is not None and self.in_head and not self.misuse


class Directive(Struct):
    """One rule of a robots meta tag or X-Robots-Tag header. `agent` is "robots" where none is named."""

    agent: str
    name: str
    value: str = ""
    in_header: bool = False
    in_head: bool = True


class Form(Struct):
    action: str | None
    has_password: bool


class Image(Struct, omit_defaults=True):
    """One `<img>` occurrence. `url` is None for a data URL or no source."""

    url: str | None
    alt: str | None
    width: int | None = None
    height: int | None = None
    sized: bool = False
    lazy: bool = False
    candidates: list[str] = []
    modern_choice: bool = False

    @property
    def alt_state(self) -> str:
        if self.alt is None:
            return "missing"
        return "present" if self.alt.strip() else "whitespace" if self.alt else "empty"


class Content(Struct):
    """The main block of a page."""

    method: str
    selector: str
    text: str
    word_count: int
    headings: list[Heading] = []


class Document(Struct, omit_defaults=True):
    titles: list[Tag] = []
    descriptions: list[Tag] = []
    keywords: str | None = None
    directives: list[Directive] = []
    meta_robots: str | None = None
    canonicals: list[Canonical] = []
    alternates: list[Alternate] = []
    refresh: str | None = None
    bases: list[str] = []
    viewports: list[str] = []
    social: dict[str, str] = {}  # og:* and twitter:*, the first of each
    meta: dict[str, str] = {}  # every other named or http-equiv meta tag
    lang: str | None = None
    amp: bool = False
    doctype: bool = False
    head_breaker: str | None = None  # the element, or "text", that ended the head early
    head_noscript: list[str] = []  # elements in a noscript of the head that a head may not hold
    headings: list[Heading] = []
    links: list[Link] = []
    images: list[Image] = []
    forms: list[Form] = []
    ids: list[str] = []
    names: list[str] = []  # of <a name>, which fragments also reach
    json_ld: list[str] = []
    microdata: list[dict[str, Any]] = []  # and RDFa
    counts: dict[str, int] = {}  # elements by tag name
    offsets: dict[str, int] = {}  # the byte at which key markup begins; only in very large documents
    depth: int | None = None  # levels of nesting; None for a shallow document
    skeleton: int = 0  # a hash of the body's outline
    meta_charsets: list[str] = []
    nosnippet_tags: list[str] = []  # of the elements with data-nosnippet
    plugins: list[str] = []
    bare_pictures: int = 0
    pseudo_links: dict[str, str] = {}  # internal URLs that something other than an href of an anchor leads to, and how
    schema_types: list[str] = []
    selector_missed: bool = False  # the user's content selector matched nothing
    text: str = ""
    word_count: int = 0
    content: Content | None = None
    content_hash: int | None = None
    signature: bytes | None = None
    size: int = 0  # bytes, as UTF-8
    script_sign: str | None = None  # why scripts may change the page
    needs_browser: str | None = None  # why it is plain that scripts supply the content

    @property
    def title(self) -> str | None:
        return self.titles[0].text if self.titles else None

    @property
    def description(self) -> str | None:
        return self.descriptions[0].text if self.descriptions else None

    @property
    def main_text(self) -> str:
        return self.content.text if self.content else self.text

    @property
    def main_word_count(self) -> int:
        return self.content.word_count if self.content else self.word_count

    def heading(self, level: int) -> str | None:
        """The first heading of that level that says something; empty if all are blank; None if there is none."""
        texts = [heading.text for heading in self.headings if heading.level == level]
        return next(filter(None, texts), "") if texts else None
