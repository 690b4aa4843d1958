"""All that a run knows of one URL."""

from pathlib import Path
from typing import Any

import msgspec
from fastapi import HTTPException
from sqlalchemy import select

from seoaudit.analysis.gate import Acceptance
from seoaudit.config import Config
from seoaudit.crawl.seeding import create_run
from seoaudit.errors import UsageError
from seoaudit.model import Page, Severity
from seoaudit.options import Options
from seoaudit.store.blobs import unpack
from seoaudit.store.database import Database
from seoaudit.store.runs import Run
from seoaudit.store.schema import facts, findings, urls
from seoaudit.store.views import VIEWS
from seoaudit.web.access import Server
from seoaudit.web.options import ADVANCED

MAX_SOURCE = 2_000_000  # bytes a side
_MAX_FINDINGS = 200
_HOW_TO_FETCH = (*ADVANCED["Requests"], *ADVANCED["Browser"], *ADVANCED["Login"], "robots", "resolve", "allow_private")


def inspect(app: Server, run: Run, url_id: int) -> dict[str, Any]:
    if not (url := run.database.scalar(select(urls.c.url).filter_by(run_id=run.id, id=url_id))):
        raise HTTPException(404, f"run {run.id} has no URL {url_id}")
    view = VIEWS["pages"]
    rows = run.database.read(view.query.where(view.subject.c.run_id == run.id, view.subject.c.id == url_id))
    answer = select(*urls.c["outcome", "reason", "status", "content_type"], urls.c.size.label("bytes"))
    row = (rows or run.database.read(answer.filter_by(run_id=run.id, id=url_id)))[0]
    blobs = select(facts.c.page, facts.c.body.is_not(None)).filter_by(run_id=run.id, url_id=url_id)
    packed, kept = next(iter(run.database.read(blobs)), (None, False))
    page = unpack(packed, Page) if packed else Page(url)
    document = page.document
    return {
        "id": url_id,
        "url": url,
        "facts": row._asdict(),
        "headers": page.headers,
        "directives": msgspec.to_builtins(page.directives),
        "alternates": msgspec.to_builtins(page.alternates),
        "document": document
        and {
            **{name: getattr(document, name) for name in ("title", "description", "lang", "social", "meta")},
            "schema_types": document.schema_types,
            "selector": document.content and document.content.selector,
            "headings": [{"level": x.level, "text": x.text} for x in (document.content or document).headings],
            "text": document.main_text,
        },
        "source_kept": bool(kept),
        "findings": _findings(app, run, url, url_id),
    }


def _findings(app: Server, run: Run, url: str, url_id: int) -> list[dict[str, Any]]:
    query = select(*findings.c["rule", "severity", "target", "detail"]).filter_by(run_id=run.id, url_id=url_id)
    acceptance = Acceptance(run)
    return [
        row._asdict()
        | {
            "title": app.rules[row.rule].title if row.rule in app.rules else row.rule,
            "accepted": acceptance.identity(row.rule, url, row.target) in acceptance.accepted,
        }
        for row in sorted(run.database.read(query), key=lambda row: Severity(row.severity).rank)[:_MAX_FINDINGS]
    ]


def stored_source(run: Run, url_id: int) -> dict[str, Any] | None:
    query = select(facts.c.page, facts.c.body, facts.c.dom).filter_by(run_id=run.id, url_id=url_id)
    if not (rows := run.database.read(query.where(facts.c.body.is_not(None)))):
        return None
    page, body = unpack(rows[0].page, Page), unpack(rows[0].body, bytes)
    dom = unpack(rows[0].dom, str).encode() if rows[0].dom else None
    why = page.rendering and (page.rendering.error or ("there is no browser" if page.rendering.unavailable else None))
    return {
        "raw": _side(body, page.encoding or "utf-8"),
        "rendered": dom and _side(dom, "utf-8"),
        "unrendered": None if dom else why or "the page was not rendered",
    }


def _side(data: bytes, encoding: str) -> dict[str, Any]:
    return {"text": data[:MAX_SOURCE].decode(encoding, "replace"), "bytes": len(data), "cut": len(data) > MAX_SOURCE}


def second_look(run: Run, url_id: int, folder: str, given: dict[str, Any]) -> Run:
    """A run of that one page, in a database of its own, which asks as the stored run did."""
    if not (url := run.database.scalar(select(urls.c.url).filter_by(run_id=run.id, id=url_id, page=True, status=200))):
        raise UsageError("only a page that the run fetched can be fetched again")
    options = {name: run.row.options[name] for name in _HOW_TO_FETCH} | given
    options |= {"start": url, "scope": "page", "keep_html": True, "audit": False, "external": False}
    options |= {"resources": [], "export": [], "out": folder}
    database = Database(f"sqlite:///{Path(folder, 'look.db')}")
    look = create_run(database, Options.parse(options), Config(), run.row.owner, public_only=not run.site.private)
    look.update(site=look.row.site | {"credential_origin": run.site.credential_origin})
    return look
