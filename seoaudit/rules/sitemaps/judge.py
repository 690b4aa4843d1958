"""What is wrong with one sitemap. A fault that many entries share is reported once."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime

from seoaudit import urls
from seoaudit.limits import Limits
from seoaudit.model import Hit, Severity, Sitemap

_DAY = 86_400
_EXTENSION_LIMIT = 1000
_UNIFORM_FROM = 20
_NAMESPACE = re.compile(r"https?://www\.(?:sitemaps\.org|google\.com)/schemas/sitemap/0\.(?:9|84)/?")
_W3C_DATE = re.compile(r"\d{4}(?:-\d\d(?:-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?)?)?")


def report(faulty: list[str], target: str | None = None) -> Iterator[Hit]:
    if faulty:
        yield Hit(target, entries=len(faulty), such_as=[text[:300] for text in faulty[:3]])


def _moment(text: str) -> float | None:
    if not _W3C_DATE.fullmatch(text):
        return None
    try:
        moment = datetime.fromisoformat(text + "0000-01-01"[len(text) :])
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def syntax(sitemap: Sitemap) -> Iterator[Hit]:
    if error := sitemap.syntax_error:
        # Search engines read past what comes before the declaration.
        mild = "declaration allowed only at the start" in error and sitemap.entries
        yield Hit(severity=Severity.WARNING if mild else None, error=error, entries_read=len(sitemap.entries))


def wrong_format(sitemap: Sitemap) -> Iterator[Hit]:
    if sitemap.syntax_error or sitemap.too_large:
        return
    if sitemap.format in ("html", "unknown"):
        yield Hit(found="an HTML page" if sitemap.format == "html" else "no sitemap, feed or list of URLs")
    elif sitemap.format in ("urlset", "sitemapindex") and not _NAMESPACE.fullmatch(sitemap.namespace or ""):
        yield Hit(namespace=sitemap.namespace or "none")


def empty(sitemap: Sitemap) -> Iterator[Hit]:
    if not (sitemap.entries or sitemap.syntax_error or sitemap.too_large or any(wrong_format(sitemap))):
        yield Hit(format=sitemap.format, bytes=sitemap.size)


def too_many(sitemap: Sitemap, limits: Limits) -> Iterator[Hit]:
    if len(sitemap.entries) > limits.sitemap_max_urls:
        yield Hit(entries=len(sitemap.entries), limit=limits.sitemap_max_urls)


def invalid_locs(sitemap: Sitemap) -> Iterator[Hit]:
    relative_ok = sitemap.format == "atom"
    return report([] if relative_ok else [x.loc for x in sitemap.entries if not urls.web_url(x.loc)])


def invalid_lastmods(sitemap: Sitemap, now: float) -> Iterator[Hit]:
    stamps = [(entry.lastmod, _moment(entry.lastmod)) for entry in sitemap.entries if entry.lastmod]
    yield from report([text for text, moment in stamps if moment is None], "not a W3C date")
    # A day's grace covers every time zone.
    yield from report([text for text, moment in stamps if moment and moment > now + _DAY], "in the future")


def uniform_lastmod(sitemap: Sitemap, limits: Limits) -> Iterator[Hit]:
    total = len(sitemap.entries)
    if sitemap.format == "urlset" and total >= _UNIFORM_FROM:
        [(stamp, count)] = Counter(entry.lastmod for entry in sitemap.entries).most_common(1)
        if stamp and _moment(stamp) and 100 * count > limits.lastmod_uniform_percent * total:
            yield Hit(lastmod=stamp, entries=count, of=total)


def extension_limits(sitemap: Sitemap, now: float) -> Iterator[Hit]:
    news = [(entry.loc, _moment(entry.news_date)) for entry in sitemap.entries if entry.news_date is not None]
    if len(news) > _EXTENSION_LIMIT:
        yield Hit("too much news", entries=len(news), limit=_EXTENSION_LIMIT)
    # Two days, and one more since a date without a time stands for its first moment.
    yield from report([loc for loc, moment in news if moment and moment < now - 3 * _DAY], "old news")
    yield from report([entry.loc for entry in sitemap.entries if entry.images > _EXTENSION_LIMIT], "too many images")
