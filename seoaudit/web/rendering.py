"""The templates, and the files that pages load."""

from datetime import UTC, datetime
from functools import cache
from importlib import resources
from typing import Any
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import PackageLoader

from seoaudit import __version__
from seoaudit.export.report import stylesheet, templates
from seoaudit.export.text import xml_text
from seoaudit.store.runs import ADMINISTRATOR
from seoaudit.store.schema import AnyRow
from seoaudit.text import digest
from seoaudit.web.access import csrf_token

MEDIA_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def _size(number: int) -> str:
    unit, scale = next(
        (unit, 1000**n) for n, unit in ((3, "GB"), (2, "MB"), (1, "kB"), (0, "B")) if number >= 1000**n or not n
    )
    return f"{number / scale:.{int(scale > 1)}f} {unit}"


_environment = templates(PackageLoader("seoaudit.web"))
_environment.filters |= {"size": _size, "iso": lambda moment: datetime.fromtimestamp(moment, UTC).isoformat()}


@cache
def static_files() -> dict[str, bytes]:
    files = {file.name: file.read_bytes() for file in resources.files("seoaudit.web").joinpath("static").iterdir()}
    return files | {"app.css": stylesheet().encode() + files["app.css"]}


@cache
def edition() -> str:
    """It is in the files' addresses, so that browsers may keep them for good."""
    return f"{digest(b''.join(data for _, data in sorted(static_files().items()))) + 2**63:x}"


def render(request: Request, user: AnyRow | None, template: str, *, status: int = 200, **context: Any) -> HTMLResponse:
    def here(**changes: object) -> str:
        """This page's query, changed, and back on its first page unless that is what changes."""
        query = {**request.query_params, "after": None, "before": None, **changes}
        return "?" + urlencode({name: value for name, value in query.items() if value})

    page = _environment.get_template(template).render(
        user=user,
        is_admin=bool(user and user.name == ADMINISTRATOR),
        csrf=csrf_token(request),
        path=request.url.path,
        asked=request.query_params,
        here=here,
        static=f"/static/{edition()}",
        version=__version__,
        status=status,
        **context,
    )
    return HTMLResponse(xml_text(page), status)
