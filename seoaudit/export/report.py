"""report.html: one file that opens offline."""

import re
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import sha256
from importlib import resources
from typing import Any

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape
from sqlalchemy import select

from seoaudit import __version__, urls
from seoaudit.analysis.profile import Folder, profile
from seoaudit.export.atomic import writing
from seoaudit.export.comparison import describe
from seoaudit.export.files import Audit
from seoaudit.export.gaps import gaps, idle_categories
from seoaudit.export.text import clip, count, xml_text
from seoaudit.logo import logo_url
from seoaudit.store import schema
from seoaudit.store.views import same_run

ROWS_BUDGET = 6_000_000  # bytes of findings; with the logo and the rest, the file stays under 10 MB
MAX_ISSUES = 600
MAX_ROWS = 200  # for each issue
_ROW_MARKUP = 130
_BRANCHES = 8  # below one folder
_SMALLEST_SUBFOLDER = 0.03  # of the site, for a branch of its own


def asset(name: str) -> str:
    return resources.files("seoaudit.export").joinpath("assets", name).read_text("utf-8")


def stylesheet() -> str:
    """Bars get their widths from classes, since the dashboard's policy allows no inline style."""
    return asset("report.css") + "".join(f".w{n}{{width:{n}%}}" for n in range(101))


@pass_context
def _local(context: Context, text: str) -> str:
    """URLs of the template's `origin` are shown as paths."""
    return re.sub(rf"(?<!\S){re.escape(origin)}/", "/", text) if (origin := context.get("origin")) else text


def templates(*more: BaseLoader) -> Environment:
    loader = ChoiceLoader([*more, PackageLoader("seoaudit.export", "assets")])
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "number": "{:,}".format,
        "count": count,
        "clip": clip,
        "label": lambda name: _CATEGORY_NAMES.get(name) or name.replace("-", " ").capitalize(),
        "local": _local,
        "describe": describe,
    }
    environment.filters["day"] = lambda moment: f"{(day := datetime.fromtimestamp(moment, UTC)).day} {day:%b}"
    return environment


def overview(audit: Audit) -> dict[str, Any]:
    """What the sections that the dashboard shares need, beside the summary and the rules."""
    shape = profile(audit.run)
    site = _tree(shape.site, 0, shape.site.pages)
    return {"charts": shape.charts, "site": site, "categories": _categories(audit), "gaps": gaps(audit)}


def write_report(audit: Audit) -> list[str]:
    run, summary, options, script = audit.run, audit.summary, audit.run.options, asset("report.js")
    template = templates().get_template("report.html")
    page = template.generate(
        **overview(audit),
        origin=run.site.home and urls.origin(run.site.home),
        summary=summary,
        title=options.report_title or f"SEO audit of {summary['project']}",
        logo=options.report_logo and logo_url(options.report_logo),
        colour=options.report_color,
        date=datetime.fromtimestamp(run.row.created, UTC),
        version=__version__,
        rules=audit.runner.rules,
        unlisted=max(0, len(summary["issues"]) - MAX_ISSUES),
        issues=_issues(audit),
        has_csv=(audit.folder / "issues.csv").exists(),
        style=Markup(stylesheet()),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    with writing(audit.folder / "report.html") as stream:
        stream.writelines(map(xml_text, page))
    return ["report.html"]


_CATEGORY_NAMES = {
    "urls": "URLs",
    "amp": "AMP",
    "ai-access": "AI access",
    "robots": "robots.txt",
    "headings": "Titles and headings",
}


def _categories(audit: Audit) -> dict[str, list[str]]:
    """Those with full marks, by what the marks rest on."""
    full = {name for name, score in audit.summary.get("scores", {}).items() if score == 100}
    noticed, idle = {issue["category"] for issue in audit.summary["issues"]}, idle_categories(audit)
    groups = {"Notices only": full & noticed, "No findings": full - noticed - idle, "Nothing to check": full & idle}
    return {heading: sorted(names) for heading, names in groups.items() if names}


def _size(*texts: str) -> int:
    return len(escape(xml_text("".join(texts))).encode())


def _issues(audit: Audit) -> Iterator[dict[str, Any]]:
    """Each with the findings on its most important pages, as many as its share of the budget holds."""
    finding, url = schema.findings.c, schema.urls.c
    query = select(url.url, finding.target, finding.detail).select_from(schema.findings)
    query = query.join(schema.urls, same_run(schema.urls, finding.url_id)).where(finding.run_id == audit.run.id)
    query = query.order_by(url.pagerank.desc(), url.hash, finding.target_hash).limit(MAX_ROWS)
    issues, left = audit.summary["issues"][:MAX_ISSUES], ROWS_BUDGET
    for number, issue in enumerate(issues):
        rows, floor = [], left - left // (len(issues) - number)
        rule = audit.runner.rules.get(issue["rule"])
        why, fix = (clip(rule.why, 600), clip(rule.fix, 600)) if rule else ("", "")
        words = {"title": clip(issue["title"], 200), "why": why, "fix": fix}
        left -= _size(*words.values())
        for row in audit.run.database.read(
            query.where(finding.rule == issue["rule"], finding.severity == issue["severity"])
        ):
            texts = clip(row.url, 300), clip(row.target, 300), clip(row.detail, 400)
            if (size := _ROW_MARKUP + _size(texts[0], *texts)) > left - floor:
                break
            left -= size
            rows.append({"url": texts[0], "whole": texts[0] == row.url, "target": texts[1], "detail": texts[2]})
        yield issue | words | {"rows": rows}


def _tree(folder: Folder, least: float, total: int) -> dict[str, Any]:
    """Lesser folders are shown together, as are the pages that lie in the folder itself. `rows` is its height."""
    children = sorted(folder.children.values(), key=lambda child: (-child.pages, child.name))
    shown = [child for child in children[:_BRANCHES] if child.pages >= least]
    if shown:
        if rest := children[len(shown) :]:
            shown.append(Folder(count(len(rest), "other folder") if rest[1:] else rest[0].name, *_sums(rest)))
        pages, errors, warnings = _sums(children)
        own = Folder("in no subfolder", folder.pages - pages, folder.errors - errors, folder.warnings - warnings)
        shown += [own] if own.pages else []
    branches = [_tree(child, _SMALLEST_SUBFOLDER * total, total) for child in shown]
    bare = replace(folder, children={})
    return {"folder": bare, "branches": branches, "rows": sum(branch["rows"] for branch in branches) or 1}


def _sums(folders: list[Folder]) -> tuple[int, int, int]:
    return sum(x.pages for x in folders), sum(x.errors for x in folders), sum(x.warnings for x in folders)
