"""Turns results into rows."""

import struct
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from sqlalchemy import Connection, delete, select

from seoaudit.model import ANCHOR, Finding, Kind, Link, Mark, Outcome, Page, Reason, Result, Role, Visit
from seoaudit.store.blobs import pack
from seoaudit.store.bulk import insert, upsert
from seoaudit.store.schema import State, errors, facts, fields, findings, images, links, pages, urls
from seoaudit.text import digest, fold
from seoaudit.urls import shape

MAX_CELL = 10_000  # characters of a title or heading in its column; the facts keep it whole
_LINK_COLUMNS = "run_id kind source_id number target_id position marks href text rel"
_IMAGE_COLUMNS = "run_id source_id number target_id alt alt_state width height sized lazy modern_choice candidates"
_IMAGE_COLUMNS += " current_src natural_width natural_height drawn_width drawn_height"
_FINDING_COLUMNS = "run_id url_id rule target_hash severity category origin target detail"


def write_results(connection: Connection, run_id: int, results: list[Result], known: Mapping[str, Visit]) -> None:
    """`known` has the row of each URL that the results name."""
    upsert(connection, urls, [_url_row(run_id, result, known) for result in results])
    upsert(connection, pages, [_page_row(run_id, r, known) for r in results if r.page.document and r.visit.page])
    blobs = [
        (run_id, result.visit.id, pack(result.page), pack(result.sitemap), pack(result.body), pack(result.dom))
        for result in results
        if result.visit.internal or result.visit.role
    ]
    insert(connection, facts, "run_id url_id page sitemap body dom", blobs)
    # Only a sitemap's links have an owner, and sqlite3 is slow to bind a None.
    for columns, of_sitemap in ((_LINK_COLUMNS, False), (f"{_LINK_COLUMNS} owner_id", True)):
        chosen = (result for result in results if (result.sitemap is not None) == of_sitemap)
        insert(connection, links, columns, [row for result in chosen for row in _link_rows(run_id, result, known)])
    insert(
        connection, images, _IMAGE_COLUMNS, [row for result in results for row in _image_rows(run_id, result, known)]
    )
    write_findings(connection, run_id, ((result.visit.id, found) for result in results for found in result.findings))
    write_fields(connection, run_id, ((result.visit.id, result.custom) for result in results))


def erase_results(connection: Connection, run_id: int, ids: list[int]) -> None:
    """Make room for a second answer from these URLs."""
    if ids:
        for table in (pages, facts, findings, fields):
            connection.execute(delete(table).where(table.c.run_id == run_id, table.c.url_id.in_(ids)))
        connection.execute(delete(images).where(images.c.run_id == run_id, images.c.source_id.in_(ids)))
        sources = links.c.kind.in_(map(int, Kind)), links.c.source_id.in_(ids)
        connection.execute(delete(links).where(links.c.run_id == run_id, *sources))


def write_findings(connection: Connection, run_id: int, found: Iterable[tuple[int, Finding]]) -> None:
    rows = [
        (run_id, url_id, f.rule, digest(f.target), f.severity.value, f.category, f.origin, f.target, f.detail)
        for url_id, f in found
    ]
    insert(connection, findings, _FINDING_COLUMNS, rows, "keep")


def write_fields(connection: Connection, run_id: int, custom: Iterable[tuple[int, Mapping[str, Any]]]) -> None:
    rows = [
        (run_id, url_id, name, msgspec.json.encode(value).decode())
        for url_id, values in custom
        for name, value in values.items()
    ]
    insert(connection, fields, "run_id url_id name value", rows, "update")


def write_errors(connection: Connection, run_id: int, raised: list[tuple[str, str]]) -> None:
    """Count what each rule or pipeline raised, and keep its first message."""
    if raised:
        stored = select(errors).filter_by(run_id=run_id)
        tally = {name: (count, first) for _, name, count, first in connection.execute(stored)}
        for name, message in raised:
            count, first = tally.get(name, (0, message))
            tally[name] = count + 1, first
        rows = [(run_id, name, *entry) for name, entry in tally.items()]
        insert(connection, errors, "run_id name count message", rows, "update")


