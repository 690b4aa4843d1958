"""The differences between two stored runs, as a stream."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from seoaudit.analysis.pairing import Pairing
from seoaudit.analysis.recheck import Recheck, named_urls
from seoaudit.model import Role
from seoaudit.rules.runner import Runner
from seoaudit.store.bulk import chunks
from seoaudit.store.compared import all_rows, findings_on, requested, rows_at
from seoaudit.store.runs import Run
from seoaudit.store.schema import AnyRow

URL_CHANGES = ("new", "missing", "changed")
FINDING_CHANGES = ("new", "fixed", "persisting", "not rechecked")
_AT_ONCE = 500


class Change(NamedTuple):
    kind: str  # url or finding
    change: str
    url: str
    name: str = ""  # the field, or the rule
    severity: str = ""
    target: str = ""
    before: object = None
    after: object = None


class Comparison:
    """`summary` is the new run's, at least its `withheld` and `errored`. `hosts` maps old origins onto new ones."""

    def __init__(
        self, old: Run, new: Run, runner: Runner, summary: dict[str, Any], hosts: Mapping[str, str] | None = None
    ) -> None:
        self.old, self.new = old, new
        self._pairing = Pairing(old, new, hosts)
        self.recheck = Recheck(self._pairing, runner, summary)

    def changes(self) -> Iterator[Change]:
        paired = bytearray(self.new.row.urls + 1)
        for rows in chunks(all_rows(self.old), _AT_ONCE):
            partners = self._pairing.partners(rows)
            canonicals = self._pairing.moved(row.canonical for row in rows if row.canonical)
            for row in rows:
                yield from self._page(row, partners.get(row.id), canonicals.get(row.canonical))
            yield from self._findings(rows, partners, paired)
        for rows in chunks((row for row in all_rows(self.new) if not paired[row.id]), _AT_ONCE):
            found = findings_on(self.new, rows)
            for row in rows:
                retired = self._pairing.migrated and row.listed and self._pairing.is_mapped(row.url)
                if _crawled(row) and not retired:
                    yield Change("url", "new", row.url, after=row.status)
                yield from (_finding("new", row.url, one, after=one.detail) for one in found[row.id])

    def _page(self, old: AnyRow, new: AnyRow | None, canonical: str | None) -> Iterator[Change]:
        """`canonical` is the old one, as the new run would spell it."""
        if not _crawled(old):
            if new and _crawled(new) and not old.page:
                yield Change("url", "new", new.url, after=new.status)
        elif new is None:
            if not self.recheck.gap:
                yield Change("url", "missing", old.url, before=old.status)
        elif requested(new) or new.disallowed:
            before, after = _fields(old), _fields(new)
            for name, was in before.items():
                if name in after and after[name] != (canonical if name == "canonical" else was):
                    yield Change("url", "changed", new.url, name, before=was, after=after[name])

    def _findings(self, rows: list[AnyRow], partners: dict[int, AnyRow], paired: bytearray) -> Iterator[Change]:
        before, after = findings_on(self.old, rows), findings_on(self.new, partners.values())
        moved = self._pairing.moved({one.target for found in before.values() for one in found})
        gone = []
        for old in rows:
            if (new := partners.get(old.id)) is None:
                yield from (_finding("not rechecked", old.url, one, one.detail) for one in before[old.id])
                continue
            present = {(one.rule, one.target): one for one in after[new.id]}
            for one in before[old.id]:
                # A staging site often names the live one, and such a target does not move.
                still = present.pop((one.rule, moved[one.target]), None) or present.pop((one.rule, one.target), None)
                if still:
                    yield _finding("persisting", new.url, still, one.detail, still.detail)
                else:
                    gone.append((one, old, new))
            if not paired[new.id]:  # a redirect map may lead several pages to one
                yield from (_finding("new", new.url, one, after=one.detail) for one in present.values())
            paired[new.id] = 1
        named = rows_at(self.old, ((url, Role.URL) for one, _, _ in gone for url in named_urls(one)))
        now = self._pairing.partners(named.values())
        for one, old, new in gone:
            others = [(row, now.get(row.id)) for url in named_urls(one) if (row := named.get((url, Role.URL)))]
            fixed = self.recheck.shows_fixed(one, old, new, others, {found.rule for found in after[new.id]})
            yield _finding("fixed" if fixed else "not rechecked", new.url, one, one.detail)


def _finding(change: str, url: str, one: AnyRow, before: str | None = None, after: str | None = None) -> Change:
    return Change("finding", change, url, one.rule, one.severity, one.target, before, after)


def _crawled(row: AnyRow) -> bool:
    return bool(row.page and requested(row))


def _fields(row: AnyRow) -> dict[str, Any]:
    """Those that were observed."""
    fields = {"status": row.status or row.reason} if requested(row) else {}
    fields["robots.txt"] = "disallowed" if row.disallowed else "allowed"
    if row.observed:
        text = row.content_hash if row.content_hash is not None else row.text_hash
        fields |= {name: getattr(row, name) for name in ("title", "description", "canonical", "h1")} | {
            "robots": "; ".join(filter(None, (row.meta_robots, row.x_robots_tag))) or None,
            "word count": row.main_word_count,
            "content fingerprint": f"{text + 2**63:016x}",
        }
        if row.outlinks is not None:
            fields["internal links"] = row.outlinks
    return fields


class Tally:
    """Counts changes as they pass. A URL with several changed fields counts once."""

    def __init__(self) -> None:
        self._counts = Counter[tuple[str, str]]()
        self._last: str | None = None
        self.new_errors = 0

    def add(self, change: Change) -> Change:
        if change.change != "changed" or change.url != self._last:
            self._counts[change.kind, change.change] += 1
        self._last = change.url if change.change == "changed" else self._last
        self.new_errors += (change.change, change.severity) == ("new", "error")
        return change

    @property
    def counts(self) -> dict[str, dict[str, int]]:
        return {
            "urls": {name: self._counts["url", name] for name in URL_CHANGES},
            "findings": {name: self._counts["finding", name] for name in FINDING_CHANGES},
        }
