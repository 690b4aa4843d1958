"""Links to a place on a page."""

import re
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import unquote

from sqlalchemy import func, select

from seoaudit.model import Hit, Kind, Mark, Severity
from seoaudit.rules.registry import site_rule
from seoaudit.rules.tables import RunTables
from seoaudit.store import schema
from seoaudit.store.blobs import unpack
from seoaudit.store.bulk import chunks

_PAGES_AT_ONCE = 100
_FOR_SCRIPTS = re.compile(r"^!|[/=&?{]|^\d$")  # routes and state; "#0" is a link that is meant to do nothing
_LINK = schema.links.c
_FRAGMENT = func.substr(_LINK.href, func.instr(_LINK.href, "#") + 1)
_HAS_FRAGMENT = _LINK.marks.bitwise_and(Mark.FRAGMENT) != 0


def is_missing(fragment: str, places: set[str]) -> bool:
    """Browsers try a fragment as it is written, and then unescaped."""
    written = fragment.partition(":~:")[0].rstrip()
    name = unquote(written)
    found = not places.isdisjoint((written, name, f"user-content-{name}"))  # the prefix of rendered Markdown
    return not (found or name.lower() in ("", "top") or _FOR_SCRIPTS.search(name))


def _missing(run: RunTables) -> Iterator[tuple[int, list[str]]]:
    """Each page's id, with the fragments that it lacks. The database drops the many repeats."""
    target_id = (_LINK.target_id + 0).label("target_id")  # one scan and a sort take less than half as long as the index
    used = select(target_id, _FRAGMENT).distinct().where(_LINK.run_id == run.id, _LINK.kind == int(Kind.ANCHOR))
    rows = run.rows(used.where(_HAS_FRAGMENT, target_id.is_not(None)).order_by(target_id))
    by_target = ((target, [row[1] for row in group]) for target, group in groupby(rows, lambda row: row[0]))
    for wanted in map(dict, chunks(by_target, _PAGES_AT_ONCE)):
        pages = run.html(run.page.c.fragments).where(run.source.c.id.in_(wanted))
        for url_id, packed in list(run.rows(pages)):
            places = set(unpack(packed, list[str]))
            if missing := [x for x in wanted[url_id] if x not in places and is_missing(x, places)]:
                yield url_id, missing


@site_rule("link-fragment-broken", Severity.NOTICE)
def link_fragment_broken(run: RunTables) -> Iterator[Hit]:
    """Link names a place that its target does not have.

    Why: unless a script steps in, the reader lands at the top of the page.
    Fix: correct what follows the #, or give the place that id.
    """
    for target_id, missing in _missing(run):
        for some in chunks(missing):
            links = run.links_to(Kind.ANCHOR, run.target.c.id == target_id, _FRAGMENT, _LINK.text)
            for source_id, url, fragment, text in run.rows(links.where(_HAS_FRAGMENT, _FRAGMENT.in_(some))):
                yield Hit(f"{url}#{fragment}", url_id=source_id, anchor=text or None)
