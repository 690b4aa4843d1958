"""Joins stored hops into chains."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import ColumnElement, select

from seoaudit.scope import MAX_HOPS
from seoaudit.store.bulk import chunks
from seoaudit.store.runs import Run
from seoaudit.store.schema import AnyRow, urls

_HOP = [
    urls.c[name]
    for name in (
        "id",
        "url",
        "status",
        "reason",
        "redirect_id",
        "redirect_how",
        "sets_cookie",
        "via",
        "indexable",
        "noindex",
        "disallowed",
    )
]


@dataclass
class Chain:
    steps: list[AnyRow]  # from the redirecting URL to the last one; a loop's last is an earlier one again
    loops: bool = False

    @property
    def end(self) -> AnyRow | None:
        return None if self.loops or self.steps[-1].redirect_id else self.steps[-1]

    def __str__(self) -> str:
        return " -> ".join(f"{step.url} ({_answer(step)})" for step in self.steps)


def _answer(step: AnyRow) -> str:
    return "refresh" if step.redirect_how in ("meta", "header") else str(step.status or step.reason or "queued")


def chains(run: Run, which: ColumnElement[bool] | None = None) -> Iterator[Chain]:
    """By default, from every URL that redirects."""
    hops = select(*_HOP).filter_by(run_id=run.id)
    for starts in chunks(run.database.stream(hops.where(urls.c.redirect_id.is_not(None) if which is None else which))):
        known = {row.id: row for row in starts}
        for _ in range(MAX_HOPS + 1):
            if not (missing := {row.redirect_id for row in known.values()} - known.keys() - {None}):
                break
            known |= {row.id: row for row in run.database.read(hops.where(urls.c.id.in_(missing)))}
        for start in starts:
            chain = Chain([start])
            while (target := chain.steps[-1].redirect_id) and not chain.loops and len(chain.steps) <= MAX_HOPS + 1:
                chain.loops = any(step.id == target for step in chain.steps)
                chain.steps.append(known[target])
            yield chain


def store_chains(run: Run) -> None:
    rows = (
        (run.id, chain.steps[0].id, chain.end and chain.end.id, str(chain), len(chain.steps) - 1, chain.loops)
        for chain in chains(run)
    )
    run.database.put(urls, "run_id id final_id chain chain_hops chain_loops", rows)
