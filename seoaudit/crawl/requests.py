"""Making requests, and naming what went wrong with them."""

from typing import Any

from scrapy import Request, exceptions
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from seoaudit import urls
from seoaudit.model import Outcome, Page, Reason, Visit, Want

# Scrapy's own middlewares stay on for a team's requests, and leave ours alone.
_META = {
    "verbatim_url": True,
    "dont_redirect": True,
    "dont_retry": True,
    "dont_merge_cookies": True,
    "handle_httpstatus_all": True,
    "download_fail_on_dataloss": False,
}
OWN_META = (*_META, "visit", "wire", "walk", "redirect", "delay", "download_slot", "download_maxsize")


def request_for(visit: Visit, url: str | None = None, meta: dict[str, Any] | None = None, **callbacks: Any) -> Request:
    """Without callbacks, a request to be awaited."""
    url = url or visit.url
    checking = visit.want == Want.STATUS
    return Request(
        url,
        method="HEAD" if checking else "GET",
        # Unpacked, so that Content-Length is the file's size.
        headers={"Accept": "*/*", "Accept-Encoding": "identity"} if checking else None,
        meta={**_META, "visit": visit, "download_slot": urls.authority(url), **(meta or {})},
        dont_filter=True,
        **callbacks or {"callback": NO_CALLBACK},
    )


def headers_of(response: Response) -> dict[str, list[str]]:
    return {
        name.decode("latin-1").lower(): [value.decode(errors="replace") for value in values]
        for name, values in response.headers.items()
    }


class Unanswered(exceptions.IgnoreRequest):
    """The request gets no answer, for this reason."""

    def __init__(self, outcome: Outcome, reason: Reason, note: str | None = None) -> None:
        super().__init__(note or reason.value)
        self.outcome, self.reason, self.note = outcome, reason, note


class Postponed(exceptions.IgnoreRequest):
    """The run is stopping, and the URL stays queued."""


def failure(url: str, error: BaseException, timeout: float) -> Page:
    if isinstance(error, Unanswered):
        return Page(url, error.outcome, error.reason, error.note)
    if isinstance(error, exceptions.IgnoreRequest):
        return Page(url, Outcome.SKIPPED, Reason.IGNORED, str(error) or "by a middleware")
    if isinstance(error, exceptions.DownloadTimeoutError | TimeoutError):
        return Page(url, Outcome.FAILED, Reason.TIMEOUT, f"no full answer in {timeout:g} s")
    return Page(url, Outcome.FAILED, *_cause(error))


def _cause(error: BaseException) -> tuple[Reason, str]:
    from OpenSSL import SSL
    from service_identity import CertificateError, VerificationError
    from twisted.internet.error import ConnectError, ConnectionClosed

    root = error.__cause__ or error
    while reasons := getattr(root, "reasons", None):  # Twisted nests its failures
        root = reasons[0].value
    if isinstance(root, VerificationError | CertificateError):
        return Reason.TLS, "the certificate is for another name"
    if isinstance(root, SSL.Error):
        said = str(root.args[0][0][-1]) if root.args and isinstance(root.args[0], list) and root.args[0] else str(root)
        return Reason.TLS, "the certificate is expired or not trusted" if "verify failed" in said else f"TLS: {said}"
    if isinstance(error, exceptions.DownloadConnectionRefusedError):
        return Reason.CONNECTION, "connection refused"
    if isinstance(root, ConnectionClosed):
        return Reason.CONNECTION, "the connection was closed without an answer"
    if isinstance(root, ConnectError | OSError):
        return Reason.CONNECTION, str(root)
    from_server = isinstance(error, exceptions.DownloadFailedError) or type(root).__module__.startswith("twisted.web")
    return Reason.PROTOCOL if from_server else Reason.ERROR, f"{type(root).__name__}: {root}"[:500]
