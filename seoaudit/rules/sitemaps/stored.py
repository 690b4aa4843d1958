"""The sitemaps that a run has read."""

from collections.abc import Callable, Iterable, Iterator

from sqlalchemy import select

from seoaudit.model import Hit, Role, Sitemap
from seoaudit.rules.tables import RunTables
from seoaudit.store.blobs import unpack
from seoaudit.store.schema import AnyRow, facts

FEEDS = ("rss", "atom")
NO_SITEMAP = ("html", "unknown", "empty")
ROLES = [int(Role.SITEMAP), int(Role.GUESSED_SITEMAP)]


def sitemaps(run: RunTables) -> Iterator[tuple[AnyRow, Sitemap]]:
    """One at a time, each address once, without the guesses that proved to be something else."""
    source, seen = run.source.c, set()
    rows = run.rows(run.urls(source.url, source.role).where(source.role.in_(ROLES)).order_by(source.role, source.hash))
    for row in list(rows):
        blob = run.stored.database.scalar(select(facts.c.sitemap).filter_by(run_id=run.id, url_id=row.url_id))
        if blob and row.url not in seen:
            seen.add(row.url)
            sitemap = unpack(blob, Sitemap)
            if row.role == Role.SITEMAP or sitemap.format not in NO_SITEMAP or sitemap.too_large:
                yield row, sitemap


def judged(run: RunTables, judge: Callable[[Sitemap], Iterable[Hit]]) -> Iterator[Hit]:
    for row, sitemap in sitemaps(run):
        for hit in judge(sitemap):
            hit.url_id = row.url_id
            yield hit
