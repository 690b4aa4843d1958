"""One process's dealings with the store: it hands in results and leases more, in a single transaction."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from operator import add
from typing import Any, NamedTuple, TypeVar
from uuid import uuid4

import msgspec
from sqlalchemy import ColumnElement, Connection, func, select, update

from seoaudit.errors import AlreadyFinished, AuditError, UsageError
from seoaudit.model import Kind, Outcome, Reason, Result, Site, Visit
from seoaudit.scope import Scope
from seoaudit.shares import Claim
from seoaudit.store import crew
from seoaudit.store.bulk import chunks, insert, upsert
from seoaudit.store.database import Database
from seoaudit.store.frontier import VISIT_COLUMNS, Frontier
from seoaudit.store.runs import Ending, lock
from seoaudit.store.schema import AnyRow, Lane, State, hosts, jobs, runs, urls
from seoaudit.store.variants import count_duplicates, sift
from seoaudit.store.writer import erase_results, write_errors, write_results
from seoaudit.urls import origin

T = TypeVar("T")
_REQUESTED = (Outcome.FETCHED, Outcome.FAILED)


class Tally(NamedTuple):
    """A run's running counts, which are columns of its row."""

    pages: int
    links: int
    content_areas: int
    rendered: int
    errors: int

    @classmethod
    def of(cls, row: AnyRow) -> "Tally":
        return cls(*(getattr(row, name) for name in cls._fields))


@dataclass
class Delivery:
    results: list[Result] = field(default_factory=list)
    hosts: list[dict[str, Any]] = field(default_factory=list)
    errors: list[tuple[str, str]] = field(default_factory=list)
    site: Site | None = None
    held: set[int] = field(default_factory=set)  # leases that are still being worked on
    wanted: dict[Lane, int] = field(default_factory=dict)
    busy_hosts: list[int] = field(default_factory=list)
    claims: dict[str, Claim] = field(default_factory=dict)  # by origin


@dataclass
class Receipt:
    leases: list[Visit]
    tally: Tally
    pauses: dict[str, float]  # by origin, the time before which no request may go there
    places: dict[str, int | None]  # by origin, where the run is shared; None for a host that is other workers'
    drained: bool  # nothing is leased to anyone, and nothing more can be
    alone: bool
    halt: Ending | None


