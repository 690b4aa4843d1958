"""What holds for every request and every answer, whatever the route."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seoaudit import urls
from seoaudit.web.uploads import MAX_UPLOAD

_MAX_BODY = 500_000  # bytes, without an upload
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'"
_HEADERS = {
    "Content-Security-Policy": f"{_POLICY}; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Robots-Tag": "noindex, nofollow",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, public_url: str | None) -> None:
        self.app = app
        self.public_url = public_url

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope, Headers(scope=scope))
        answer = JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self.app
        await answer(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope, headers: Headers) -> tuple[int, str] | None:
        # Another site's name that resolves to this machine would make its pages the dashboard's own origin.
        own = urls.web_url(f"{scope['scheme']}://{headers.get('host', '')}/")
        if not own or urls.hostname(own) not in (*_LOOPBACK, self.public_url and urls.hostname(self.public_url)):
            return 421, "this is not the dashboard's address: see --public-url"
        if scope["method"] in ("GET", "HEAD"):
            return None
        if headers.get("origin") not in (None, self.public_url or urls.origin(own)):
            return 403, "the request comes from another site"
        if "transfer-encoding" in headers:
            return 411, "send a Content-Length"
        if int(headers.get("content-length", 0)) > _MAX_BODY + (2 * MAX_UPLOAD if scope["path"] == "/api/runs" else 0):
            return 413, "the request is too large"
        return None
