"""What one sitemap, feed or plain list of URLs yields."""

from msgspec import Struct


class Entry(Struct, gc=False):
    loc: str
    lastmod: str | None = None
    alternates: tuple[tuple[str, str], ...] = ()  # hreflang code and href
    images: int = 0
    news_date: str | None = None


class Sitemap(Struct):
    format: str  # urlset, sitemapindex, rss, atom, text, html, empty or unknown
    entries: list[Entry] = []
    size: int = 0
    namespace: str | None = None
    syntax_error: str | None = None
    too_large: bool = False
