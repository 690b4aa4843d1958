"""The beginning of a crawl: whether the start will do, what it says of the site, and where the sitemaps are."""

from seoaudit import traps, urls
from seoaudit.crawl.session import Session
from seoaudit.model import Outcome, Page, Reason, Result, Role, Sitemap, Visit

USUAL_SITEMAPS = ("/sitemap.xml", "/sitemap_index.xml", "/sitemap/sitemap.xml")
_ADVICE = {
    Reason.ROBOTS: "If the site is yours, use robots=off or robots_file",
    Reason.ROBOTS_UNREACHABLE: "Try again later, or use robots=off",
    Reason.TLS: "To go on past a bad certificate, use insecure=on",
    Reason.CHALLENGE: "Have the firewall let the crawler's address or user_agent through",
}


class Seeds:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.options = session.options
        self.site = session.site
        self._searched: set[str] = set()

    def accept(self, result: Result) -> bool:
        """False if the result shows that the crawl cannot begin, in which case the run fails."""
        visit, page = result.visit, result.page
        if visit.first and visit.role == Role.URL and not self.site.home:
            if trouble := self._start_trouble(page):
                self.session.stop("failed", f"the start {page.url} {trouble}")
                return False
            if not page.redirect:
                self._settle(page)
        elif visit.role == Role.SITEMAP and page.url in self.options.sitemap and not page.redirect:
            empty = (
                "is no sitemap or feed, or lists nothing" if not (result.sitemap and result.sitemap.entries) else None
            )
            partial = page.reason in (Reason.TOO_LARGE, Reason.SHORT_BODY) and f"cannot be read whole: {page.note}"
            if trouble := _trouble(page) or (empty and (partial or empty)):
                self.session.stop("failed", f"the sitemap {page.url} {trouble}")
                return False
        page.set_aside = self.site.blanket_noindex
        page.home = visit.role == Role.URL and page.url == self.site.home
        return True

    def _start_trouble(self, page: Page) -> str | None:
        if page.outcome is Outcome.BLOCKED and page.reason is Reason.ROBOTS and not page.disallowed:
            return f"is blocked: {page.note}. Googlebot is allowed. {_ADVICE[Reason.ROBOTS]}"
        if page.status in (401, 403) and page.reason is not Reason.CHALLENGE:
            if not self.session.credentials:
                return f"answers {page.status}. If it needs a login, give auth, cookies or headers"
            if urls.origin(page.url) != self.site.credential_origin:
                return f"answers {page.status}. Credentials go only to {self.site.credential_origin}, so start here"
            return f"answers {page.status}: the credentials were not accepted"
        if not page.redirect:
            return _trouble(page)
        if not (target := page.redirect.url):
            return f"answers {page.status} with no usable Location"
        if self.session.credentials and traps.is_login(target) and not traps.is_login(page.url):
            return f"redirects to the login page {target}: the credentials were not accepted"
        if not self.session.scope.internal(target):
            return f"redirects to another site, {target}. To audit that one, start there"
        return None

    def _settle(self, home: Page) -> None:
        self.site.home, home.home = home.url, True
        self.site.home_has_login = bool(home.document and any(form.has_password for form in home.doc.forms))
        if self.options.staging_for and "noindex" in home.rules:
            places = {"header" if d.in_header else "meta" for d in home.directives if d.name in ("noindex", "none")}
            self.site.blanket_noindex = places.pop() if len(places) == 1 else "both"
        self.session.save_site()

    def adopt_entries(self, visit: Visit, sitemap: Sitemap) -> None:
        """Without a start, the site is whatever the user's sitemaps list."""
        if visit.listed and not self.options.start and sitemap.format != "sitemapindex":
            for url in filter(None, (urls.web_url(entry.loc) for entry in sitemap.entries)):
                self.session.scope.adopt(self.session.scope.staged(url))
            self.session.save_site()

    def sitemaps(self, page: Page) -> list[Visit]:
        """Those of the page's host, the first time that the host serves a page."""
        origin, scope = urls.origin(page.url), self.session.scope
        if (
            not self.options.start
            or self.options.scope == "page"
            or page.status != 200
            or page.redirect
            or origin in self._searched
        ):
            return []
        self._searched.add(origin)
        robots = self.session.hosts[origin].robots
        declared = filter(None, (urls.web_url(href, f"{origin}/") for href in (robots.sitemaps if robots else ())))
        found = [scope.sitemap(scope.staged(url)) for url in declared]
        if not found and not self.options.sitemap and (page.home or urls.site_of(page.url) not in self.site.hosts):
            found = [scope.sitemap(origin + path, role=Role.GUESSED_SITEMAP) for path in USUAL_SITEMAPS]
        return found


def _trouble(page: Page) -> str | None:
    advice = f". {_ADVICE[page.reason]}" if page.reason in _ADVICE else ""
    if page.reason is Reason.CHALLENGE:
        return f"answers with a firewall's challenge{advice}"
    if page.status is None:
        return f"{'is blocked' if page.outcome is Outcome.BLOCKED else 'cannot be reached'}: {page.note}{advice}"
    if page.reason in (Reason.ERROR, Reason.UNDECODABLE):
        return f"answers {page.status}, but {page.note}"
    return None if 200 <= page.status < 300 else f"answers {page.status}"
