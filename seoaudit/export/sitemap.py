"""An XML sitemap of the indexable pages. https://www.sitemaps.org/protocol.html"""

from collections.abc import Iterator
from html import escape
from itertools import count

from sqlalchemy import select

from seoaudit import urls
from seoaudit.build import root_of
from seoaudit.export.atomic import writing
from seoaudit.export.files import Audit
from seoaudit.extract.page import HTML_TYPES
from seoaudit.store import schema
from seoaudit.store.runs import Run

MAX_URLS = 50_000
MAX_BYTES = 50_000_000
MAX_LENGTH = 2047
_OPENING = '<?xml version="1.0" encoding="UTF-8"?>\n<{} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'


def write_sitemap(audit: Audit) -> list[str]:
    """sitemap.xml lists the pages, or else the numbered files that do."""
    addresses, folder = _addresses(audit.run), audit.folder
    url = first = next(addresses, None)
    parts: list[str] = []
    while url or not parts:
        parts.append(f"sitemap-{len(parts) + 1}.xml")
        with writing(folder / parts[-1]) as stream:
            size, entries = stream.write(_OPENING.format("urlset")), 0
            while (
                url
                and entries < MAX_URLS
                and size + len(entry := f"<url><loc>{escape(url)}</loc></url>\n") < MAX_BYTES - 20
            ):
                size, entries, url = size + stream.write(entry), entries + 1, next(addresses, None)
            stream.write("</urlset>\n")
    if len(parts) == 1:
        (folder / parts.pop()).replace(folder / "sitemap.xml")
    else:
        root = root_of(audit.run.options.site_url or urls.origin(_live(audit.run, audit.run.site.home or str(first))))
        with writing(folder / "sitemap.xml") as stream:
            stream.write(_OPENING.format("sitemapindex"))
            stream.writelines(f"<sitemap><loc>{escape(root)}{name}</loc></sitemap>\n" for name in parts)
            stream.write("</sitemapindex>\n")
    for number in count(max(len(parts), 1) + 1):  # what an earlier, larger export left
        if not (stale := folder / f"sitemap-{number}.xml").exists():
            break
        stale.unlink()
    return ["sitemap.xml", *parts]


def _addresses(run: Run) -> Iterator[str]:
    url = schema.urls.c
    query = select(url.url).filter_by(run_id=run.id, status=200).where(url.page, url.indexable)
    found = run.database.stream(query.where(url.content_type.in_(HTML_TYPES)).order_by(url.url, url.hash))
    return (address for row in found if len(address := _live(run, row.url)) <= MAX_LENGTH)


def _live(run: Run, url: str) -> str:
    """A staging site's sitemap is for the live one."""
    live = run.options.staging_for
    return urls.origin(live) + urls.path_and_query(url) if live and urls.site_of(url) in run.site.hosts else url
