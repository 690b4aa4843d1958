"""From a request to a run that waits for its turn."""

from collections.abc import Mapping
from typing import Any

from seoaudit.config import Config
from seoaudit.crawl.opening import REACH, new_options, starts_private
from seoaudit.crawl.seeding import create_run
from seoaudit.credentials import Credentials
from seoaudit.errors import UsageError
from seoaudit.options import CREDENTIALS, Options
from seoaudit.scope import Scope
from seoaudit.store.history import holding
from seoaudit.store.projects import find_project
from seoaudit.store.runs import Run
from seoaudit.store.schema import AnyRow
from seoaudit.store.worker import Worker
from seoaudit.urls import with_scheme
from seoaudit.web.access import Server
from seoaudit.web.options import check_limits, screen
from seoaudit.web.queue import lend, missing_secrets
from seoaudit.web.uploads import Upload, list_file

_PRIVATE = "that address is private, and this server's operator does not allow such crawls"
_RESUMABLE = ("max_pages", "max_depth", "concurrency", "delay", "timeout", *CREDENTIALS)


def defaults_of(app: Server, user: AnyRow) -> dict[str, Any]:
    """Files are exported when they are asked for."""
    defaults = {"max_pages": Options.model_fields["max_pages"].default, "export": []} | (user.defaults or {})
    return defaults | {"max_pages": min(defaults["max_pages"], app.operator.max_pages)}


def start(app: Server, user: AnyRow, given: Mapping[str, Any], upload: Upload | None) -> Run:
    screen(given)
    app.queue.check_room(user.name)
    if given.get("start"):  # so that it is never looked for among the server's folders
        given = {**given, "start": with_scheme(str(given["start"]))}
    defaults = {name: value for name, value in defaults_of(app, user).items() if name != "scope" or "start" in given}
    with list_file(upload, app.operator.max_pages) as listed:
        options, _ = new_options({**given, **listed}, defaults, lambda: app.database, user.name)
        check_limits(options, app.operator)
        if not app.operator.allow_private and starts_private(options):
            raise UsageError(_PRIVATE)
        references, secrets = _lent(app, options)
        options = options.model_copy(update=references)
        run = create_run(app.database, options, Config(), user.name, public_only=not app.operator.allow_private)
    if (project := find_project(app.database, run.row.project, user.name)) and project.config:
        run.update(config=project.config)
    app.queue.add(run, secrets)
    return run


def resume(app: Server, run: Run, given: Mapping[str, Any]) -> None:
    screen(given)
    if fixed := given.keys() - _RESUMABLE:
        raise UsageError(f"a resume cannot change {min(fixed)}")
    app.queue.check_room(run.row.owner)
    with holding(run):
        options = Options.parse({**run.row.options, **given})
        further = any(getattr(options, name) != getattr(run.options, name) for name in REACH)
        if run.row.state in ("queued", "aborted") or (run.row.state == "finished" and not further):
            raise UsageError(f"run {run.id} is {run.row.state}, so there is nothing to resume")
        if given.keys() - CREDENTIALS:
            check_limits(options, app.operator)
        references, secrets = logins(app, run, given)
        run.update(options=run.row.options | options.model_dump(mode="json", include=set(given)) | references)
        if further:
            Worker(app.database, run.id, Scope(run.options, run.site)).reopen()
    app.queue.add(run, secrets)


def check_reach(app: Server, run: Run) -> None:
    """Before a stored run's site is requested again. It may have been crawled from the command line."""
    if not app.operator.allow_private and (run.site.private is not False or run.options.allow_private):
        raise UsageError(_PRIVATE)


def logins(app: Server, run: Run, given: Mapping[str, Any]) -> tuple[dict[str, str], dict[str, str]]:
    """The credentials that more requests for a stored run need, as `lend` gives them."""
    screen(given)
    check_reach(app, run)
    if missing := [name for name in missing_secrets(run) if not given.get(name)]:
        raise UsageError(f"this run was started with {missing[0]}, which is never stored: give it again")
    named = {name: value for name, value in given.items() if name in CREDENTIALS}
    return _lent(app, Options.parse({"start": "localhost"} | named))


def _lent(app: Server, options: Options) -> tuple[dict[str, str], dict[str, str]]:
    secrets = {name: value for name in CREDENTIALS if (value := getattr(options, name)) is not None}
    screen(secrets)  # a login may also have come inside the start
    if secrets and app.operator.scrapyd:
        raise UsageError("this server's crawls run on Scrapyd, which would log the credentials")
    Credentials.load(options)
    return lend(secrets)
