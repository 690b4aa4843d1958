"""How a run's pages are distributed: by status, depth, indexability, speed and folder."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from urllib.parse import unquote

from sqlalchemy import select

from seoaudit import urls as web
from seoaudit.store.runs import Run
from seoaudit.store.schema import AnyRow, findings, urls
from seoaudit.store.views import same_run

DEEPEST = 6
FOLDER_LEVELS = 2
_FOLDERS = 2000  # below one folder; the pages of any more count as its own
_SPEEDS = {100: "under 100 ms", 300: "100 to 300 ms", 800: "300 to 800 ms", 2000: "0.8 to 2 s", 10**9: "2 s or more"}
_STATUSES = (
    "2xx OK",
    "3xx redirect",
    "4xx client error",
    "5xx server error",
    "no answer",
    "blocked",
    "skipped",
    "queued",
)


@dataclass
class Folder:
    name: str
    pages: int = 0
    errors: int = 0  # pages that have one
    warnings: int = 0  # pages that have one, and no error
    children: dict[str, "Folder"] = field(default_factory=dict)


@dataclass
class Profile:
    charts: dict[str, dict[str, int]]
    site: Folder


def profile(run: Run) -> Profile:
    own = select(findings.c.rule).where(same_run(findings, urls.c.id, "url_id"))
    has = [own.where(findings.c.severity == name).exists().label(f"has_{name}") for name in ("error", "warning")]
    columns = urls.c["url", "outcome", "status", "depth", "indexable", "indexability", "response_ms"]
    query = select(*columns, *has).where(urls.c.run_id == run.id, urls.c.page)
    statuses, depths, indexing, speeds = Counter[str](), Counter[int | None](), Counter[str](), Counter[int]()
    site, bounds = Folder(run.row.project), list(_SPEEDS)
    by_host = run.options.scope == "subdomains" or len(run.site.hosts) > 1
    for row in run.database.stream(query):
        statuses[_status(row)] += 1
        if row.outcome in ("fetched", "failed"):
            depths[None if row.depth is None else min(row.depth, DEEPEST)] += 1
            why = "error status" if str(row.indexability).startswith("status") else row.indexability
            indexing["indexable" if row.indexable else why or "not known"] += 1
            if row.response_ms is not None:
                speeds[bisect_right(bounds, row.response_ms)] += 1
            _place(site, row, by_host)
    levels = range(max((depth for depth in depths if depth is not None), default=-1) + 1)
    charts = {
        "Status": {name: statuses[name] for name in _STATUSES if statuses[name]},
        "Indexability": dict(sorted(indexing.items(), key=lambda pair: (pair[0] != "indexable", -pair[1], pair[0]))),
        "Clicks from the start": {f"{n}{' or more' * (n == DEEPEST)}": depths[n] for n in levels}
        | ({"no path": depths[None]} if depths[None] else {}),
        "Time to first byte": {name: speeds[n] for n, name in enumerate(_SPEEDS.values())} if speeds else {},
    }
    return Profile(charts, site)


def _status(row: AnyRow) -> str:
    if row.status:
        return _STATUSES[row.status // 100 - 2] if 200 <= row.status < 600 else "no answer"
    return "no answer" if row.outcome == "failed" else row.outcome or "queued"


def _place(site: Folder, row: AnyRow, by_host: bool) -> None:
    names = [f"{unquote(name)[:60]}/" for name in web.path(row.url).split("/")[1:-1]]
    trail = [site]
    for name in ([web.authority(row.url)] * by_host + names)[:FOLDER_LEVELS]:
        if name not in trail[-1].children and len(trail[-1].children) >= _FOLDERS // 10 ** (len(trail) - 1):
            break
        trail.append(trail[-1].children.get(name) or trail[-1].children.setdefault(name, Folder(name)))
    for folder in trail:
        folder.pages += 1
        folder.errors += bool(row.has_error)
        folder.warnings += bool(row.has_warning and not row.has_error)
