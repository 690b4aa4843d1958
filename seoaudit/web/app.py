"""Puts the dashboard together."""

from urllib.parse import quote

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.exceptions import HTTPException

from seoaudit import __version__
from seoaudit.errors import AuditError, UsageError
from seoaudit.text import storable_text
from seoaudit.web import pages
from seoaudit.web.access import Server
from seoaudit.web.api import account, admin, results, runs, schedules
from seoaudit.web.guard import Guard
from seoaudit.web.rendering import render


def create_app(server: Server) -> FastAPI:
    # The pages that show the description would load their scripts from elsewhere.
    app = FastAPI(title="seoaudit", version=__version__, openapi_url="/api/openapi.json", docs_url=None, redoc_url=None)
    app.state.server = server
    for module in (account, runs, results, schedules, admin):
        app.include_router(module.router, prefix="/api")
    app.include_router(pages.router, include_in_schema=False)
    for kind in (HTTPException, RequestValidationError, AuditError, UnicodeEncodeError):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, public_url=server.operator.public_url)
    return app


def _explain(request: Request, error: Exception) -> Response:
    status, message, headers = 400 if isinstance(error, UsageError) else 503, str(error), None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):  # without the value, which may be a password
        status, message = 400, "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors()[:5])
    elif isinstance(error, UnicodeEncodeError):  # JSON can spell half a character
        status, message = 400, "a text is not valid Unicode"
    message = storable_text(request.app.state.server.scrub(message))
    if request.url.path.startswith("/api/"):
        return JSONResponse({"error": message}, status, headers)
    if status == 401:
        return RedirectResponse(f"/sign-in#{quote(request.url.path)}?{request.url.query}".removesuffix("?"), 303)
    return render(request, None, "error.html", status=status, message=message)
