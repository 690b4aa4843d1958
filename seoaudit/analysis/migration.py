"""A verdict for each row of a redirect map."""

from collections.abc import Iterator

from sqlalchemy import select

from seoaudit.analysis.redirects import Chain, chains
from seoaudit.model import REFUSALS, Reason
from seoaudit.store.bulk import chunks
from seoaudit.store.runs import Run
from seoaudit.store.schema import mappings, urls
from seoaudit.urls import key_pattern, strip_parameters

_DEAD = (Reason.UNKNOWN_HOST, Reason.CONNECTION, Reason.TLS, Reason.REDIRECT_LIMIT)


def store_verdicts(run: Run) -> None:
    stripped = key_pattern(run.options.strip_params)

    def judged() -> Iterator[tuple[int, int, str, int]]:
        for rows in chunks(run.database.stream(select(mappings).filter_by(run_id=run.id))):
            by_id = {chain.steps[0].id: chain for chain in chains(run, urls.c.id.in_({row.url_id for row in rows}))}
            for row in rows:
                # The crawl drops tracking parameters from an internal redirect's target.
                chain, spellings = by_id[row.url_id], (row.expected, strip_parameters(row.expected, stripped))
                yield run.id, row.number, _verdict(chain, spellings), len(chain.steps) - 1

    run.database.put(mappings, "run_id number verdict hops", judged())


def _verdict(chain: Chain, expected: tuple[str, ...]) -> str:
    """The first that applies, the gravest first."""
    *hops, _ = chain.steps
    if (end := chain.end) is None or end.reason in _DEAD:
        return "broken"
    unseen = end.status is None or end.status in REFUSALS or end.reason == Reason.CHALLENGE
    if unseen and not (hops and end.disallowed):  # a barred page is no good end, whatever is there
        return "unverified"
    if not unseen and end.status >= 300:
        return "broken"
    if end.url not in expected:
        return "wrong target" if hops else "not redirected"
    if any(hop.status not in (301, 308) for hop in hops):
        return "temporary"
    if len(hops) > 1:
        return "chained"
    return "non-indexable" if end.indexable is False or end.noindex or end.disallowed else "correct"
