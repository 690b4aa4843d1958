"""What a run found."""

import asyncio
import json
import threading
from collections import Counter
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, HTTPException, Query, Request
from fastapi import Path as Segment
from fastapi.responses import FileResponse

from seoaudit.analysis.compare import Comparison, Tally
from seoaudit.analysis.gate import Acceptance
from seoaudit.analysis.summary import summarise
from seoaudit.browser.find import find_browser
from seoaudit.errors import UsageError
from seoaudit.export.comparison import sections_of
from seoaudit.export.files import Audit
from seoaudit.export.report import overview as overview_of
from seoaudit.options import EXPORTS
from seoaudit.rules.runner import Runner
from seoaudit.store.projects import find_project, save_project
from seoaudit.store.runs import Run
from seoaudit.web import inspector
from seoaudit.web.access import App, Id, OwnOldRun, OwnRun, Server
from seoaudit.web.api.runs import Given
from seoaudit.web.commands import command, download
from seoaudit.web.paging import Search
from seoaudit.web.starting import logins
from seoaudit.web.tables import LISTINGS, Listing

Cursor = Annotated[str | None, Query(pattern=r"^[0-9]{1,9}(\.-?[0-9]{1,19}){0,3}$")]
Rule = Annotated[str, Body(max_length=80)]
Address = Annotated[str, Body(max_length=10_000)]
_MAX_ANSWERS, _MAX_CHANGES, _MAX_ACCEPTED = 200, 200, 10_000
Export = Annotated[str, Segment(json_schema_extra={"enum": list(EXPORTS)})]
_accepting = threading.Lock()
router = APIRouter(prefix="/runs/{run_id}", tags=["results"])


def _runner(app: Server, run: Run) -> Runner:
    return Runner(app.rules, run.config, run.options)


@router.get("/summary")
def summary(app: App, run: OwnRun) -> dict[str, Any]:
    """As `summary.json`: the score, the issues, the ranked fixes and the trend. An unfinished run's are so far."""
    found = run.summary if run.state == "finished" else summarise(run, _runner(app, run), run.state, run.row.reason)
    return found | {"out": None, "files": [], "reason": found["reason"] and app.scrub(found["reason"])}


@router.get("/overview")
def overview(app: App, run: OwnRun) -> dict[str, Any]:
    """The charts, the site's structure, and what was not checked."""
    stamp = run.row.token, run.state, run.row.pages, run.row.ended, run.row.options["audit"]
    return _overview(app, run.id, stamp)


@lru_cache(32)
def _overview(app: Server, run_id: int, stamp: tuple[object, ...]) -> dict[str, Any]:
    """It reads every page's row, so it is kept until the run changes."""
    run = Run(app.database, run_id)
    return overview_of(Audit(run, _runner(app, run), summary(app, run), Path()))


def listing_named(name: str) -> Listing:
    if name not in LISTINGS:
        raise HTTPException(404, f"the tables are {', '.join(LISTINGS)}")
    return LISTINGS[name]


def asked_in(request: Request) -> dict[str, str]:
    asked = {key: value for key, value in request.query_params.items() if value and key not in ("after", "before")}
    if any(len(value) > 300 for value in asked.values()):
        raise UsageError("a search has 300 characters at most")
    return asked


def _description() -> str:
    lines = (
        f"- `{name}`: in {', '.join(x.searches)}; sort {', '.join(x.sorts) or 'none'}; filters {', '.join(x.filters)}"
        for name, x in LISTINGS.items()
    )
    return (
        "50 rows. Search with `q` and `in`, sort with `sort=NAME` or `sort=-NAME`, and filter with `NAME=VALUE`. "
        "Give `next` as `after`, or `previous` as `before`. A `partial` page ran out of time, and its `next` goes on."
        "\n\n" + "\n".join(lines)
    )


@router.get("/tables/{name}", description=_description())
def table(run: OwnRun, name: str, request: Request, after: Cursor = None, before: Cursor = None) -> dict[str, Any]:
    keys = (tuple(max(-(2**63), min(int(n), 2**63 - 1)) for n in x.split(".")) if x else None for x in (after, before))
    found, asked = Search(run, listing_named(name), asked_in(request)).page(*keys), asked_in(request)
    if name == "findings":
        acceptance = Acceptance(run)
        for row in found["rows"]:
            row["accepted"] = acceptance.identity(asked["issue"], row["url"], row["target"]) in acceptance.accepted
    return found


@router.get("/tables/{name}/count")
def count(run: OwnRun, name: str, request: Request) -> dict[str, int | None]:
    """The rows that match, in a table of pages or resources; otherwise null."""
    return {"count": Search(run, listing_named(name), asked_in(request)).count()}


@router.get("/urls/{url_id}")
def inspect(app: App, run: OwnRun, url_id: Id) -> dict[str, Any]:
    """One URL's facts, content and findings. The tables `links` and `images` take its id as `from` or `to`."""
    return inspector.inspect(app, run, url_id)


