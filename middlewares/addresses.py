"""The address policy: a crawl of a public site never connects to a private address."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.utils.httpobj import urlparse_cached

from seoaudit import addresses
from seoaudit.crawl.network import approved, pin_connections
from seoaudit.crawl.opening import pinned
from seoaudit.crawl.requests import Unanswered
from seoaudit.crawl.session import Component
from seoaudit.model import Outcome, Reason

_NO_SUCH_HOST = (socket.EAI_NONAME, getattr(socket, "EAI_NODATA", socket.EAI_NONAME))


class AddressMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pins = pinned(self.options)
        self._threads = ThreadPoolExecutor(32)
        approved.clear()

    async def process_request(self, request: Request) -> None:
        pin_connections(self.crawler)
        host = urlparse_cached(request).hostname or ""
        if host not in approved:
            await self.approve(host, proxied=bool(request.meta.get("proxy")))
        if "visit" in request.meta and self.session.hosts.of(request.url).unverified:
            request.meta["download_handler"] = "unverified"

    async def usable(self, host: str, proxied: bool) -> list[str]:
        """For connections that Scrapy does not make."""
        if host not in approved:
            await self.approve(host, proxied=proxied)
        return approved.get(host, [])

    async def approve(self, host: str, *, proxied: bool = False) -> None:
        try:
            lookup = (
                asyncio.get_running_loop().run_in_executor(self._threads, addresses.look_up, host)
                if host not in self._pins
                else None
            )
            found = await asyncio.wait_for(lookup, self.options.timeout) if lookup else self._pins[host]
        except socket.gaierror as error:
            if proxied:
                return  # a network whose proxy alone knows outside names
            if error.errno in _NO_SUCH_HOST:
                raise Unanswered(Outcome.FAILED, Reason.UNKNOWN_HOST, f"DNS does not know {host}") from None
            raise Unanswered(Outcome.FAILED, Reason.DNS_FAILURE, f"DNS failed for {host}: {error.strerror}") from None
        if not found:  # the live site of a build is pinned to no address
            raise Unanswered(Outcome.SKIPPED, Reason.SCOPE, "outside the build")
        allowed = ("public", "private") if self.options.allow_private or self.session.site.private else ("public",)
        usable = [address for address in found if addresses.reach(address) in allowed]
        if not usable or (proxied and usable != found):
            barred = next(address for address in found if address not in usable)
            why = (
                "link-local or reserved, and never reached"
                if addresses.reach(barred) == "never"
                else "private; see allow_private"
            )
            raise Unanswered(Outcome.BLOCKED, Reason.PRIVATE_ADDRESS, f"the address {barred} is {why}")
        if not proxied:
            approved[host] = usable
