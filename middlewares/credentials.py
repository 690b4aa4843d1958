"""Sends the user's login to the one origin that it was given for."""

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from seoaudit import urls
from seoaudit.crawl.session import Component


class CredentialsMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.credentials = self.session.credentials
        if not self.credentials:
            raise NotConfigured
        self._renewed = CookieJar()  # a server may replace a session cookie as the visit goes on
        # A retry or a redirect is a copy, and a team's own may be queued in JOBDIR.
        crawler.signals.connect(self._withdraw, signals.request_scheduled)

    def _is_ours(self, request: Request) -> bool:
        return urls.origin(urls.web_url(request.url) or "http://none/") == self.session.site.credential_origin

    def process_request(self, request: Request) -> None:
        if self._is_ours(request):
            request.headers.update(self.credentials.headers)
            request.headers.pop("Cookie", None)
            self._renewed.add_cookie_header(request)
            renewed = (request.headers.get("Cookie") or b"").decode(errors="replace").split("; ")
            cookies = self.credentials.cookies_for(request.url) | dict(
                pair.partition("=")[::2] for pair in renewed if pair
            )
            if cookies:
                request.headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
            request.meta.update(logged_in=True, dont_cache=True)  # Scrapy's cache would write the headers to disk
        else:
            self._withdraw(request)

    def _withdraw(self, request: Request) -> None:
        if request.meta.pop("logged_in", False):
            for name in (*self.credentials.headers, "Cookie"):
                request.headers.pop(name, None)

    def process_response(self, request: Request, response: Response) -> Response:
        if b"Set-Cookie" in response.headers and self._is_ours(request):
            self._renewed.extract_cookies(response, request)
        return response