@router.get("/urls/{url_id}/source")
def source(run: OwnRun, url_id: Id) -> dict[str, Any]:
    """The raw and the rendered HTML that a run with `keep_html` stored, up to 2 MB of each."""
    if not (stored := inspector.stored_source(run, url_id)):
        raise HTTPException(404, "the run did not store this page's source")
    return stored | {"stored": True}


@router.post("/urls/{url_id}/source")
async def fetch_source(app: App, run: OwnRun, url_id: Id, options: Given) -> dict[str, Any]:
    """The same, fetched now. `options` has the credentials that the run `needs`."""
    references, secrets = logins(app, run, options)
    given = references | {"render": "rendered" if find_browser(app.operator.browser) else "auto"}
    with TemporaryDirectory() as folder:
        look = await asyncio.to_thread(inspector.second_look, run, url_id, folder, given)
        try:
            await command(look, "resume", str(look.id), secrets=secrets)
            look.refresh()
            if not (found := inspector.stored_source(look, 1)):
                raise UsageError(look.row.reason or "the URL no longer answers with an HTML page")
        finally:
            look.database.close()
    return found | {"stored": False}


@router.post("/verify")
async def verify(app: App, run: OwnRun, rule: Rule, options: Given, url: Address = "") -> dict[str, Any]:
    """Ask again for what a rule's findings depend on. The answers are fixed, still present and could not check."""
    references, secrets = logins(app, run, options)
    flags = {"rule": rule, "format": "jsonl"} | ({"url": url} if url else {}) | references
    words = (f"--{name.replace('_', '-')}={value}".replace("\0", "") for name, value in flags.items())
    lines = (await command(run, "verify", str(run.id), *words, secrets=secrets)).splitlines()
    answers = [json.loads(line) for line in lines]
    return {"counts": Counter(answer["answer"] for answer in answers), "answers": answers[:_MAX_ANSWERS]}


@router.put("/accepted", status_code=204)
def accept(
    run: OwnRun, rule: Rule, url: Address, target: Address = "", accepted: Annotated[bool, Body()] = True
) -> None:
    """Accept a finding, or take that back, in this run and in the project's later ones. The score does not change."""
    acceptance, name, owner = Acceptance(run), run.row.project, run.row.owner
    identity = acceptance.identity(rule, url, target)

    def changed(config: dict[str, Any]) -> dict[str, Any]:
        entries = [x for x in config.get("accepted", []) if acceptance.identity(**{"target": ""} | x) != identity]
        if accepted and len(entries) >= _MAX_ACCEPTED:
            raise UsageError(f"a project can accept {_MAX_ACCEPTED:,} findings")
        return config | {"accepted": entries + [dict(zip(("rule", "url", "target"), identity, strict=True))] * accepted}

    with _accepting:
        run.refresh()
        project = find_project(run.database, name, owner)
        config = changed((project and project.config) or {})
        run.database.write(lambda connection: save_project(connection, name, owner, config=config))
        run.update(config=changed(run.row.config))


@router.post("/audit", status_code=204)
async def audit(app: App, run: OwnRun) -> None:
    """Run the rules on a finished run, without crawling."""
    await command(run, "analyse", str(run.id))


@router.get("/exports/{name}", response_class=FileResponse)
async def export(app: App, run: OwnRun, name: Export) -> FileResponse:
    """An export of the whole run. Several files come as a zip."""
    if name not in EXPORTS:
        raise HTTPException(404, f"the exports are {', '.join(EXPORTS)}")
    words = "export", str(run.id), f"--export={name}"
    return await download(f"run-{run.id}", lambda folder: command(run, *words, f"--out={folder}"))


@router.get("/changes/{old_id}")
def changes(app: App, run: OwnRun, old: OwnOldRun) -> dict[str, Any]:
    """What changed since the old run: the counts, and the first 200 changes of each sort with how many there are."""
    if going := next((one for one in (old, run) if one.state in ("queued", "running")), None):
        raise UsageError(f"run {going.id} is still {going.state}: wait for it, or pause it")
    comparison, tally = Comparison(old, run, _runner(app, run), summary(app, run)), Tally()
    sections = sections_of(comparison, tally, _MAX_CHANGES)
    listed = {heading: ([change._asdict() for change in first], total) for heading, (first, total) in sections.items()}
    return {"counts": tally.counts, "gap": comparison.recheck.gap, "sections": listed}


@router.get("/changes/{old_id}/{kind}", response_class=FileResponse)
async def all_changes(app: App, run: OwnRun, old: OwnOldRun, kind: Literal["csv", "json", "html"]) -> FileResponse:
    """The comparison as a file."""
    words = "compare", str(old.id), str(run.id), f"--format={kind}"
    name = f"run-{old.id}-to-{run.id}"
    return await download(name, lambda folder: command(run, *words, into=folder / f"changes.{kind}"))
