"""Answers the site's requests from a static build, so that the live site is never asked."""

import mimetypes
from pathlib import Path

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from seoaudit import urls
from seoaudit.build import file_for, root_of
from seoaudit.crawl.requests import Unanswered
from seoaudit.crawl.session import Component
from seoaudit.model import Outcome, Reason, Role

from .wire import MAX_HTML, Wire

_TYPES = mimetypes.MimeTypes()  # Python's own table, which is the same on every machine
for _extension in ("webp", "avif"):
    _TYPES.add_type(f"image/{_extension}", f".{_extension}")


class BuildMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not (self.options.build and self.options.site_url):
            raise NotConfigured
        self.folder, self.root = Path(self.options.build), root_of(self.options.site_url)

    def process_request(self, request: Request) -> Response | None:
        url = urls.web_url(request.url)
        if url is None or urls.site_of(url) != urls.site_of(self.root):
            return None
        if not url.startswith(origin := f"{urls.origin(self.root)}/"):
            return Response(url, 301, {"Location": origin + urls.path_and_query(url)[1:]})
        if file := file_for(self.folder, self.root, url):
            return self._serve(request, file)
        address, mark, query = url.partition("?")
        if file_for(self.folder, self.root, f"{address}/"):
            return Response(url, 301, {"Location": f"{address}/{mark}{query}"})
        if not url.startswith(self.root) and urls.path(url) != "/robots.txt":
            raise Unanswered(Outcome.SKIPPED, Reason.SCOPE, "outside the build")
        return Response(url, 404)

    def _serve(self, request: Request, file: Path) -> Response:
        media_type, packing = _TYPES.guess_type(file.name)
        media_type = "application/gzip" if packing else media_type or "application/octet-stream"
        size, visit = file.stat().st_size, request.meta.get("visit")
        glance = request.method == "HEAD" or bool(visit and visit.role == Role.URL and "html" not in media_type)
        request.meta["wire"] = Wire(0, None, size, size, glance, size)
        flags = ["download_stopped"] if glance else []
        if size > MAX_HTML and media_type == "text/html":
            request.meta["problem"] = Reason.TOO_LARGE, f"over {MAX_HTML:,} bytes"
        body = b"" if glance or "problem" in request.meta else file.read_bytes()
        kind = responsetypes.from_mimetype(media_type)
        return kind(request.url, headers={"Content-Type": media_type}, body=body, flags=flags)