class Worker:
    def __init__(self, database: Database, run_id: int, scope: Scope, *, crawls: bool = True) -> None:
        self.database = database
        self.crawls = crawls  # otherwise it only waits for the finish
        self.leads = False
        self.run_id = run_id
        self.options = scope.options
        self.id = uuid4().hex
        self.frontier = Frontier(run_id, scope)
        heads = (select(urls.c.id).where(self.frontier.within(State.QUEUED, lane)).limit(1) for lane in Lane)
        self._heads = select(*(head.scalar_subquery() for head in heads))

    def write(self, work: Callable[[Connection], T]) -> T:
        attempts = 0

        def attempt(connection: Connection) -> T:
            nonlocal attempts
            if attempts:
                self.frontier.forget()
            attempts += 1
            return work(connection)

        try:
            return self.database.write(attempt)
        except BaseException:
            self.frontier.forget()
            raise

    def begin(self, connection: Connection, job_id: str | None, **values: Any) -> None:
        """Take the run over, with whatever dead workers had leased."""
        if lock(connection, self.run_id).state == "aborted":
            raise UsageError(f"run {self.run_id} was aborted, and cannot be resumed")
        last = connection.execute(select(*runs.c["job_id", "launched", "halt"]).filter_by(id=self.run_id)).one()
        if last.halt and last.launched and last.job_id == job_id:
            raise AlreadyFinished(f"Run {self.run_id} was paused before this job began.", 0)
        if crew.muster(connection, self.run_id, self.id).keys() - {self.id}:
            raise UsageError(f"run {self.run_id} is running in another process")
        self._enlist(connection, job_id)
        self._release(connection)
        values |= dict.fromkeys(("reason", "halt", "launched", "ended"))
        self._update(connection, state="running", began=time.time(), job_id=job_id or last.job_id, **values)
        self.leads = True

    def join(self, connection: Connection, job_id: str | None) -> None:
        run = lock(connection, self.run_id)
        if run.state != "running" or run.halt:
            raise AlreadyFinished(f"Run {self.run_id} needs no more workers.", 0)
        self._enlist(connection, job_id)

    def _enlist(self, connection: Connection, job_id: str | None) -> None:
        insert(connection, jobs, "run_id id", [(self.run_id, job_id)] if job_id else [], "keep")
        crew.enlist(connection, self.run_id, self.id)

    def halt(self, connection: Connection, ending: Ending) -> Ending:
        """Have all workers stop. An earlier call holds, and its ending is returned."""
        earlier = self._muster(connection)[0].halt
        self._update(connection, halt=earlier or ending)
        return tuple(earlier or ending)  # type: ignore[return-value]

    def end(self, connection: Connection, summary: dict[str, Any] | None) -> None:
        """The lead's summary says how the run ends."""
        lock(connection, self.run_id)
        self._release(connection, urls.c.worker == self.id)
        crew.leave(connection, self.run_id, self.id)
        if summary:
            values = {name: summary[name] for name in ("state", "reason", "seconds") if name in summary}
            self._update(connection, ended=time.time(), summary=summary, **values)

    def _muster(self, connection: Connection) -> tuple[AnyRow, dict[str, AnyRow]]:
        """Locks the run. Returns its row and its living workers. A run that has been ended has no lead."""
        run = lock(connection, self.run_id)
        crew.beat(connection, self.run_id, self.id)
        living = crew.muster(connection, self.run_id, self.id)
        self.leads = run.state == "running" and next(iter(living), None) == self.id
        if self.id not in living:
            raise AuditError(f"it was silent for over {crew.SILENCE} s, and others took over")
        return run, living

    def reopen(self) -> None:
        """Judge what was skipped again, by the options of a resume."""
        unrequested = select(*VISIT_COLUMNS).where(urls.c.run_id == self.run_id, urls.c.got.is_(None), urls.c.want > 0)
        for rows in chunks(self.database.stream(unrequested), 5000):
            self.write(lambda connection: self.frontier.reconsider(connection, rows))  # noqa: B023

    def exchange(self, connection: Connection, delivery: Delivery) -> Receipt:
        run, living = self._muster(connection)
        if self.options.shared:
            self.frontier.scope.learn(msgspec.convert(run.site, Site))
        columns = urls.c["id", "url", "worker", "want", "page", "got", "lane"]
        leased = connection.execute(select(*columns).where(self.frontier.within(State.LEASED))).all()
        # A commit whose answer was lost is tried again, so results count only while their lease stands.
        mine = {row.id: row for row in leased if row.worker == self.id}
        results = [r for r in delivery.results if r.visit.id in mine and mine[r.visit.id].want <= r.visit.want]
        self._commit(connection, results, mine)
        tally = Tally(*map(add, Tally.of(run), _tally([r for r in results if not mine[r.visit.id].got])))
        out = [row for row in leased if (row.id in delivery.held if row.id in mine else row.worker in living)]
        loose = {row.id for row in leased} - {row.id for row in out} - {result.visit.id for result in results}
        self.frontier.set(connection, loose, state=State.QUEUED, worker=None)
        pauses = self._update_hosts(connection, delivery.hosts)
        write_errors(connection, self.run_id, delivery.errors)
        site = {"site": msgspec.to_builtins(delivery.site)} if delivery.site else {}
        self._update(connection, **tally._asdict(), **site)

        spent = tally.pages + sum(bool(row.page and not row.got) for row in out)
        budget = self.options.max_pages - spent if self.options.max_pages else 2**31
        chosen = self._choose(connection, delivery, out, budget) if delivery.wanted and not run.halt else {}
        taken = [visit for visits in chosen.values() for visit in visits] if self.crawls else []
        places = {}
        if self.options.shared:
            claims = {origin(visit.via or visit.url): Claim() for visit in taken} | delivery.claims
            places = crew.share(connection, living.values(), living[self.id], claims, self.options.concurrency)
            taken = [visit for visit in taken if places[origin(visit.via or visit.url)] is not None]
        # Should a lease be lost, the URL is first in line again, so the limit admits no other in its place.
        self.frontier.set(connection, (visit.id for visit in taken), state=State.LEASED, worker=self.id, priority=0)
        drained = not (out or run.halt or any(chosen.values()))
        return Receipt(taken, tally, pauses, places, drained, len(living) == 1, run.halt and tuple(run.halt))

    def _update_hosts(self, connection: Connection, rows: list[dict[str, Any]]) -> dict[str, float]:
        """Returns the pauses in force. No worker's shortens another's."""
        paused = select(hosts.c.origin, hosts.c.not_before).filter_by(run_id=self.run_id)
        pauses: dict[str, float] = dict(connection.execute(paused.where(hosts.c.not_before > time.time())).all())
        for row in rows:
            if "not_before" in row:
                row["not_before"] = pauses[row["origin"]] = max(row["not_before"], pauses.get(row["origin"], 0))
            upsert(connection, hosts, [{"run_id": self.run_id} | row])
        return pauses

    def beat(self, connection: Connection) -> Ending | None:
        """A sign of life during the finish. Returns whether to stop."""
        halt = self._muster(connection)[0].halt
        return tuple(halt) if halt else None

    def _commit(self, connection: Connection, results: list[Result], leased: dict[int, Any]) -> None:
        if not results:
            return
        erase_results(connection, self.run_id, [r.visit.id for r in results if leased[r.visit.id].got])
        known = self.frontier.add(connection, (visit for result in results for visit in result.found))
        count_duplicates(connection, self.run_id, results)
        write_results(connection, self.run_id, results, known)
        # An answer may have raised what is wanted of a URL that was answered in this same batch.
        outgrown = [r.visit.id for r in results if known.get(r.visit.key, r.visit).want > r.visit.want]
        self.frontier.set(connection, outgrown, state=State.QUEUED)

    def _choose(
        self, connection: Connection, delivery: Delivery, out: list[Any], budget: int
    ) -> dict[Lane, list[Visit]]:
        active, under_way = {row.lane for row in out}, [row.url for row in out if row.page]
        while True:
            leases: dict[Lane, list[Visit]] = {}
            skipped: dict[int, Reason] = {}
            for lane in sorted(self._open_lanes(connection, active, budget) & delivery.wanted.keys()):
                count, spent = delivery.wanted[lane], lane is Lane.PAGES and budget <= 0
                count = min(count, budget) if lane is Lane.PAGES and not spent else count
                visits = self.frontier.waiting(connection, lane, count, delivery.busy_hosts, again=spent)
                visits, needless = sift(connection, self.run_id, visits, self.options.max_query_variants, under_way)
                skipped |= needless
                if lane is Lane.FIRST and budget <= 0:
                    skipped |= {visit.id: Reason.MAX_PAGES for visit in visits if visit.page and not visit.via}
                leases[lane] = [visit for visit in visits if visit.id not in skipped]
            for reason in set(skipped.values()):
                ids = [url_id for url_id in skipped if skipped[url_id] is reason]
                self.frontier.set(connection, ids, state=State.DONE, outcome=Outcome.SKIPPED, reason=reason)
            if any(leases.values()) or not skipped:
                return leases

    def _open_lanes(self, connection: Connection, active: set[int], budget: int) -> set[Lane]:
        queued = {lane for lane, url_id in zip(Lane, connection.execute(self._heads).one(), strict=True) if url_id}
        if Lane.FIRST in queued | active:
            return queued & {Lane.FIRST}
        cut_short = budget <= 0 and Lane.PAGES in queued
        closed = {Lane.SITEMAPS} if cut_short else set()
        # Checks come last, so that a URL which turns out to be a page too is requested once.
        if {Lane.PAGES, Lane.SITEMAPS} & (active if cut_short else active | queued):
            closed.add(Lane.CHECKS)
        return queued - closed

    def queued(self) -> int:
        return int(self.database.scalar(select(func.count()).where(self.frontier.within(State.QUEUED))))

    def good_pages(self, count: int) -> list[str]:
        """The last URLs met among the pages that answered 200, oldest first."""
        query = select(urls.c.url).filter_by(run_id=self.run_id, status=200, page=True).order_by(urls.c.id.desc())
        return [row.url for row in reversed(self.database.read(query.limit(count)))]

    def seed(self, connection: Connection, visits: Iterable[Visit]) -> None:
        for chunk in chunks(visits, 5000):
            self.frontier.add(connection, chunk)

    def _release(self, connection: Connection, *which: ColumnElement[bool]) -> None:
        leased = self.frontier.within(State.LEASED)
        connection.execute(update(urls).where(leased, *which).values(state=State.QUEUED, worker=None))

    def _update(self, connection: Connection, **values: Any) -> None:
        connection.execute(update(runs).filter_by(id=self.run_id).values(values))


def _tally(results: list[Result]) -> Tally:
    pages = [result.page for result in results if result.visit.page and result.page.outcome in _REQUESTED]
    return Tally(
        len(pages),
        [link.kind for result in results for link in result.links].count(Kind.ANCHOR),
        sum(bool(page.document and page.doc.content) for page in pages),
        sum(page.rendered is not None for page in pages),
        sum(page.outcome is Outcome.FAILED or (page.status or 0) >= 400 for page in pages),
    )
