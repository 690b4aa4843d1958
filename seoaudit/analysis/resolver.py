"""On a closed network DNS knows no outside name, which says nothing of those hosts."""

from sqlalchemy import select

from seoaudit.addresses import is_literal
from seoaudit.model import Reason
from seoaudit.store.runs import Run
from seoaudit.store.schema import urls
from seoaudit.urls import hostname

_DOUBT = ", but no outside name could be reached from here"


def judge_unknown_hosts(run: Run) -> None:
    """Either way, since a resume may bring the evidence that was missing."""
    outside = select(urls.c.id, urls.c.note).filter_by(run_id=run.id, internal=False)
    if _knows_the_outside(run):
        doubted = run.database.stream(outside.where(urls.c.note.endswith(_DOUBT)))
        rows = ((run.id, key, Reason.UNKNOWN_HOST, note.removesuffix(_DOUBT)) for key, note in doubted)
    else:
        unknown = run.database.stream(outside.filter_by(reason=Reason.UNKNOWN_HOST.value))
        rows = ((run.id, key, Reason.DNS_FAILURE, note + _DOUBT) for key, note in unknown)
    run.database.put(urls, "run_id id reason note", rows)


def _knows_the_outside(run: Run) -> bool:
    if not (run.site.private or run.options.build or run.options.resolve):
        return True
    answered = select(urls.c.url).filter_by(run_id=run.id, internal=False).where(urls.c.status.is_not(None))
    hosts = {hostname(url) for (url,) in run.database.stream(answered)}
    return not all(map(is_literal, hosts - run.options.pins.keys()))
