"""Counts the duplicates among a path's query strings, and so ends faceted navigation."""

from collections import Counter, defaultdict

from sqlalchemy import Connection, select

from seoaudit import traps
from seoaudit.model import Reason, Result, Visit
from seoaudit.store.bulk import chunks, insert
from seoaudit.store.schema import pages, variants
from seoaudit.text import digest
from seoaudit.urls import PAGINATION_KEYS

Tally = dict[int, dict[int, list[int]]]  # family, variant: duplicates and originals
_TRIALS = 5  # duplicates that a lone parameter may show before it counts as a filter


def count_duplicates(connection: Connection, run_id: int, results: list[Result]) -> None:
    """Call before the results' own rows are written."""
    members = [(r.page, kin) for r in results if r.visit.page and r.page.document and (kin := traps.family(r.page.url))]
    if not members:
        return
    texts = [digest(page.doc.text) for page, _ in members]
    query = select(pages.c.text_hash).distinct().where(pages.c.run_id == run_id, pages.c.text_hash.in_(texts))
    seen = set(connection.scalars(query))
    tally = _tally(connection, run_id, {family for _, (family, _) in members})
    for (page, (family, variant)), text in zip(members, texts, strict=True):
        unwanted = variant != "*" and page.indexability[1] in ("noindex", "canonicalised")
        tally[digest(family)].setdefault(digest(variant), [0, 0])[0 if unwanted or text in seen else 1] += 1
        seen.add(text)
    rows = [(run_id, family, variant, *counts) for family in tally for variant, counts in tally[family].items()]
    insert(connection, variants, "run_id family variant duplicates originals", rows, "update")


def sift(
    connection: Connection, run_id: int, visits: list[Visit], limit: int, under_way: list[str]
) -> tuple[list[Visit], dict[int, Reason]]:
    """The visits to make now, and by id those not worth a request. The rest wait for what the first ones show."""
    members = {v.id: kin for v in visits if limit and v.page and not v.listed and (kin := traps.family(v.url))}
    tally = _tally(connection, run_id, {family for family, _ in members.values()})
    totals = Counter({family: sum(counts[0] for counts in known.values()) for family, known in tally.items()})
    unproven: Counter[int] = Counter()
    for name, variant in filter(None, map(traps.family, under_way if members else ())):
        unproven[digest(name)] += not _proven(*tally[digest(name)].get(digest(variant), (0, 0)))
    taken: list[Visit] = []
    spent: dict[int, Reason] = {}
    for visit in visits:
        if visit.id in members and members[visit.id][1] not in PAGINATION_KEYS - {"p"}:
            family, variant = digest(members[visit.id][0]), members[visit.id][1]
            duplicates, originals = tally[family].get(digest(variant), (0, 0))
            if not _proven(duplicates, originals):
                on_trial = originals > duplicates or ("&" not in variant and duplicates < _TRIALS)
                if totals[family] >= limit and not on_trial:
                    spent[visit.id] = Reason.TRAP if variant == "*" else Reason.MAX_QUERY_VARIANTS
                    continue
                unproven[family] += 1
                if unproven[family] > max(limit - totals[family], _TRIALS):
                    continue
        taken.append(visit)
    return taken, spent


def _proven(duplicates: int, originals: int) -> bool:
    """The first of many copies is an original too, so a few prove nothing."""
    return originals > duplicates and originals >= _TRIALS


def _tally(connection: Connection, run_id: int, families: set[str]) -> Tally:
    tally: Tally = defaultdict(dict)
    for chunk in chunks(map(digest, families)):
        for row in connection.execute(
            select(variants).where(variants.c.run_id == run_id, variants.c.family.in_(chunk))
        ):
            tally[row.family][row.variant] = [row.duplicates, row.originals]
    return tally
