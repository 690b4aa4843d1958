"""A finished run beside its predecessors, for the summary."""

from itertools import islice
from typing import Any

from seoaudit.analysis.compare import Comparison, Tally
from seoaudit.rules.runner import Runner
from seoaudit.store.baseline import like_runs
from seoaudit.store.runs import Run

TREND = 12  # runs
_REGRESSIONS = ("became-non-indexable", "became-broken")


def history(run: Run, runner: Runner, summary: dict[str, Any]) -> dict[str, Any]:
    changes = run.row.summary.get("changes") if run.row.summary else None  # which outlives a deleted baseline
    if baseline := run.baseline():
        tally, comparison = Tally(), Comparison(baseline, run, runner, summary)
        for change in comparison.changes():
            tally.add(change)
        regressions = sum(issue["findings"] for issue in summary["issues"] if issue["rule"] in _REGRESSIONS)
        changes = {"baseline": baseline.id, **tally.counts, "new_errors": tally.new_errors, "regressions": regressions}
        changes["gap"] = comparison.recheck.gap
    earlier = (
        row for row in like_runs(run.database, run.row.project, run.row.owner, run.row.options) if row.id < run.id
    )
    points = [(run.row.created, summary), *((row.created, row.summary) for row in islice(earlier, TREND - 1))]
    trend = [
        {"created": created} | {key: one[key] for key in ("run", "score", "pages", "findings")}
        for created, one in reversed(points)
    ]
    events = [name.replace("_", " ") for name in ("new_errors", "regressions") if changes and changes[name]]
    return {"changes": changes, "trend": trend, "events": events}
