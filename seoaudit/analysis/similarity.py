"""Clusters of nearly equal pages, in time that grows with the pages rather than with their pairs.

Each page is compared with its neighbours in 32 orders, one for each band of the signatures. Its best candidates are
then measured on the stored text, so a reported similarity is exact.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from tempfile import TemporaryFile
from typing import IO

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import delete, select

from seoaudit.extract.fingerprint import BINS, Hashes, shingles, similarity
from seoaudit.store.bulk import chunks
from seoaudit.store.reader import main_texts
from seoaudit.store.runs import Run
from seoaudit.store.schema import pages, similar, urls
from seoaudit.store.views import same_run
from seoaudit.text import fold

Signatures = NDArray[np.uint8]
_SLACK = 0.04  # how far below the threshold an estimate may lie, and still be measured
_AT_ONCE = 20_000
_PAIRS_AT_ONCE = 100


def store_clusters(run: Run) -> None:
    run.database.execute(delete(similar).filter_by(run_id=run.id))
    threshold = run.config.thresholds.near_duplicate_percent / 100
    for detected in (True, False):
        with TemporaryFile() as file:
            if len(ids := _load(run, detected, file)) > 1:
                signatures = np.memmap(file, np.uint8, "r").view(np.ndarray).reshape(-1, BINS)
                rows = clusters(signatures, threshold, partial(_measure, run, ids))
                found = ((run.id, int(ids[page]), int(ids[other]), alike, size) for page, other, alike, size in rows)
                run.database.put(similar, "run_id url_id other_id similarity cluster_size", found)


def _load(run: Run, detected: bool, file: IO[bytes]) -> NDArray[np.int32]:
    """Writes the signatures, the best linked page first, and each text once. Returns their URLs' ids."""
    query = select(urls.c.id, urls.c.inlinks, urls.c.hash, pages.c.content_hash)
    query = query.join_from(urls, pages, same_run(pages, urls.c.id, "url_id")).where(
        urls.c.run_id == run.id, urls.c.indexable, pages.c.content_hash.is_not(None), pages.c.detected == detected
    )
    table = np.fromiter(map(tuple, run.database.stream(query)), "i4,i4,i8,i8")
    table = table[np.lexsort((table["f2"], -table["f1"]))]
    ids: NDArray[np.int32] = table["f0"][np.sort(np.unique(table["f3"], return_index=True)[1])]
    signatures = select(pages.c.url_id, pages.c.signature).filter_by(run_id=run.id)
    for chunk in chunks(map(int, ids)):
        by_id = {row.url_id: row.signature for row in run.database.read(signatures.where(pages.c.url_id.in_(chunk)))}
        file.writelines(by_id[url_id] for url_id in chunk)
    file.flush()
    return ids


def _measure(run: Run, ids: NDArray[np.int32], pairs: list[tuple[int, int]]) -> Iterator[float]:
    for chunk in chunks(pairs, _PAIRS_AT_ONCE):
        texts = main_texts(run, {int(ids[page]) for pair in chunk for page in pair})

        @lru_cache(8)
        def hashes(page: int) -> Hashes:
            return np.unique(shingles(fold(texts[int(ids[page])])))  # noqa: B023

        yield from (similarity(hashes(one), hashes(other)) for one, other in chunk)


def clusters(
    signatures: Signatures, threshold: float, measure: Callable[[list[tuple[int, int]]], Iterator[float]]
) -> Iterator[tuple[int, int, float, int]]:
    """For each member but a cluster's first: its row, the row that it is like, how alike, and the cluster's size.

    That other row is the cluster's first, unless the member is only near enough to another member.
    """
    pairs = _candidates(signatures, threshold - _SLACK)
    earlier = {
        page: (other, alike) for (other, page), alike in zip(pairs, measure(pairs), strict=True) if alike >= threshold
    }
    first: dict[int, int] = {}
    members = defaultdict(list)
    for page in sorted(earlier):
        first[page] = first.get(earlier[page][0], earlier[page][0])
        members[first[page]].append(page)
    far = sorted((first[page], page) for page in earlier if earlier[page][0] != first[page])
    earlier |= {
        page: (head, alike) for (head, page), alike in zip(far, measure(far), strict=True) if alike >= threshold
    }
    for page, (other, alike) in earlier.items():
        yield page, other, round(alike, 3), len(members[first[page]]) + 1


def _candidates(signatures: Signatures, least: float) -> list[tuple[int, int]]:
    """For each row, the earlier one that seems most like it, as (earlier, row)."""
    best, partner = np.full(len(signatures), least, np.float32), np.full(len(signatures), -1, np.int32)
    for band in signatures.view(np.uint64).T:
        order = np.argsort(keys := np.ascontiguousarray(band), kind="stable")
        tied = np.flatnonzero(keys[order[1:]] == keys[order[:-1]])
        for start in range(0, len(tied), _AT_ONCE):
            places = tied[start : start + _AT_ONCE]
            before, rows = order[places], order[places + 1]
            estimate = _estimate(signatures[before], signatures[rows])
            better = estimate > best[rows]
            best[rows[better]], partner[rows[better]] = estimate[better], before[better]
    rows = np.flatnonzero(partner >= 0)
    return sorted(zip(partner[rows].tolist(), rows.tolist(), strict=True))


def _estimate(one: Signatures, other: Signatures) -> NDArray[np.float32]:
    filled = np.count_nonzero(one | other, axis=1)
    shared = filled - np.count_nonzero(one != other, axis=1)
    return np.asarray(2 * shared / np.maximum(filled + shared, 1), np.float32)
