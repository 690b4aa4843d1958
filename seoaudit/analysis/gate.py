"""Whether a run passes the conditions of a CI job."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import select

from seoaudit import urls as web
from seoaudit.model import Severity
from seoaudit.store.runs import Run
from seoaudit.store.schema import findings, urls
from seoaudit.store.views import same_run


class Verdict(NamedTuple):
    rule: str
    severity: Severity
    url: str
    target: str
    detail: str
    identity: tuple[str, str, str]
    accepted: bool


class Acceptance:
    def __init__(self, run: Run) -> None:
        self._own = {web.origin(url) for url in (run.site.home, run.options.start, run.options.staging_for) if url}
        self.accepted = {self.identity(entry.rule, entry.url, entry.target) for entry in run.config.accepted}

    def identity(self, rule: str, url: str, target: str) -> tuple[str, str, str]:
        """It leaves out the site's own origin, so that one list serves a local build, staging and the live site."""
        return rule, self._portable(url), self._portable(target)

    def _portable(self, text: str) -> str:
        origin = next((origin for origin in self._own if f"{text}/".startswith(f"{origin}/")), None)
        return text.removeprefix(origin) or "/" if origin else text


def verdicts(run: Run, least: Severity = Severity.WARNING) -> Iterator[Verdict]:
    """The findings of that severity or worse, by rule and URL."""
    acceptance, finding = Acceptance(run), findings.c
    query = select(finding.rule, finding.severity, urls.c.url, finding.target, finding.detail)
    query = query.join_from(findings, urls, same_run(urls, finding.url_id)).where(finding.run_id == run.id)
    query = query.where(finding.severity.in_([severity.value for severity in Severity if severity.rank <= least.rank]))
    for rule, severity, url, target, detail in run.database.stream(
        query.order_by(finding.rule, urls.c.url, finding.target_hash)
    ):
        identity = acceptance.identity(rule, url, target)
        yield Verdict(rule, Severity(severity), url, target, detail, identity, identity in acceptance.accepted)


def judge(run: Run, score: int | None, unchecked: list[str]) -> dict[str, Any] | None:
    """None if the run has no conditions. `unchecked` names the rules that raised, and so may have missed something."""
    fail_on, min_score = run.options.fail_on, run.options.min_score
    if fail_on is None and min_score is None:
        return None
    new, accepted, first, failures = Counter[str](), 0, list[str](), []
    has_list = bool(run.config.accepted)
    for verdict in verdicts(run, Severity(fail_on)) if fail_on else ():
        if verdict.accepted:
            accepted += 1
            continue
        new[verdict.severity.value] += 1
        # Beside a list of accepted findings, the ranked fixes do not show which are the new ones.
        if has_list and len(first) < 10:
            first.append(" ".join(verdict.identity).strip()[:300])
    if new:
        kinds = (f"{number:,} {'new ' * has_list}{name}{'s' * (number > 1)}" for name, number in sorted(new.items()))
        failures.append(" and ".join(kinds))
    if shortfall := score_shortfall(score, min_score):
        failures.append(shortfall)
    if unchecked:
        failures.append(f"{', '.join(unchecked)} could not be checked")
    return {"passed": not failures, "failures": failures, "new": new.total(), "accepted": accepted, "first": first}


def score_shortfall(score: int | None, min_score: int | None) -> str | None:
    if min_score is None or (score is not None and score >= min_score):
        return None
    return "no page could be scored" if score is None else f"the score is {score}, and {min_score} is needed"


def exit_code(summary: dict[str, Any], *, gated: bool) -> int:
    """A gate that was never judged must not look passed."""
    if summary["state"] != "finished" or not summary["audited"]:
        return int(gated or summary["state"] in ("failed", "aborted"))
    return 3 if summary.get("gate") and not summary["gate"]["passed"] else 0
