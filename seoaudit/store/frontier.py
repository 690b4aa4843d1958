"""The URLs of a run, and which of them wait to be requested."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, bindparam, select, update

from seoaudit import urls as web
from seoaudit.model import Outcome, Reason, Role, Visit, Want
from seoaudit.scope import Scope
from seoaudit.store.bulk import chunks, insert, upsert
from seoaudit.store.runs import lock
from seoaudit.store.schema import AnyRow, Lane, State, runs, urls
from seoaudit.text import digest

_CACHE_SIZE = 200_000
_NO_DEPTH = 99_999
VISIT_COLUMNS = [urls.c[name] for name in (*Visit.__struct_fields__, "state", "got", "outcome", "note")]
_BY_HASH = select(*VISIT_COLUMNS).where(
    urls.c.run_id == bindparam("run"), urls.c.hash.in_(bindparam("hashes", expanding=True))
)
_FIXED = ("hash", "url", "host_id", "role")


def visit_of(row: AnyRow) -> Visit:
    visit = Visit(*row[: len(Visit.__struct_fields__)])
    visit.reason = Reason(visit.reason) if visit.reason else None
    return visit


class Frontier:
    """Its methods run inside the caller's transaction. After one that is rolled back, call `forget`."""

    def __init__(self, run_id: int, scope: Scope) -> None:
        self.run_id = run_id
        self.scope = scope
        # Rows only ever gain, so a stale entry costs a look-up at worst.
        self._known: dict[str, Visit] = {}

    def forget(self) -> None:
        self._known.clear()

    def add(self, connection: Connection, visits: Iterable[Visit]) -> dict[str, Visit]:
        """Record sightings. Returns, by key, at least those URLs' rows."""
        known = self._known
        if len(known) > _CACHE_SIZE:
            known.clear()
        news: dict[str, Visit] = {}
        for visit in visits:
            key = visit.key
            if key in news:
                news[key].absorb(visit)
            elif key not in known or visit.adds_to(known[key]):
                news[key] = replace(visit)
        if news:
            self._merge(connection, news)
        return known

    def _merge(self, connection: Connection, news: dict[str, Visit]) -> None:
        count = lock(connection, self.run_id).urls
        hashes = {key: digest(key) for key in news}
        changed = []
        for chunk in chunks(hashes.values()):
            for row in connection.execute(_BY_HASH, {"run": self.run_id, "hashes": chunk}):
                stored = visit_of(row)
                sighting = news.pop(stored.key)
                if sighting.adds_to(stored):
                    stored.absorb(sighting)
                    changed.append(self._placed(stored, row))
                self._known[stored.key] = stored
        added = []
        for key, visit in news.items():
            visit.id = count = count + 1
            self._known[key] = visit
            row_values = self._placed(visit, None)
            added.append((*row_values.values(), hashes[key], visit.url, digest(web.origin(visit.url)), visit.role))
        upsert(connection, urls, changed)
        if added:
            insert(connection, urls, " ".join([*row_values, *_FIXED]), added)
            connection.execute(update(runs).filter_by(id=self.run_id).values(urls=count))

    def reconsider(
        self, connection: Connection, rows: Iterable[AnyRow], change: Callable[[Visit], object] = id
    ) -> None:
        """Place stored URLs anew, after the options or the URLs themselves changed."""
        placed = []
        for row in rows:
            change(visit := visit_of(row))
            placed.append(self._placed(visit, row))
        upsert(connection, urls, placed)
        self.forget()

    def _placed(self, visit: Visit, row: AnyRow | None) -> dict[str, Any]:
        state: int
        outcome: str | None
        if row is not None and (row.state == State.LEASED or (row.got and row.got >= visit.want)):
            state, outcome, reason, note = row.state, row.outcome, row.reason, row.note
        else:
            state, reason, note = self._admit(visit)
            outcome = Outcome.SKIPPED if reason else None
        return {
            "run_id": self.run_id,
            "id": visit.id,
            "state": state,
            "lane": _lane(visit),
            "priority": _priority(visit),
            "want": visit.want,
            "internal": visit.internal,
            "page": visit.page,
            "listed": visit.listed,
            "spared": visit.spared,
            "first": visit.first,
            "hops": visit.hops,
            "depth": visit.depth,
            "outcome": outcome,
            "reason": reason,
            "note": note,
        }

    def _admit(self, visit: Visit) -> tuple[State, Reason | None, str | None]:
        if veto := self.scope.veto(visit):
            return State.DONE, *veto
        if visit.want == Want.NOTHING:
            return State.DONE, visit.reason or Reason.UNCHECKED, None
        limit = self.scope.options.max_depth
        if limit is not None and visit.page and not visit.spared and (visit.depth is None or visit.depth > limit):
            return State.PARKED, Reason.MAX_DEPTH, None
        return State.QUEUED, None, None

    def waiting(
        self, connection: Connection, lane: Lane, count: int, busy_hosts: Collection[int], *, again: bool = False
    ) -> list[Visit]:
        """With `again`, only URLs that were requested before, which the page limit has already counted."""
        query = select(*VISIT_COLUMNS).where(self.within(State.QUEUED, lane))
        if again:
            query = query.where(urls.c.priority == 0, urls.c.got.is_not(None))
        if busy_hosts:
            query = query.where(urls.c.host_id.not_in(busy_hosts))
        return [visit_of(row) for row in connection.execute(query.order_by(urls.c.priority, urls.c.id).limit(count))]

    def within(self, state: State, *lanes: Lane) -> ColumnElement[bool]:
        return (urls.c.run_id == self.run_id) & (urls.c.state == int(state)) & urls.c.lane.in_(map(int, lanes or Lane))

    def set(self, connection: Connection, ids: Iterable[int], **values: Any) -> None:
        for chunk in chunks(ids):
            connection.execute(update(urls).where(urls.c.run_id == self.run_id, urls.c.id.in_(chunk)).values(values))


def _lane(visit: Visit) -> Lane:
    if visit.first:
        return Lane.FIRST
    if visit.page:
        return Lane.PAGES
    if visit.role in (Role.SITEMAP, Role.GUESSED_SITEMAP):
        return Lane.SITEMAPS
    return Lane.CHECKS if visit.internal else Lane.OUTSIDE


def _priority(visit: Visit) -> int:
    """Lowest first: what the user named, then plain URLs before those with parameters, and then by depth."""
    if visit.listed or not visit.page:
        return 1
    parameters = min(visit.url.count("&") + 1, 9) if "?" in visit.url else 0
    return 2 + parameters * (_NO_DEPTH + 1) + (_NO_DEPTH if visit.depth is None else min(visit.depth, _NO_DEPTH))
