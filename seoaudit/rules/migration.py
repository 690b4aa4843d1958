"""Rows of a redirect map that did not turn out as expected."""

from seoaudit.model import Severity
from seoaudit.rules.registry import site_rule
from seoaudit.rules.tables import RunTables
from seoaudit.store.schema import Query, mappings
from seoaudit.store.views import same_run


def _judged(run: RunTables, verdict: str) -> Query:
    source, row = run.source.c, mappings.c
    query = mappings.select().with_only_columns(row.url_id, row.expected.label("target"), source.status, source.chain)
    return query.join_from(mappings, run.source, same_run(run.source, row.url_id)).where(
        row.run_id == run.id, row.verdict == verdict
    )


@site_rule(
    "redirect-map-broken",
    Severity.ERROR,
    replaces=("internal-404", "redirect-broken", "redirect-loop", "redirect-to-self"),
)
def redirect_map_broken(run: RunTables) -> Query:
    """Old URL ends in an error.

    Why: its visitors and its ranking are lost.
    Fix: redirect it with a 301 to the expected URL, and see that this one works.
    """
    return _judged(run, "broken")


@site_rule("redirect-map-wrong-target", Severity.ERROR)
def redirect_map_wrong_target(run: RunTables) -> Query:
    """Old URL leads to another page than expected.

    Why: its ranking passes only to a page with the same subject.
    Fix: correct the redirect, or the map.
    """
    return _judged(run, "wrong target")


@site_rule("redirect-map-not-redirected", Severity.ERROR)
def redirect_map_not_redirected(run: RunTables) -> Query:
    """Old URL still serves a page.

    Why: it competes with its successor.
    Fix: redirect it with a 301 to the expected URL.
    """
    return _judged(run, "not redirected")


@site_rule("redirect-map-non-indexable", Severity.ERROR, replaces=("redirect-to-non-indexable",))
def redirect_map_non_indexable(run: RunTables) -> Query:
    """Old URL leads to a page that cannot be indexed.

    Why: the old page leaves the index, and the new one does not enter it.
    Fix: lift the noindex, Disallow or foreign canonical of the expected URL.
    """
    return _judged(run, "non-indexable")


@site_rule("redirect-map-temporary", Severity.WARNING, replaces=("redirect-temporary",))
def redirect_map_temporary(run: RunTables) -> Query:
    """Old URL has moved only temporarily.

    Why: search engines may keep showing the old URL.
    Fix: answer with 301 or 308.
    """
    return _judged(run, "temporary")


@site_rule("redirect-map-chained", Severity.WARNING, replaces=("redirect-chain",))
def redirect_map_chained(run: RunTables) -> Query:
    """Old URL takes several hops to its successor.

    Why: each hop costs time, and is one more thing that can break.
    Fix: redirect straight to the expected URL.
    """
    return _judged(run, "chained")


@site_rule("redirect-map-unverified", Severity.NOTICE)
def redirect_map_unverified(run: RunTables) -> Query:
    """Old URL could not be followed to its end.

    Why: a refusal, a timeout or a limit hides whether the redirect works.
    Fix: try it in a browser, or crawl again.
    """
    return _judged(run, "unverified")
