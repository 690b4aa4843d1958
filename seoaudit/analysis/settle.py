"""What an empty frontier may still hide. Only when this finds nothing does the finish begin."""

from sqlalchemy import Connection, select

from seoaudit.analysis.redirects import chains
from seoaudit.model import Visit
from seoaudit.store.bulk import chunks
from seoaudit.store.frontier import VISIT_COLUMNS
from seoaudit.store.runs import Run
from seoaudit.store.schema import State, urls
from seoaudit.store.worker import Worker


def requeue(run: Run, worker: Worker) -> bool:
    """Returns whether the frontier has more to do."""
    return _needs_cookies(run) or _within_depth(run, worker)


def _needs_cookies(run: Run) -> bool:
    """Each hop is requested on its own. Where a chain set a cookie and then failed, walk it as a browser would."""
    again: dict[int, str] = {}
    for chain in chains(run):
        first, last = chain.steps[0], chain.steps[-1]
        if first.sets_cookie and (chain.loops or (last.status or 0) >= 400):
            for step in chain.steps if chain.loops else [last]:
                if step.via is None:
                    again[step.id] = min(first.url, again.get(step.id, first.url))
    run.database.put(urls, "run_id id via state", [(run.id, key, via, State.QUEUED) for key, via in again.items()])
    return bool(again)


def _within_depth(run: Run, worker: Worker) -> bool:
    """A page's links keep the depth that it had when it was fetched, and it may have come nearer since."""
    parked = select(*VISIT_COLUMNS).where(worker.frontier.within(State.PARKED))
    if (limit := run.options.max_depth) is None or not run.database.read(parked.limit(1)):
        return False
    from seoaudit.analysis.graph import load_graph

    with load_graph(run) as graph:
        depth, _ = graph.paths()

    def deepen(visit: Visit) -> None:
        visit.depth = int(depth[visit.id])

    found = False
    for rows in chunks(row for row in run.database.stream(parked) if 0 <= depth[row.id] <= limit):

        def place(connection: Connection) -> None:
            worker.frontier.reconsider(connection, rows, deepen)  # noqa: B023

        worker.write(place)
        found = True
    return found
