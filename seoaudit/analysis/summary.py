"""A run in a few figures, for `summary.json` and the terminal."""

from collections import Counter
from typing import Any

from sqlalchemy import case, func, select

from seoaudit.analysis.causes import root_causes
from seoaudit.analysis.gate import judge
from seoaudit.analysis.history import history
from seoaudit.analysis.score import scores
from seoaudit.model import Severity
from seoaudit.rules.runner import Runner
from seoaudit.store.coverage import Coverage, measure
from seoaudit.store.runs import Run
from seoaudit.store.schema import errors, findings, pages, urls
from seoaudit.urls import query_keys

_MAX_PARAMETERS = 10_000  # names that are counted; some sites put an id where the name belongs


def summarise(run: Run, runner: Runner, state: str, reason: str | None = None) -> dict[str, Any]:
    coverage = measure(run)
    issues = _issues(run, runner)
    by_severity = {s.value: sum(issue["findings"] for issue in issues if issue["severity"] == s) for s in Severity}
    raised = run.database.read(select(errors).filter_by(run_id=run.id).order_by(errors.c.name))
    summary: dict[str, Any] = run.outline(state, reason) | {
        "complete": state == "finished" and not coverage.limits,
        "pages": coverage.requested,
        "findings": by_severity,
        "outage": _had_outage(run, coverage),
        "limits": coverage.limits,
        "outcomes": coverage.outcomes,
        "reasons": coverage.reasons,
        "issues": issues,
        "parameters": _parameters(run),
        "withheld": _withheld(runner, coverage) if run.options.audit else {},
        "errored": {row.name: {"count": row._mapping["count"], "message": row.message} for row in raised},
    }
    if state != "finished":
        return summary
    summary |= _verdict(run, runner, issues, coverage.requested)
    summary["gate"] = judge(run, summary["score"], [row.name for row in raised if row.name in runner.rules])
    return summary if run.site.verifies else summary | history(run, runner, summary)


def _verdict(run: Run, runner: Runner, issues: list[dict[str, Any]], total: int) -> dict[str, Any]:
    counts = select(func.count(case((pages.c.observed, 1))), func.count(case((pages.c.selector_missed, 1))))
    observed, missed = run.database.read(counts.where(pages.c.run_id == run.id))[0]
    score, by_category = scores(issues, runner.rules, total) if run.options.audit and observed else (None, {})
    fixes = root_causes(run, issues, runner.rules, total)
    return {"score": score, "scores": by_category, "fixes": fixes, "selector_missed": missed}


def _had_outage(run: Run, coverage: Coverage) -> bool:
    """Such a run is no baseline: all that was down would come back as new."""
    down = (urls.c.outcome == "failed") | (urls.c.status >= 500) | (urls.c.status == 429)
    count = run.database.scalar(select(func.count()).where(urls.c.run_id == run.id, urls.c.page, down))
    return bool(2 * count > coverage.requested)


def _issues(run: Run, runner: Runner) -> list[dict[str, Any]]:
    """Findings by rule, the worst first."""
    counts = func.count().label("findings"), func.count(findings.c.url_id.distinct()).label("urls")
    query = select(findings.c.rule, findings.c.severity, *counts).filter_by(run_id=run.id)
    issues = [row._asdict() for row in run.database.read(query.group_by(findings.c.rule, findings.c.severity))]
    for issue in issues:
        if rule := runner.rules.get(issue["rule"]):
            issue |= {"category": rule.category, "title": rule.title}
        else:
            category = select(findings.c.category).filter_by(run_id=run.id, rule=issue["rule"]).limit(1)
            issue |= {"category": run.database.scalar(category), "title": issue["rule"]}
    return sorted(issues, key=lambda issue: (Severity(issue["severity"]).rank, -issue["urls"], issue["rule"]))


def _parameters(run: Run) -> dict[str, int]:
    """The query parameters that made the most URLs."""
    counts: Counter[str] = Counter()
    query = select(urls.c.url).where(urls.c.run_id == run.id, urls.c.page, urls.c.url.contains("?"))
    for (url,) in run.database.stream(query):
        counts.update({key for key in query_keys(url) if key in counts or len(counts) < _MAX_PARAMETERS})
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:10])


def _withheld(runner: Runner, coverage: Coverage) -> dict[str, str]:
    return {
        rule.id: coverage.gap for rule in runner.site_rules() if rule.complete and not rule.baseline and coverage.gap
    } | runner.withheld
