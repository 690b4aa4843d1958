"""report.html: one file that opens offline."""

from base64 import b64encode
from collections.abc import Iterator
from datetime import UTC, datetime
from hashlib import sha256
from importlib import resources
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup, escape
from sqlalchemy import select

from seoaudit import __version__, urls
from seoaudit.analysis.profile import Folder, profile
from seoaudit.export.atomic import writing
from seoaudit.export.files import Audit
from seoaudit.export.gaps import gaps
from seoaudit.export.text import clip, count, xml_text
from seoaudit.logo import logo_url
from seoaudit.store import schema
from seoaudit.store.views import same_run

ROWS_BUDGET = 6_000_000  # bytes of findings; with the logo and the rest, the file stays under 10 MB
MAX_ISSUES = 600
MAX_ROWS = 200  # for each issue
_ROW_MARKUP = 130
_SMALLEST_FOLDER = 0.05  # of the site, for a box of its own


def asset(name: str) -> str:
    return resources.files("seoaudit.export").joinpath("assets", name).read_text("utf-8")


def write_report(audit: Audit) -> list[str]:
    run, summary, options = audit.run, audit.summary, audit.run.options
    origin = urls.origin(home) if (home := run.site.home) else None
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {
        "number": "{:,}".format,
        "count": count,
        "clip": clip,
        "label": lambda name: _CATEGORY_NAMES.get(name) or name.replace("-", " ").capitalize(),
        "local": lambda text: text.replace(f"{origin}/", "/") if origin else text,
    }
    shape, script = profile(run), asset("report.js")
    page = environment.from_string(asset("report.html")).generate(
        summary=summary,
        title=options.report_title or f"SEO audit of {summary['project']}",
        logo=options.report_logo and logo_url(options.report_logo),
        colour=options.report_color,
        date=datetime.fromtimestamp(run.row.created, UTC),
        version=__version__,
        rules=audit.runner.rules,
        charts=shape.charts,
        site=_boxes(shape.site, shape.site.pages),
        issues=_issues(audit),
        gaps=gaps(audit),
        has_csv=(audit.folder / "issues.csv").exists(),
        style=Markup(asset("report.css")),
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


def _issues(audit: Audit) -> Iterator[dict[str, Any]]:
    """Each with the findings on its most important pages, as many as its share of the budget holds."""
    finding, url = schema.findings.c, schema.urls.c
    query = select(url.url, finding.target, finding.detail).select_from(schema.findings)
    query = query.join(schema.urls, same_run(schema.urls, finding.url_id)).where(finding.run_id == audit.run.id)
    query = query.order_by(url.pagerank.desc(), url.hash, finding.target_hash).limit(MAX_ROWS)
    issues, left = audit.summary["issues"][:MAX_ISSUES], ROWS_BUDGET
    for number, issue in enumerate(issues):
        rows, floor = [], left - left // (len(issues) - number)
        for row in audit.run.database.read(
            query.where(finding.rule == issue["rule"], finding.severity == issue["severity"])
        ):
            texts = clip(row.url, 300), clip(row.target, 300), clip(row.detail, 400)
            if (size := _ROW_MARKUP + len(escape("".join((texts[0], *texts))).encode())) > left - floor:
                break
            left -= size
            rows.append({"url": texts[0], "whole": texts[0] == row.url, "target": texts[1], "detail": texts[2]})
        yield issue | {"rows": rows}


def _boxes(folder: Folder, total: int) -> dict[str, Any]:
    """Folders that are too small to label are shown together, as are the pages that lie in the folder itself."""
    children = sorted(folder.children.values(), key=lambda child: (-child.pages, child.name))
    shown = [child for child in children if child.pages >= _SMALLEST_FOLDER * total]
    small = children[len(shown) :]
    if len(small) > 1:
        small = [Folder(count(len(small), "other folder"), sum(x.pages for x in small), sum(x.errors for x in small))]
    own = Folder(
        "pages here", folder.pages - sum(x.pages for x in children), folder.errors - sum(x.errors for x in children)
    )
    boxes = [*shown, *small, *([own] if own.pages and children else [])]
    return {
        "name": folder.name,
        "pages": folder.pages,
        "errors": folder.errors,
        "boxes": [_boxes(x, total) for x in boxes],
    }
