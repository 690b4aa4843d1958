"""Which URLs belong to a run, and what is wanted of each."""

import re
from collections.abc import Iterator
from functools import lru_cache

from seoaudit import traps, urls
from seoaudit.model import ANCHOR, Kind, Link, Mark, Page, Reason, Role, Site, Visit, Want
from seoaudit.options import Options

MAX_HOPS = 20
MAX_SITEMAP_LEVELS = 10
_RESOURCE_OPTION = {
    Kind.IMAGE: "images",
    Kind.ICON: "images",
    Kind.SOCIAL_IMAGE: "images",
    Kind.SCRIPT: "js",
    Kind.STYLESHEET: "css",
    Kind.FONT: "fonts",
    Kind.MEDIA: "media",
    Kind.DOCUMENT: "documents",
}
_ANNOTATIONS = (Kind.CANONICAL, Kind.HREFLANG, Kind.AMP, Kind.MOBILE, Kind.SITEMAP_HREFLANG)
# Cloudflare's scripts replace these links, and its servers answer 404 to whatever follows one.
_PLACEHOLDER = "/cdn-cgi/l/email-protection"


class Scope:
    def __init__(self, options: Options, site: Site) -> None:
        self.options = options
        self.site = site
        self._hosts = set(site.hosts)
        self._stripped = urls.key_pattern(options.strip_params)
        self._include = urls.pattern(options.include) if options.include else None
        self._exclude = urls.pattern(options.exclude)
        self._folder = _folder(options.start) if options.start and options.scope == "folder" else "/"
        self._live = urls.site_of(options.staging_for) if options.staging_for else None
        # Menus repeat on every page, so most links have been seen before.
        self.locate = lru_cache(maxsize=50_000)(self._locate)

    def adopt(self, url: str) -> None:
        """Make the URL's host internal."""
        if (host := urls.site_of(url)) not in self._hosts:
            self._hosts.add(host)
            self.site.hosts.append(host)
            self.locate.cache_clear()

    def learn(self, site: Site) -> None:
        """Take in what other workers have found out."""
        for host in set(site.hosts) - self._hosts:
            self.adopt(f"https://{host}/")
        for name in site.__struct_fields__:
            if getattr(self.site, name) in (None, False) and (value := getattr(site, name)) is not None:
                setattr(self.site, name, value)

    def internal(self, url: str) -> bool:
        host = urls.site_of(url)
        if host in self._hosts:
            return True
        return self.options.scope == "subdomains" and any(
            host[dot.end() :] in self._hosts for dot in re.finditer(r"\.", host)
        )

    def _locate(self, href: str, base: str) -> tuple[str | None, bool, int]:
        """The URL to queue for an href, whether it is internal, and its marks."""
        url = urls.web_url(href, base)
        if url is None:
            return None, False, 0 if urls.resolve(href, base) else Mark.MALFORMED
        if not self.internal(url):
            return url, False, 0
        clean = urls.strip_parameters(url, self._stripped) if "=" in url else url
        return clean, True, Mark.STRIPPED if clean != url else 0

    def staged(self, url: str) -> str:
        """The staging site's form of a live address."""
        if self._live != urls.site_of(url):
            return url
        return urls.origin(self.site.home or self.options.start or url) + urls.path_and_query(url)

    def veto(self, visit: Visit) -> tuple[Reason, str | None] | None:
        """Why the URL is never requested, whatever links to it."""
        url = visit.url
        if len(url) > urls.MAX_LENGTH:
            return Reason.URL_TOO_LONG, f"over {urls.MAX_LENGTH} characters"
        if visit.role == Role.SITEMAP and visit.hops > MAX_SITEMAP_LEVELS:
            return Reason.SITEMAP_LIMIT, f"over {MAX_SITEMAP_LEVELS} levels of index"
        if visit.hops > MAX_HOPS:
            return Reason.REDIRECT_LIMIT, f"over {MAX_HOPS} hops"
        if visit.first or visit.role in (Role.SITEMAP, Role.GUESSED_SITEMAP):
            return None
        path = urls.path_and_query(url)
        if visit.internal and self._exclude.search(path):
            return Reason.EXCLUDED, None
        if self.options.skip_actions and traps.is_action(url):
            return Reason.ACTION, None
        if path.startswith(_PLACEHOLDER):
            return Reason.UNCHECKED, "Cloudflare's placeholder for an email address"
        if visit.page and not visit.listed and (sign := traps.endless(url)):
            return Reason.TRAP, sign
        return None

    def seed(self, url: str) -> Visit:
        """A URL that the user named, in a list or in a sitemap."""
        if not self.options.start:
            self.adopt(url)
        if not self.internal(url):
            return Visit(url, Want.STATUS, listed=True, spared=True)
        visit = Visit(url, Want.BODY, True, True, None if self.options.start else 0, listed=True, spared=True)
        if not self._included(url):
            visit.want, visit.reason = Want.NOTHING, Reason.EXCLUDED
        return visit

    def known(self, url: str, depth: int | None) -> Visit | None:
        """A page of the baseline, if it is within this run's bounds."""
        if not self.internal(url) or (self.options.scope != "page" and self._outside(url)):
            return None
        # Without a start, paths begin at the entries of the list or the sitemap.
        return Visit(url, Want.BODY, True, True, depth, listed=not self.options.start and depth == 0)

    def discover(self, source: Visit, page: Page, links: list[Link]) -> list[Visit]:
        """The URLs that an answer reveals, each once."""
        found: dict[str, Visit] = {}
        narrow = self.options.mode == "validate" or self.site.known_only
        for visit in self._sightings(source, page, links):
            if narrow and not visit.hops and not visit.listed:  # a redirect is followed in every mode
                self._narrow(visit)
            if (known := found.setdefault(visit.key, visit)) is not visit:
                known.absorb(visit)
        return list(found.values())

    def _narrow(self, visit: Visit) -> None:
        if visit.want and self.options.mode == "validate" and (visit.page or self.site.verifies):
            visit.want, visit.reason = Want.NOTHING, Reason.VALIDATE
        elif visit.want and self.site.known_only and visit.page:
            visit.want, visit.reason = Want.NOTHING, Reason.NOT_KNOWN

    def _sightings(self, source: Visit, page: Page, links: list[Link]) -> Iterator[Visit]:
        if page.redirect and page.redirect.url:
            yield self._hop(source, page.redirect.url)
        obey = not self.options.follow_nofollow
        all_nofollow = source.role == Role.URL and "nofollow" in page.rules  # a sitemap's entries are no links
        # An icon often links to the same URL as the words "Log out" beside it.
        actions = {x.url for x in links if x.marks & Mark.ACTION} if self.options.skip_actions else set()
        depth = None if source.depth is None else source.depth + 1
        distinct = dict.fromkeys(
            (x.url, x.kind, x.internal, x.marks & Mark.NOFOLLOW) for x in links if not x.marks & Mark.LINKED
        )
        plain = self.options.scope != "page" and self._folder == "/" and self._include is None and not all_nofollow
        dated, body = traps.is_dated(source.url), Want.BODY
        for url, kind, internal, nofollow in distinct:
            if url is None:
                continue
            if kind is ANCHOR and internal and plain and not (nofollow or dated or url in actions):
                yield Visit(url, body, True, True, depth)  # nearly all links
            elif kind is Kind.SITEMAP_CHILD:
                yield self.sitemap(url, hops=source.hops + 1, given=source.listed)
            elif kind is Kind.SITEMAP_ENTRY and source.listed:
                yield self.seed(url)
            elif kind.is_resource:
                wanted = _RESOURCE_OPTION.get(kind) in self.options.resources and (internal or self.options.external)
                yield Visit(url, Want.STATUS if wanted else Want.NOTHING, internal, reason=Reason.UNCHECKED)
            elif url in actions:
                yield Visit(url, Want.NOTHING, internal, internal, depth, Reason.ACTION)
            elif not internal:
                yield Visit(url, Want.STATUS if self.options.external else Want.NOTHING, reason=Reason.UNCHECKED)
            elif kind in _ANNOTATIONS:
                want = Want.STATUS if self._outside(url) else Want.BODY
                yield Visit(url, want, True, True, spared=True)
            else:
                reason = self._outside(url)
                if not reason and obey and (nofollow or all_nofollow):
                    reason = Reason.NOFOLLOW
                if not reason and dated and traps.leaves_calendar(source.url, url):
                    reason = Reason.TRAP
                clicks = depth if kind is Kind.ANCHOR else None
                yield Visit(url, Want.NOTHING if reason else Want.BODY, True, True, clicks, reason)

    def sitemap(self, url: str, *, hops: int = 0, given: bool = False, role: int = Role.SITEMAP) -> Visit:
        return Visit(url, Want.BODY, self.internal(url), role=role, listed=given, first=given, hops=hops)

    def _hop(self, source: Visit, url: str) -> Visit:
        """A redirect is no click: its target takes the source's place."""
        internal, hops = self.internal(url), source.hops + 1
        if source.role != Role.URL:
            visit = self.sitemap(url, hops=hops, given=source.listed, role=source.role)
            visit.want = source.want
            return visit
        if not (internal and source.page):
            given = source.listed or (source.spared and bool(self.options.redirect_map))
            want = Want.STATUS if internal or self.options.external or given else Want.NOTHING
            return Visit(url, want, internal, reason=Reason.UNCHECKED, spared=given, hops=hops)
        outside = self._outside(url) and not (source.first or self.options.scope == "page")
        want = Want.STATUS if outside else Want(source.want)
        return Visit(url, want, True, True, source.depth, spared=source.spared, first=source.first, hops=hops)

    def _included(self, url: str) -> bool:
        return self._include is None or bool(self._include.search(urls.path_and_query(url)))

    def _outside(self, url: str) -> Reason | None:
        """Why an internal page is not crawled."""
        if self.options.scope == "page" or (self._folder != "/" and not f"{urls.path(url)}/".startswith(self._folder)):
            return Reason.SCOPE
        return None if self._included(url) else Reason.EXCLUDED


def _folder(start: str) -> str:
    """/docs, /docs/ and /docs/index.html all mean /docs/."""
    folder, _, name = urls.path(start).rpartition("/")
    return f"{folder}/{name}/" if name and "." not in name else f"{folder}/"
