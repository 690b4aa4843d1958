"""The link graph: inlinks, shortest click paths and PageRank.

Memory holds a few numbers for each URL. The edges go through a temporary file.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from seoaudit.store.bulk import chunks
from seoaudit.store.runs import Run
from seoaudit.store.schema import pages, runs, urls

Ints = NDArray[np.integer[Any]]
DAMPING = 0.85
UNREACHED = -1
_PAGES_AT_ONCE = 5000


class Graph:
    """Arrays are indexed by URL id."""

    def __init__(self, run: Run, file: IO[bytes]) -> None:
        self.size = run.database.scalar(select(runs.c.urls).filter_by(id=run.id)) + 1
        self.is_page = np.zeros(self.size, bool)
        self.parsed = np.zeros(self.size, bool)
        self.redirect = np.zeros(self.size, np.int32)
        self.tiebreak = np.zeros(self.size, np.int64)  # ids depend on the order of the crawl, hashes do not
        self.outlinks = np.zeros(self.size, np.int32)
        self.offset = np.zeros(self.size, np.int64)
        self.known_depth = np.full(self.size, UNREACHED, np.int32)
        self.roots: list[int] = []
        query = select(urls.c.id, urls.c.hash, urls.c.redirect_id, urls.c.listed, urls.c.first, urls.c.known_depth)
        has_start = bool(run.options.start)
        for rows in chunks(run.database.stream(query.where(urls.c.run_id == run.id, urls.c.page)), 10_000):
            ids = [row[0] for row in rows]
            self.is_page[ids] = True
            self.tiebreak[ids] = [row[1] for row in rows]
            self.redirect[ids] = [row[2] or 0 for row in rows]
            self.known_depth[ids] = [UNREACHED if row[5] is None else row[5] for row in rows]
            self.roots += [row[0] for row in rows if row[3] and (row[4] or not has_start)]
        written = 0
        for url_id, edges in run.database.stream(select(pages.c.url_id, pages.c.edges).filter_by(run_id=run.id)):
            self.parsed[url_id], self.offset[url_id], self.outlinks[url_id] = True, written, len(edges) // 4
            written += file.write(edges) // 4
        file.write(bytes(4))  # an empty file cannot be mapped
        file.flush()
        self._edges = np.memmap(file, "<i4", "r").view(np.ndarray)

    def edges(self, sources: Ints) -> Iterator[tuple[Ints, Ints]]:
        """Sources and their targets, in pieces. A target is negative where the link is not followed."""
        for start in range(0, len(sources), _PAGES_AT_ONCE):
            ids = sources[start : start + _PAGES_AT_ONCE]
            counts = self.outlinks[ids]
            places = np.repeat(self.offset[ids] - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
            yield np.repeat(ids, counts), self._edges[places]

    def inlinks(self) -> tuple[Ints, Ints]:
        """How many other pages link to each URL, and how many of them with a followed link."""
        every, followed = np.zeros(self.size, np.int64), np.zeros(self.size, np.int64)
        for _, targets in self.edges(np.flatnonzero(self.outlinks)):
            np.add.at(every, np.abs(targets), 1)
            np.add.at(followed, targets[targets > 0], 1)
        return every, followed

    def paths(self, *, known: bool = True) -> tuple[Ints, Ints]:
        """Each URL's clicks from the start, and the URL before it on that path. A redirect is no click.

        With `known`, a page of the baseline is no deeper than it was there.
        """
        last_known = int(self.known_depth.max()) if known else UNREACHED
        depth, parent = np.full(self.size, UNREACHED, np.int32), np.zeros(self.size, np.int32)

        def reach(pairs: Iterator[tuple[Ints, Ints]], clicks: int) -> Ints:
            reached = [np.zeros(0, np.int32)]
            for sources, targets in pairs:
                new = (depth[targets := np.abs(targets)] == UNREACHED) & self.is_page[targets]
                ids, firsts = np.unique(targets[new], return_index=True)
                depth[ids], parent[ids] = clicks, sources[new][firsts]
                reached.append(ids)
            return self._sorted(np.concatenate(reached))

        level, clicks = self._sorted(np.array(self.roots, np.int32)), 0
        depth[level] = 0
        while len(level) or clicks <= last_known:
            if clicks <= last_known:
                depth[joining := np.flatnonzero((self.known_depth == clicks) & (depth == UNREACHED))] = clicks
                level = self._sorted(np.concatenate([level, joining]))
            hop = level
            while len(hop := reach(iter([(hop, self.redirect[hop])]), clicks)):
                level = np.concatenate([level, hop])
            clicks += 1
            level = reach(self.edges(level), clicks)
        return depth, parent

    def _sorted(self, ids: Ints) -> Ints:
        return ids[np.argsort(self.tiebreak[ids])]

    def pagerank(self) -> NDArray[np.float64]:
        """Over followed links, scaled so that the mean is 1. A redirect passes on all that it receives."""
        count = max(int(self.is_page.sum()), 1)
        hops = np.flatnonzero(self.is_page[self.redirect])
        sources = np.setdiff1d(np.flatnonzero(self.outlinks), hops, assume_unique=True)
        even = self.is_page / count
        rank: NDArray[np.float64] = even
        for _ in range(50):
            share, received = rank / np.maximum(self.outlinks, 1), np.zeros(self.size)
            for ids, targets in self.edges(sources):
                np.add.at(received, np.maximum(targets, 0), share[ids])
            np.add.at(received, self.redirect[hops], rank[hops])
            received *= DAMPING * self.is_page
            previous, rank = rank, received + (1 - received.sum()) * even
            if np.abs(rank - previous).sum() < 1e-5:
                break
        return np.round(rank * count, 4)


@contextmanager
def load_graph(run: Run) -> Iterator[Graph]:
    with TemporaryFile() as file:
        yield Graph(run, file)


def store_graph(run: Run) -> None:
    with load_graph(run) as graph:
        (clicks, parent), (inlinks, followed), rank = graph.paths(known=False), graph.inlinks(), graph.pagerank()
        depth = graph.paths()[0] if graph.known_depth.max() > UNREACHED else clicks
    every = np.flatnonzero(graph.is_page)
    for start in range(0, len(every), _PAGES_AT_ONCE):
        ids = every[start : start + _PAGES_AT_ONCE]
        columns = {
            "run_id": [run.id] * len(ids),
            "id": ids.tolist(),
            "depth": _known(depth[ids], depth[ids] != UNREACHED),
            "clicks": _known(clicks[ids], clicks[ids] != UNREACHED),
            "parent_id": _known(parent[ids], parent[ids] != 0),
            "inlinks": inlinks[ids].tolist(),
            "followed_inlinks": followed[ids].tolist(),
            "outlinks": _known(graph.outlinks[ids], graph.parsed[ids]),
            "pagerank": rank[ids].tolist(),
        }
        run.database.put(urls, " ".join(columns), zip(*columns.values(), strict=True))


def _known(values: Ints, known: NDArray[np.bool_]) -> list[int | None]:
    return [value if sure else None for value, sure in zip(values.tolist(), known.tolist(), strict=True)]
