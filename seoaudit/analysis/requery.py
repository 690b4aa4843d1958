"""Runs a config file's queries on the HTML that a crawl kept."""

from sqlalchemy import Connection, delete

from seoaudit.config import Config
from seoaudit.errors import UsageError
from seoaudit.extract.custom import run_queries
from seoaudit.extract.page import read_body
from seoaudit.scope import Scope
from seoaudit.store.bulk import chunks
from seoaudit.store.reader import kept_html
from seoaudit.store.runs import Run
from seoaudit.store.schema import fields, findings
from seoaudit.store.writer import write_fields, write_findings


def queries_differ(run: Run, config: Config) -> bool:
    differ = (config.extract, config.search) != (run.config.extract, run.config.search)
    if differ and config.has_queries and not run.options.keep_html:
        raise UsageError(f"run {run.id} kept no HTML for new [extract] or [search] entries: crawl with keep_html=on")
    return differ


def requery(run: Run, config: Config) -> None:
    """Replace the answers to the run's queries with those to the config's."""

    def erase(connection: Connection) -> None:
        names = [*run.config.extract, *run.config.search]
        connection.execute(delete(fields).filter_by(run_id=run.id).where(fields.c.name.in_(names)))
        connection.execute(delete(findings).filter_by(run_id=run.id, origin="search"))

    def write(connection: Connection) -> None:
        write_fields(connection, run.id, ((url_id, values) for url_id, (values, _) in chunk))
        write_findings(connection, run.id, ((url_id, one) for url_id, (_, found) in chunk for one in found))

    run.database.write(erase)
    scope = Scope(run.options, run.site)
    answers = (
        (url_id, run_queries(config, page, read_body(page, body, scope, keep=True)))
        for url_id, page, body in (kept_html(run) if config.has_queries else ())
    )
    for chunk in chunks(answers):  # noqa: B007 - `write` reads it
        run.database.write(write)
