"""The health score. docs/score.md gives the formula."""

import math
from collections.abc import Iterable
from typing import Any

from seoaudit.model import Severity
from seoaudit.rules.registry import Rule

# What a rule takes off when it fires on every page.
WEIGHTS = {Severity.ERROR: 0.30, Severity.WARNING: 0.08, Severity.NOTICE: 0.0}
FATAL_WEIGHT = 0.75
CATEGORY_STRICTNESS = 2  # a category has few rules, so each counts twice there


def penalty(issue: dict[str, Any], rule: Rule | None, pages: int) -> float:
    """The square root makes a fault on a few pages felt, and still depends on nothing but their share."""
    severity = Severity(issue["severity"])
    weight = FATAL_WEIGHT if rule and rule.fatal and severity is Severity.ERROR else WEIGHTS[severity]
    return weight * math.sqrt(1 if rule and rule.sitewide else min(issue["urls"] / pages, 1))


def _score(penalties: Iterable[float], strictness: int = 1) -> int:
    """Rounded down, so that only a site without errors and warnings has 100."""
    return math.floor(100 * math.prod(1 - share for share in penalties) ** strictness)


def scores(issues: list[dict[str, Any]], rules: dict[str, Rule], pages: int) -> tuple[int, dict[str, int]]:
    """Overall, and by category."""
    # A change is no fault of its own, and the score of a site does not depend on its past.
    issues = [issue for issue in issues if not (issue["rule"] in rules and rules[issue["rule"]].baseline)]
    penalties = [(issue["category"], penalty(issue, rules.get(issue["rule"]), pages)) for issue in issues]
    categories = {rule.category for rule in rules.values() if not rule.baseline} | {
        category for category, _ in penalties
    }
    return _score(share for _, share in penalties), {
        name: _score((share for category, share in penalties if category == name), CATEGORY_STRICTNESS)
        for name in sorted(categories)
    }
