"""Connections: to the addresses that were checked, and past a bad certificate where that is asked for."""

from contextlib import suppress
from ipaddress import ip_address
from typing import Any

from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.resolver import CachingHostnameResolver, HostResolution
from scrapy.utils.misc import build_from_crawler
from twisted.internet.address import IPv4Address, IPv6Address
from twisted.web._newclient import HTTPParser
from twisted.web.http_headers import InvalidHeaderName

# Browsers take header lines of 256 kB; Twisted would close the connection at 16 kB without saying why.
HTTPParser.MAX_LENGTH = 1_000_000
_keep_header: Any = HTTPParser.headerReceived


def _keep_valid_header(parser: HTTPParser, name: bytes, value: bytes) -> None:
    """Browsers pass over a header with an invalid name; Twisted would give up the whole answer."""
    with suppress(InvalidHeaderName):
        _keep_header(parser, name, value)


HTTPParser.headerReceived = _keep_valid_header  # type: ignore[method-assign]

# The address middleware decides, and connections go only there, so a second DNS answer cannot differ from the first.
approved: dict[str, list[str]] = {}


class PinnedResolver(CachingHostnameResolver):
    def resolveHostName(
        self, resolutionReceiver: Any, hostName: str, portNumber: int = 0, *args: Any, **kwargs: Any
    ) -> Any:
        if (addresses := approved.get(hostName.lower())) is None:
            return super().resolveHostName(resolutionReceiver, hostName, portNumber, *args, **kwargs)
        resolutionReceiver.resolutionBegan(resolution := HostResolution(hostName))
        for address in addresses:
            kind = IPv4Address if ip_address(address).version == 4 else IPv6Address
            resolutionReceiver.addressResolved(kind("TCP", address, portNumber))
        resolutionReceiver.resolutionComplete()
        return resolution


def pin_connections(crawler: Crawler) -> None:
    """The policy holds whichever resolver the process installs, and however late it does so."""
    from twisted.internet import reactor

    if not isinstance(getattr(reactor, "nameResolver", None), PinnedResolver):
        build_from_crawler(PinnedResolver, crawler, reactor).install_on_reactor()


class UnverifiedHandler(HTTP11DownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._contextFactory._verify_certificates = False  # type: ignore[attr-defined]
