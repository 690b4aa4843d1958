"""The robots.txt of each host that serves pages."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import FromClause, case, func, select

from seoaudit import urls
from seoaudit.extract.robots import Robots
from seoaudit.model import Hit, Outcome
from seoaudit.rules.tables import Condition, RunTables
from seoaudit.store.schema import hosts
from seoaudit.text import digest


def looks_like_html(body: bytes) -> bool:
    return body.removeprefix(b"\xef\xbb\xbf").lstrip()[:9].lower().startswith((b"<!doctype", b"<html", b"<head"))


@dataclass
class RobotsFile:
    origin: str
    body: bytes = b""
    status: int | None = 200
    problem: str | None = None
    open_pages: int = 0  # crawled pages that Googlebot may fetch
    host_id: int = 0

    @property
    def url(self) -> str:
        return f"{self.origin}/robots.txt"

    @cached_property
    def robots(self) -> Robots:
        return Robots(self.body)

    @property
    def is_html(self) -> bool:
        return looks_like_html(self.body)

    def root_rule(self, agent: str = "googlebot") -> str | None:
        return self.robots.group(agent).barring(f"{self.origin}/")

    @property
    def shut(self) -> bool:
        """Googlebot may fetch nothing that was met, so whatever else the file says or bars is beside the point."""
        return bool(self.root_rule()) and not self.open_pages


def files(run: RunTables) -> Iterator[RobotsFile]:
    """A host that only redirects is left out: its robots.txt mostly redirects too."""
    source = run.source.c
    serving = (
        run.pages()
        .with_only_columns(source.host_id, func.count(case((source.disallowed.is_(None), 1))).label("allowed"))
        .where(source.redirect_id.is_(None), source.status.is_not(None) | (source.outcome == Outcome.BLOCKED.value))
        .group_by(source.host_id)
    )
    open_pages = {row.host_id: row.allowed for row in run.rows(serving)}
    asked = hosts.c.robots_status.is_not(None) | hosts.c.robots_problem.is_not(None)
    for row in run.rows(select(hosts).where(hosts.c.run_id == run.id, asked).order_by(hosts.c.id)):
        if row.id in open_pages:
            body = b"" if row.robots_problem else row.robots or b""
            yield RobotsFile(row.origin, body, row.robots_status, row.robots_problem, open_pages[row.id], row.id)


def distinct_files(run: RunTables) -> Iterator[RobotsFile]:
    """One file that is served with and without www, or under both schemes, counts once."""
    chosen: dict[tuple[object, ...], RobotsFile] = {}
    home = run.site.home and urls.origin(run.site.home)
    for file in files(run):
        key = urls.site_of(file.url), file.status, file.problem, digest(file.body.decode("latin-1"))
        if key not in chosen or file.origin == home:
            chosen[key] = file
    yield from chosen.values()


def judged(run: RunTables, judge: Callable[[RobotsFile], Iterable[Hit]]) -> Iterator[Hit]:
    """A staging site's own robots.txt is a stand-in, unless it lets search engines in."""
    for file in distinct_files(run):
        if not (is_stand_in(run) and (file.root_rule() or not file.body)):
            yield from judge(file)


def is_stand_in(run: RunTables) -> bool:
    return bool(run.options.staging_for and not run.options.robots_file)


def singled_out(run: RunTables, url: FromClause) -> Condition:
    """The URL is disallowed, and not just because its whole host is."""
    shut = [file.host_id for file in files(run) if file.shut]
    return url.c.disallowed.is_not(None) & url.c.host_id.not_in(shut)
