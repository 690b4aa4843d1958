"""The pages. Each shows what a function of the API returns."""

from typing import Any, get_args

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse

from seoaudit import urls
from seoaudit.analysis.compare import Change
from seoaudit.options import EXPORTS
from seoaudit.store.runs import ADMINISTRATOR, Run
from seoaudit.store.schema import AnyRow
from seoaudit.web import options
from seoaudit.web.access import Admin, App, Id, OwnOldRun, OwnRun, Server, User
from seoaudit.web.api import account, admin, results, runs, schedules
from seoaudit.web.paging import Search
from seoaudit.web.progress import describe
from seoaudit.web.rendering import MEDIA_TYPES, render, static_files
from seoaudit.web.starting import defaults_of
from seoaudit.web.tables import CHOICES, LISTINGS

router = APIRouter()


@router.get("/static/{edition}/{name}")
async def static(edition: str, name: str) -> Response:
    if name not in static_files():
        raise HTTPException(404, "there is no such file")
    lasting = {"Cache-Control": "max-age=31536000, immutable"}
    return Response(static_files()[name], headers=lasting, media_type=MEDIA_TYPES[name.rpartition(".")[2]])


@router.get("/sign-in")
@router.get("/set-up")
async def sign_in(request: Request, app: App) -> HTMLResponse:
    return render(request, None, "sign_in.html", unset=bool(app.set_up_secret))


@router.get("/help")
async def help_page(request: Request) -> HTMLResponse:
    return render(request, None, "help.html")


def _form(app: Server, user: AnyRow, *, of_defaults: bool = False) -> dict[str, Any]:
    values = {"scope": "page"} | defaults_of(app, user)
    groups = {"": options.BASIC, **options.ADVANCED}
    left_out = options.OF_ONE_SITE if of_defaults else ()
    form = {
        title: [x for x in options.fields(names, values) if x.name not in left_out] for title, names in groups.items()
    }
    return {
        "form": form,
        "own": user.defaults or {},
        "ceiling": app.operator.max_pages,
        "of_one_site": options.OF_ONE_SITE,
    }


@router.get("/")
def home(request: Request, app: App, user: User) -> HTMLResponse:
    return render(request, user, "home.html", recent=runs.history(app, user)["rows"][:5], **_form(app, user))


@router.get("/history")
def history(request: Request, app: App, user: User, project: str = "", before: admin.Before = 2**31) -> HTMLResponse:
    return render(request, user, "history.html", runs=runs.history(app, user, project, before))


@router.get("/schedules")
def list_schedules(request: Request, app: App, user: User) -> HTMLResponse:
    return render(request, user, "schedules.html", schedules=schedules.list_schedules(app, user))


@router.get("/settings")
def settings(request: Request, app: App, user: User) -> HTMLResponse:
    looks = {"theme": get_args(account.Theme), "palette": get_args(account.Palette)}
    storage = admin.storage(app, user) if user.name == ADMINISTRATOR else None
    form = _form(app, user, of_defaults=True)
    return render(
        request, user, "settings.html", looks=looks, tokens=account.tokens(app, user), storage=storage, **form
    )


@router.get("/admin")
def users(request: Request, app: App, user: Admin) -> HTMLResponse:
    return render(request, user, "admin.html", users=admin.list_users(app, user), passes=admin.sign_ins(app, user))


@router.get("/admin/runs")
def all_runs(request: Request, app: App, user: Admin, before: admin.Before = 2**31) -> HTMLResponse:
    return render(request, user, "admin.html", runs=admin.all_runs(app, user, before), storage=admin.storage(app, user))


@router.get("/admin/log")
def security_log(request: Request, app: App, user: Admin, before: admin.Before = 2**31) -> HTMLResponse:
    return render(request, user, "admin.html", log=admin.security_log(app, user, before))


def _of_run(request: Request, app: Server, user: AnyRow, run: Run, template: str, **context: Any) -> HTMLResponse:
    origin = run.site.home and urls.origin(run.site.home)
    context |= {"run": describe(app, run), "origin": origin, "rules": app.rules, "exports": EXPORTS}
    return render(request, user, template, base=f"/runs/{run.id}", **context)


@router.get("/runs/{run_id}")
def overview(request: Request, app: App, user: User, run: OwnRun) -> HTMLResponse:
    going = run.state in ("queued", "running")
    context = {} if going else results.overview(app, run) | {"summary": results.summary(app, run)}
    return _of_run(request, app, user, run, "overview.html", **context)


@router.get("/runs/{run_id}/issues")
def issues(request: Request, app: App, user: User, run: OwnRun) -> HTMLResponse:
    return _of_run(request, app, user, run, "issues.html", summary=results.summary(app, run))


@router.get("/runs/{run_id}/urls/{url_id}")
def inspect(request: Request, app: App, user: User, run: OwnRun, url_id: Id) -> HTMLResponse:
    page, number = results.inspect(app, run, url_id), str(url_id)
    wanted = {"Links in": ("links", "to"), "Links out": ("links", "from"), "Images": ("images", "from")}
    related = {
        title: (name, end, Search(run, LISTINGS[name], {end: number}).page(None, None))
        for title, (name, end) in wanted.items()
    }
    return _of_run(request, app, user, run, "inspector.html", page=page, related=related, listings=LISTINGS)


@router.get("/runs/{run_id}/changes/{old_id}")
def changes(request: Request, app: App, user: User, run: OwnRun, old: OwnOldRun) -> HTMLResponse:
    found = results.changes(app, run, old)
    sections = {heading: ([Change(**x) for x in first], total) for heading, (first, total) in found["sections"].items()}
    return _of_run(request, app, user, run, "changes.html", old=old.id, **found | {"sections": sections})


@router.get("/runs/{run_id}/{name}")
def table(
    request: Request,
    app: App,
    user: User,
    run: OwnRun,
    name: str,
    after: results.Cursor = None,
    before: results.Cursor = None,
) -> HTMLResponse:
    found = results.table(run, name, request, after, before)
    context = {
        "name": name,
        "listings": LISTINGS,
        "choices": CHOICES,
        "issues": (run.row.summary or {}).get("issues", []),
    }
    return _of_run(request, app, user, run, "table.html", found=found, **context)
