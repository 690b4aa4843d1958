"""Captures each redirect instead of following it: its target is queued like any URL, and so is audited once.

Only a chain that needs its cookies is walked here. The URL then gets the last answer that it gave along the way.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from seoaudit.crawl.requests import request_for
from seoaudit.crawl.session import Component
from seoaudit.extract.page import http_redirect
from seoaudit.model import Visit
from seoaudit.scope import MAX_HOPS


@dataclass
class Walk:
    cookies: CookieJar = field(default_factory=CookieJar)
    seen: Counter[str] = field(default_factory=Counter)
    own: Response | None = None


class RedirectCaptureMiddleware(Component):
    def process_response(self, request: Request, response: Response) -> Request | Response:
        if not (visit := request.meta.get("visit")):
            return response
        response.request = request
        location = next(iter(response.headers.getlist("Location")), b"")
        redirect = request.meta["redirect"] = http_redirect(response.status, location, request.url, self.session.scope)
        if "walk" not in request.meta:
            to_itself = redirect and redirect.url == request.url and b"Set-Cookie" in response.headers
            if not to_itself and (not visit.via or request.meta.get("walked")):
                return response
        return self._walk(request.meta.get("walk") or Walk(), visit, request, response)

    def _walk(self, walk: Walk, visit: Visit, request: Request, response: Response) -> Request | Response:
        walk.cookies.extract_cookies(response, request)
        walk.seen[request.url] += 1
        target = redirect.url if (redirect := request.meta.get("redirect")) else None
        if request.url == visit.url:
            if walk.own and target != visit.url and walk.own.meta["redirect"].url != target:
                request.meta["bounce_status"] = walk.own.status
            if not target:
                return response
            walk.own = response
        callbacks: dict[str, Any] = {"callback": request.callback, "errback": request.errback}
        scope = self.session.scope
        if (
            target
            and walk.seen[target] < 2
            and walk.seen.total() < MAX_HOPS
            and not scope.veto(Visit(target, internal=scope.internal(target)))
        ):
            onward = request_for(visit, target, {"walk": walk, "dont_cache": True}, **callbacks)
            walk.cookies.add_cookie_header(onward)
            return onward
        return walk.own or request_for(visit, meta={"walked": True}, **callbacks)
