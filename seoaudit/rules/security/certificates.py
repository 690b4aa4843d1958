"""The TLS of the site's own hosts."""

from collections.abc import Iterator
from datetime import UTC, datetime

from sqlalchemy import func, select

from seoaudit import urls
from seoaudit.model import Hit, Reason, Role, Severity
from seoaudit.rules.registry import site_rule
from seoaudit.rules.tables import Condition, RunTables
from seoaudit.store.schema import AnyRow, hosts, runs
from seoaudit.store.views import same_run


def _own_hosts(run: RunTables, *conditions: Condition) -> Iterator[tuple[int, AnyRow]]:
    """The hosts that meet the conditions, each with the id of its first URL in the alphabet."""
    source, host = run.source.c, hosts.c
    facts = {"url": source.url, "note": source.note, "error": host.tls_error, "expires": host.certificate_expires}
    query = (
        select(*(func.min(column).label(name) for name, column in facts.items()))
        .select_from(run.source.outerjoin(hosts, same_run(hosts, source.host_id)))
        .where(source.run_id == run.id, source.internal, source.role == int(Role.URL), *conditions)
        .group_by(source.host_id)
    )
    return ((run.id_of(row.url) or 0, row) for row in run.stored.database.read(query))


@site_rule("tls-certificate-invalid", Severity.ERROR, sitewide=True)
def tls_certificate_invalid(run: RunTables) -> Iterator[Hit]:
    """Certificate is expired, untrusted or for another name.

    Why: browsers show a warning in place of the site.
    Fix: install a current certificate for this name, with its intermediate certificates.
    """
    for url_id, host in _own_hosts(run, hosts.c.tls_error.is_not(None)):
        yield Hit(urls.origin(host.url), url_id=url_id, cause=host.error)


@site_rule("tls-handshake-failed", Severity.ERROR, sitewide=True)
def tls_handshake_failed(run: RunTables) -> Iterator[Hit]:
    """No secure connection could be made to this host.

    Why: its https addresses cannot be opened.
    Fix: have the server offer TLS 1.2 or later on that port, or correct the links to it.
    """
    never_shook = hosts.c.tls_error.is_(None), hosts.c.certificate_expires.is_(None)
    for url_id, host in _own_hosts(run, run.source.c.reason == Reason.TLS.value, *never_shook):
        yield Hit(urls.origin(host.url), url_id=url_id, cause=host.note)


@site_rule("tls-certificate-expiring", Severity.WARNING, sitewide=True)
def tls_certificate_expiring(run: RunTables) -> Iterator[Hit]:
    """Certificate expires soon.

    Why: from that day on, browsers will show a warning in place of the site.
    Fix: renew it, and check that automatic renewal works.
    """
    crawled = select(runs.c.created).filter_by(id=run.id).scalar_subquery()
    soon = hosts.c.certificate_expires < crawled + run.limits.certificate_min_days * 86_400
    for url_id, host in _own_hosts(run, soon, hosts.c.tls_error.is_(None)):
        yield Hit(urls.origin(host.url), url_id=url_id, expires=datetime.fromtimestamp(host.expires, UTC).date())