def _url_row(run_id: int, result: Result, known: Mapping[str, Visit]) -> dict[str, Any]:
    page, visit = result.page, result.visit
    target = Visit(page.redirect.url, role=visit.role).key if page.redirect and page.redirect.url else None
    canonical = page.canonical if page.status == 200 and visit.page and visit.role == Role.URL else None
    indexable, indexability = page.indexability if visit.internal and visit.role == Role.URL else (None, None)
    return {
        "run_id": run_id,
        "id": visit.id,
        "state": State.DONE,
        "worker": None,
        "got": None if page.outcome is Outcome.SKIPPED else visit.want,
        "outcome": page.outcome,
        "reason": page.reason,
        "note": page.note,
        "status": page.status,
        "bounce_status": page.bounce_status,
        "content_type": page.content_type,
        "size": page.size,
        "response_ms": page.response_ms,
        "sets_cookie": "set-cookie" in page.headers,
        "redirect_id": known[target].id if target else None,
        "redirect_how": page.redirect.how if page.redirect else None,
        "canonical_id": known[canonical].id if canonical else None,
        "noindex": "noindex" in page.rules,
        "disallowed": page.disallowed,
        "indexable": indexable,
        "indexability": indexability,
        "x_robots_tag": page.header("x-robots-tag"),
        **dict.fromkeys(("final_id", "chain", "chain_hops", "chain_loops")),  # those of an earlier answer
        "pattern": shape(page.url) if visit.page else None,
    }


def _page_row(run_id: int, result: Result, known: Mapping[str, Visit]) -> dict[str, Any]:
    page, document = result.page, result.page.doc
    texts = {"title": document.title, "description": document.description, "h1": document.heading(1)}
    hashes = {f"{name}_hash": digest(fold(text)) if text else None for name, text in texts.items()}
    texts |= {"h2": document.heading(2), "keywords": document.keywords, "meta_robots": document.meta_robots}
    return {
        "run_id": run_id,
        "url_id": result.visit.id,
        "observed": page.observed,
        "rendered": page.rendered is not None,
        "render_reason": page.rendering.why if page.rendering else document.script_sign,
        "render_ms": page.rendering and page.rendering.ms,
        "render_error": page.rendering and ("no browser" if page.rendering.unavailable else page.rendering.error),
        "needs_browser": page.reason is Reason.NEEDS_BROWSER,
        **{name: text and text[:MAX_CELL] for name, text in texts.items()},
        **hashes,
        "word_count": document.word_count,
        "main_word_count": document.main_word_count,
        "text_hash": digest(document.text),
        "content_hash": document.content_hash,
        "signature": document.signature,
        "detected": document.content is not None,
        "content_method": document.content and document.content.method,
        "content_selector": document.content and document.content.selector,
        "selector_missed": document.selector_missed,
        "template": digest(f"{shape(page.url)} {document.skeleton}"),
        "nofollow": "nofollow" in page.rules,
        "lang": document.lang and document.lang[:40],
        "amp": document.amp,
        "schema_types": f" {' '.join(document.schema_types)} " if document.schema_types else None,
        "fragments": pack(document.ids + document.names),
        "edges": _edges(page, result.links, known),
    }


def _edges(page: Page, references: list[Link], known: Mapping[str, Visit]) -> bytes:
    anchors = [x for x in references if x.internal and x.kind is ANCHOR]
    followed = set() if "nofollow" in page.rules else {x.url for x in anchors if not x.marks & Mark.NOFOLLOW}
    targets = {x.url for x in anchors} - {page.url}
    ids = sorted([known[url].id if url in followed else -known[url].id for url in targets if url])
    return struct.pack(f"<{len(ids)}i", *ids)


def _image_rows(run_id: int, result: Result, known: Mapping[str, Visit]) -> list[tuple[Any, ...]]:
    shown: dict[str, list[list[Any]]] = {}  # one file may be drawn at several sizes, which are taken in turn
    for x in reversed(result.page.rendering.images) if result.page.rendering else ():
        shown.setdefault(x.url, []).append([x.url, *(x.natural or (None, None)), *(x.drawn or (None, None))])
    return [
        (
            *(run_id, result.visit.id, number, known[image.url].id if image.url else None, image.alt, image.alt_state),
            *(image.width, image.height, image.sized, image.lazy, image.modern_choice, " ".join(image.candidates)),
            *next((shown[url].pop() for url in (*image.candidates, image.url) if url and shown.get(url)), [None] * 5),
        )
        for number, image in enumerate(result.page.doc.images if result.page.document else ())
    ]


def _link_rows(run_id: int, result: Result, known: Mapping[str, Visit]) -> list[tuple[Any, ...]]:
    source = result.visit.id
    prefix = f"{Role.SITEMAP:d} " if result.links and result.links[0].kind is Kind.SITEMAP_CHILD else ""
    # "+" makes plain integers of enums, which the drivers bind much sooner.
    rows = [
        (
            run_id,
            +link.kind,
            source,
            number,
            known[prefix + link.url].id if link.url else None,
            +link.position,
            link.marks,
            link.href,
            link.text,
            link.rel,
        )
        for number, link in enumerate(result.links)
    ]
    if result.sitemap is None:
        return rows
    return [(*row, known[x.owner].id if x.owner else None) for row, x in zip(rows, result.links, strict=True)]
