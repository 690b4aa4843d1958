"""robots.txt as RFC 9309 reads it, with Crawl-delay."""

import asyncio
import time

from scrapy import Request
from scrapy.http import Response

from seoaudit import urls
from seoaudit.crawl.hosts import LONGEST_WAIT, Host
from seoaudit.crawl.requests import Postponed, Unanswered, failure, request_for
from seoaudit.crawl.session import Component
from seoaudit.extract.robots import MAX_BYTES, Robots
from seoaudit.model import Outcome, Page, Reason, Role, Visit, Want

MAX_HOPS = 5
RETRY_AFTER = 60  # seconds for which an unreachable robots.txt bars its host


class RobotsMiddleware(Component):
    async def process_request(self, request: Request) -> Request | None:
        visit = request.meta.get("visit")
        if (visit and visit.role == Role.ROBOTS) or not (url := request.url if visit else urls.web_url(request.url)):
            return None
        if visit and not visit.id:
            return None  # a second look at a page that was allowed
        host = self.session.hosts.of(url)
        if host.obstacle and time.time() >= host.obstacle_until:
            host.obstacle = host.robots = host.loading = None
        if host.robots is None:
            host.loading = host.loading or asyncio.ensure_future(self._load(host))
            await asyncio.shield(host.loading)
            if visit and host.delay and not host.obstacle:
                host.last_sent = time.time()
                return request  # back in line, to keep its distance from the request for robots.txt
        if (obstacle := host.obstacle) and obstacle.reason:
            raise Unanswered(obstacle.outcome, obstacle.reason, obstacle.note)
        if host.group and not request.meta.get("dont_obey_robotstxt") and (rule := host.group.barring(url)):
            raise Unanswered(Outcome.BLOCKED, Reason.ROBOTS, f"robots.txt bars {self.options.agent[1]}: {rule}")
        return None

    async def _load(self, host: Host) -> None:
        internal = self.session.scope.internal(f"{host.origin}/")
        facts: dict[str, object] = {"robots_status": None, "robots_problem": None, "robots_type": None}
        body = b""
        if internal and self.session.robots_file is not None:
            body, facts = self.session.robots_file, facts | {"robots_status": 200}
        elif internal or self.options.robots:  # the audit reads the site's own, obeyed or not
            body = await self._fetch(host, facts)
        host.robots = Robots(body)
        if internal:
            self.session.save_host(host.origin, robots=body[: MAX_BYTES + 1], **facts)
        if self.options.robots:
            host.group = host.robots.group(self.options.agent[1])
            self._keep_delay(host, host.group.delay, internal)

    async def _fetch(self, host: Host, facts: dict[str, object]) -> bytes:
        try:
            response = await self._follow(f"{host.origin}/robots.txt")
        except Postponed:
            raise
        except Exception as error:
            page = failure(host.origin, error, self.options.timeout)
            facts["robots_problem"] = page.note
            # The host's URLs would fail the same way.
            self._bar(host, Page(page.url, page.outcome, page.reason, f"{page.note} (asking for robots.txt)"))
            return b""
        if response is None:
            facts["robots_problem"] = "redirects"
            return b""  # counts as a 404
        facts["robots_status"] = response.status
        facts["robots_type"] = (response.headers.get("Content-Type") or b"").decode("latin-1")[:100]
        problem = response.meta.get("problem", (None, None))
        if response.status == 429 or 500 <= response.status < 600 or problem[0] not in (None, Reason.TOO_LARGE):
            facts["robots_problem"] = problem[1] or f"answers {response.status}"
            fault = "is cut short" if problem[1] else facts["robots_problem"]
            note = f"robots.txt {fault}, which bars the whole host while it lasts"
            self._bar(host, Page(host.origin, Outcome.BLOCKED, Reason.ROBOTS_UNREACHABLE, note))
        return response.body if 200 <= response.status < 300 else b""

    async def _follow(self, url: str) -> Response | None:
        for _ in range(MAX_HOPS + 1):
            request = request_for(Visit(url, Want.BODY, self.session.scope.internal(url), role=Role.ROBOTS))
            response = await self.crawler.engine.download_async(request)
            if not (redirect := response.meta.get("redirect")) or not redirect.url:
                return response
            url = redirect.url
        return None

    def _bar(self, host: Host, obstacle: Page) -> None:
        if self.options.robots:
            host.obstacle, host.obstacle_until = obstacle, time.time() + RETRY_AFTER

    def _keep_delay(self, host: Host, delay: float, internal: bool) -> None:
        if delay <= LONGEST_WAIT:
            host.delay = max(host.delay, delay)
            return
        note = f"{host.origin}/robots.txt asks for a Crawl-delay of {delay:g} s"
        if internal:
            self.session.stop("paused", f"{note}; have it lowered, or start a run with robots_file")
            raise Postponed
        host.obstacle, host.obstacle_until = (
            Page(host.origin, Outcome.SKIPPED, Reason.HOST_UNAVAILABLE, note),
            float("inf"),
        )
