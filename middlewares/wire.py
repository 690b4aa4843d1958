"""What happened on the wire: sizes, timing, limits, and bodies that did not come whole.

The facts go into the request's meta as `wire`, and a body's fault as `problem`.
"""

import asyncio
import heapq
import time
from collections import deque
from dataclasses import dataclass
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DecompressionError, DownloadTimeoutError, IgnoreRequest, StopDownload
from scrapy.http import Headers, Response

from seoaudit.crawl.session import Component
from seoaudit.extract import robots, sitemap
from seoaudit.extract.page import HTML_TYPES
from seoaudit.model import Reason, Role, Visit, Want

MAX_HTML = 15_000_000
_LIMITS: dict[int, int] = {
    Role.SITEMAP: sitemap.MAX_BYTES,
    Role.GUESSED_SITEMAP: sitemap.MAX_BYTES,
    Role.ROBOTS: MAX_HTML,
}
# Of a body that is not needed: enough to tell its type or a firewall's page, and to keep most connections open.
_GLANCE = 64 * 1024
_TICK = 0.025


@dataclass
class Wire:
    began: float
    response_ms: int | None | None
    declared_size: int | None
    limit: int
    glance: bool
    received: int = 0
    encoding: str | None = None
    packed: Response | None = None

    @classmethod
    def of(cls, visit: Visit, headers: Headers, began: float, response_ms: int | None) -> Self:
        length = headers.get("Content-Length") or b""
        media_type = (headers.get("Content-Type") or b"text/html").partition(b";")[0].strip().lower().decode("latin-1")
        glance = visit.want == Want.STATUS or (visit.role == Role.URL and media_type not in HTML_TYPES)
        size = int(length) if length.isdigit() and len(length) < 16 else None
        return cls(began, response_ms, size, _GLANCE if glance else _LIMITS.get(visit.role, MAX_HTML), glance)


class WireMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._stalls: deque[tuple[float, float]] = deque(maxlen=500)
        self._due = time.monotonic()
        self._certified: set[str] = set()
        crawler.signals.connect(self._tick, signals.engine_started)
        crawler.signals.connect(self._headers, signals.headers_received)
        crawler.signals.connect(self._bytes, signals.bytes_received)
        crawler.signals.connect(self._downloaded, signals.response_downloaded)

    def _tick(self) -> None:
        now = time.monotonic()
        if now - self._due > _TICK:
            self._stalls.append((now, now - self._due))
        self._due = now + _TICK
        asyncio.get_running_loop().call_later(_TICK, self._tick)

    def _server_time(self, began: float, now: float) -> float:
        """The time, less this process's own: a request waits for the loop to connect, to send and to read."""
        stalls = [min(now - self._due, now - began)]
        for ended, length in reversed(self._stalls):
            if ended <= began:
                break
            stalls.append(min(length, ended - began))
        return max(0, now - began - sum(stall for stall in heapq.nlargest(3, stalls) if stall > 0))

    def process_request(self, request: Request) -> None:
        if "visit" in request.meta:
            for name in ("wire", "problem", "redirect"):
                request.meta.pop(name, None)
            request.meta["download_maxsize"] = 0  # Scrapy would drop the status with the body

    def _headers(self, headers: Headers, request: Request) -> None:
        if visit := request.meta.get("visit"):
            now = time.monotonic()
            began = now - request.meta.get("download_latency", 0)
            request.meta["wire"] = Wire.of(visit, headers, began, round(1000 * self._server_time(began, now)))

    def _bytes(self, data: bytes, request: Request) -> None:
        if wire := request.meta.get("wire"):
            wire.received += len(data)
            enough = request.meta["visit"].role == Role.ROBOTS and wire.received > robots.MAX_BYTES
            if wire.received > wire.limit or enough:
                raise StopDownload(fail=False)

    def _downloaded(self, response: Response, request: Request) -> None:
        """Scrapy's cache would hand back part of a body as the whole, and a passing fault at every retry."""
        if "visit" in request.meta and (response.flags or response.status in (408, 429) or response.status >= 500):
            request.meta["dont_cache"] = True

    def process_response(self, request: Request, response: Response) -> Response:
        if not (visit := request.meta.get("visit")):
            return response
        if not (wire := request.meta.get("wire")):  # from Scrapy's cache, or a team's middleware or handler
            wire = request.meta["wire"] = Wire.of(visit, response.headers, time.monotonic(), None)
        wire.received = wire.received or len(response.body)
        stopped = "download_stopped" in response.flags
        late = time.monotonic() - wire.began >= request.meta.get("download_timeout", self.options.timeout) - 0.05
        if response.flags and not stopped and late:
            if not wire.glance:
                raise DownloadTimeoutError(f"{request.url} answered {response.status}, but its body never ended")
            response.flags.append("download_stopped")  # a stream, which is not meant to end
        elif stopped and not wire.glance:
            request.meta["problem"] = Reason.TOO_LARGE, f"over {wire.limit:,} bytes"
        elif "dataloss" in response.flags:
            request.meta["problem"] = Reason.SHORT_BODY, f"the body ended early, after {wire.received:,} bytes"
        if encodings := response.headers.getlist("Content-Encoding"):
            wire.encoding, wire.packed = b", ".join(encodings).decode("latin-1"), response
            request.meta["download_maxsize"] = MAX_HTML if wire.glance else wire.limit
        if response.certificate is not None and visit.internal:
            self._note_certificate(request.url, response)
        return response

    def _note_certificate(self, url: str, response: Response) -> None:
        origin = self.session.hosts.of(url).origin
        if origin not in self._certified and (certificate := getattr(response.certificate, "original", None)):
            self._certified.add(origin)
            expires = certificate.to_cryptography().not_valid_after_utc.timestamp()
            self.session.save_host(origin, certificate_expires=expires)


class DecodingMiddleware(Component):
    """Follows Scrapy's decompression, and keeps the status and headers of an answer that it refused."""

    def process_response(self, request: Request, response: Response) -> Response:
        wire = request.meta.get("wire")
        if wire and wire.packed:
            wire.packed = None
            left = (response.headers.get("Content-Encoding") or b"").decode("latin-1").lower()
            # Servers put all sorts in this header, and browsers pass over what names no compression.
            if left and response.body and not wire.glance and b"\0" in response.body[:1000]:
                request.meta["problem"] = Reason.UNDECODABLE, f"unknown Content-Encoding {left}"
                return response.replace(body=b"")
        return response

    def process_exception(self, request: Request, exception: Exception) -> Response | None:
        wire = request.meta.get("wire")
        if not (wire and wire.packed and isinstance(exception, DecompressionError | IgnoreRequest)):
            return None
        response, wire.packed = wire.packed, None
        if wire.glance:
            response.flags.append("download_stopped")
        elif "DOWNLOAD_MAXSIZE" in str(exception):
            request.meta["problem"] = Reason.TOO_LARGE, f"over {wire.limit:,} bytes once decompressed"
        else:
            request.meta.setdefault("problem", (Reason.UNDECODABLE, f"the body is not valid {wire.encoding}"))
        return response.replace(body=b"")  # type: ignore[no-any-return]
