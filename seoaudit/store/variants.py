"""Counts the duplicates among a path's query strings, and so ends faceted navigation."""

from collections import defaultdict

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


def exhausted(connection: Connection, run_id: int, visits: list[Visit], limit: int) -> dict[int, Reason]:
    """Those of the visits that are not worth a request, by id."""
    members = [(v, kin) for v in visits if limit and v.page and not v.listed and (kin := traps.family(v.url))]
    tally = _tally(connection, run_id, {family for _, (family, _) in members})
    totals = {family: sum(counts[0] for counts in known.values()) for family, known in tally.items()}
    spent = {}
    for visit, (family, variant) in members:
        if totals.get(digest(family), 0) >= limit:
            duplicates, originals = tally[digest(family)].get(digest(variant), (0, 0))
            on_trial = "&" not in variant and duplicates < _TRIALS
            if originals <= duplicates and not on_trial and variant not in PAGINATION_KEYS - {"p"}:
                spent[visit.id] = Reason.TRAP if variant == "*" else Reason.MAX_QUERY_VARIANTS
    return spent


def _tally(connection: Connection, run_id: int, families: set[str]) -> Tally:
    tally: Tally = defaultdict(dict)
    for chunk in chunks(map(digest, families)):
        for row in connection.execute(
            select(variants).where(variants.c.run_id == run_id, variants.c.family.in_(chunk))
        ):
            tally[row.family][row.variant] = [row.duplicates, row.originals]
    return tally
