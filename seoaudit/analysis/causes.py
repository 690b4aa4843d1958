"""Root causes: findings that one change would clear, ranked by severity, reach and the importance of their pages."""

import math
from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, func, select

from seoaudit.model import Kind, Position, Severity
from seoaudit.rules.registry import Rule
from seoaudit.store.runs import Run
from seoaudit.store.schema import BY_TARGET, AnyRow, Query, findings, links, pages, urls
from seoaudit.store.views import same_run
from seoaudit.text import digest

Fix = dict[str, Any]
MAX_FIXES = 100
_GROUPS_PER_RULE = 10
_MIN_PATTERN_PAGES = 3
_TEMPLATE_SHARE = 0.8  # of a template's or the site's pages, from which the fault is taken to be theirs
# Half a page's weight is for being a page, and half is its PageRank, whose mean is 1.
_WEIGHT = (1 + func.coalesce(urls.c.pagerank, 1)) / 2
_SYMPTOMS = ("responses", "redirects")  # of a URL itself, which the fix of a shared link to it covers


def root_causes(run: Run, issues: list[dict[str, Any]], rules: dict[str, Rule], total: int) -> list[Fix]:
    """Errors and warnings, as things to fix. `total` is the number of pages."""
    fixes: list[Fix] = []
    covered: set[int] = set()
    for issue in sorted(issues, key=lambda issue: issue["category"] in _SYMPTOMS):
        if issue["severity"] == Severity.NOTICE:
            continue
        rule = rules.get(issue["rule"])
        rows = select().select_from(findings).join(urls, same_run(urls, findings.c.url_id))
        rows = rows.where(
            findings.c.run_id == run.id, findings.c.rule == issue["rule"], findings.c.severity == issue["severity"]
        )
        if issue["category"] in _SYMPTOMS:
            rows = rows.where(urls.c.hash.not_in(covered))
        found = list(_groups(run, rows, issue["category"], sitewide=bool(rule and rule.sitewide), total=total))
        if issue["category"] == "links":
            covered |= {digest(fix["target"]) for fix in found if fix["cause"] == "target"}
        fixes += [{name: issue[name] for name in ("rule", "severity", "category", "title")} | fix for fix in found]
    fixes.sort(key=lambda fix: (Severity(fix["severity"]).rank, -fix["weight"], fix["rule"], fix["where"]))
    return fixes[:MAX_FIXES]


def _groups(run: Run, rows: Query, category: str, *, sitewide: bool, total: int) -> Iterator[Fix]:
    if sitewide:
        for group in _largest(run, rows, findings.c.rule, 1):
            yield _fix(group, "site", "the whole site") | {"weight": total, "target": group.target or None}
        return
    shared = _largest(run, rows.where(findings.c.target != ""), findings.c.target_hash, 2)
    for group in shared:
        # Anchors may also lead to a canonical or a near copy, and yet are not what is wrong.
        name = _link(run, group) if category == "links" else group.target[:200]
        yield _fix(group, "target", f"{name}, on {group.pages:,} pages") | {"target": group.target}
    rows = rows.where(findings.c.target_hash.not_in([group.key for group in shared]))
    for group in _largest(run, rows, findings.c.rule, max(_MIN_PATTERN_PAGES, math.ceil(_TEMPLATE_SHARE * total))):
        yield _fix(group, "site", f"all over the site, on {group.pages:,} URLs")
        return
    rows = rows.outerjoin(pages, same_run(pages, urls.c.id, "url_id"))

    templates = _largest(run, rows.where(pages.c.template.is_not(None)), pages.c.template, _MIN_PATTERN_PAGES)
    sizes = select(pages.c.template, func.count().label("size")).filter_by(run_id=run.id).group_by(pages.c.template)
    size = (
        {
            row.template: row.size
            for row in run.database.read(sizes.where(pages.c.template.in_([g.key for g in templates])))
        }
        if templates
        else {}
    )
    templates = [group for group in templates if group.pages >= _TEMPLATE_SHARE * size[group.key]]
    for group in templates:
        yield _fix(
            group, "template", f"the template of {group.pattern}, on {group.pages:,} of its {size[group.key]:,} pages"
        )
    rows = rows.where(func.coalesce(pages.c.template, 0).not_in([group.key for group in templates]))

    patterns = _largest(run, rows.where(urls.c.pattern != "/*"), urls.c.pattern, _MIN_PATTERN_PAGES)
    for group in patterns:
        yield _fix(group, "pattern", f"{group.pages:,} URLs like {group.pattern}")
    rows = rows.where(func.coalesce(urls.c.pattern, "").not_in([group.key for group in patterns]))

    other = " other" if shared or templates or patterns else ""
    for group in _largest(run, rows, findings.c.rule, 1):
        yield _fix(group, "pages", group.example if group.pages == 1 else f"{group.pages:,}{other} URLs")


def _largest(run: Run, rows: Query, key: ColumnElement[Any], least: int) -> list[AnyRow]:
    count = func.count(findings.c.url_id.distinct())
    # A page counts once, however many findings it has in the group.
    weight = (func.avg(_WEIGHT) * count).label("weight")
    samples = {"target": findings.c.target, "example": urls.c.url, "pattern": urls.c.pattern}
    query = rows.with_only_columns(
        key.label("key"),
        count.label("pages"),
        func.count().label("findings"),
        weight,
        *(func.min(column).label(name) for name, column in samples.items()),
    )
    query = query.group_by(key).having(count >= least).order_by(count.desc(), key).limit(_GROUPS_PER_RULE)
    return run.database.read(query)


def _fix(group: AnyRow, cause: str, where: str) -> Fix:
    return {
        "cause": cause,
        "where": where,
        "target": None,
        "pattern": group.pattern if cause in ("template", "pattern") else None,
        "pages": group.pages,
        "findings": group.findings,
        "example": group.example,
        "weight": round(float(group.weight), 1),
    }


def _link(run: Run, group: AnyRow) -> str:
    """Names a shared target, and the part of the page that its links are in."""
    target = select(urls.c.id).filter_by(run_id=run.id, hash=group.key).scalar_subquery()
    query = select(links.c.position).filter_by(run_id=run.id, kind=int(Kind.ANCHOR)).where(links.c.target_id == target)
    query = query.with_hint(links, BY_TARGET).group_by(links.c.position)
    position = run.database.scalar(query.order_by(func.count().desc(), links.c.position))
    if position is None:
        return str(group.target)[:200]
    return f"the {'' if position == Position.CONTENT else Position(position).name.lower() + ' '}link to {group.target}"
