"""Pages, resources and forms that travel unencrypted."""

from collections.abc import Iterator
from functools import lru_cache

from seoaudit import addresses, urls
from seoaudit.limits import Limits
from seoaudit.model import Hit, Kind, Page, Severity
from seoaudit.rules.registry import OK, page_rule
from seoaudit.rules.security.headers import policy

_LOCAL_ENDINGS = (".localhost", ".local", ".internal", ".lan", ".home.arpa")
_LOADED = frozenset(kind for kind in Kind if kind.is_resource) - {Kind.SOCIAL_IMAGE}


@lru_cache(maxsize=256)
def _is_public(host: str) -> bool:
    if addresses.is_literal(host):
        return addresses.reach(host) == "public"
    return "." in host and not host.endswith(_LOCAL_ENDINGS)


def _exposed(url: str) -> bool:
    """It crosses the internet unencrypted."""
    return url.startswith("http:") and _is_public(urls.hostname(url).strip("[]."))


def _upgrades(page: Page) -> bool:
    return "upgrade-insecure-requests" in policy(page)


@page_rule("page-on-http", Severity.ERROR, applies=OK)
def page_on_http(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page is served without encryption.

    Why: browsers mark it as not secure, and anyone on the way can read or change it.
    Fix: serve it over https, and redirect the http address there.
    """
    # One that names an https canonical is reported with the canonicals.
    if _exposed(page.url) and not page.redirect and not (page.canonical or "").startswith("https:"):
        yield Hit(origin=urls.origin(page.url))


@page_rule("mixed-content", Severity.ERROR)
def mixed_content(page: Page, limits: Limits) -> Iterator[Hit]:
    """Secure page loads a file over http.

    Why: browsers block it, or try https and give up if that fails.
    Fix: write https in its address.
    """
    if page.url.startswith("https:"):
        plain = {x.url: x.kind for x in page.doc.links if x.kind in _LOADED and x.url and x.url.startswith("http:")}
        if plain and not _upgrades(page):
            yield from (Hit(url, kind=kind.name.lower()) for url, kind in plain.items())


@page_rule("form-posts-to-http", Severity.ERROR)
def form_posts_to_http(page: Page, limits: Limits) -> Iterator[Hit]:
    """Form is sent to an http address.

    Why: what visitors type travels unencrypted, and browsers warn them off.
    Fix: write https in the form's action.
    """
    for action in dict.fromkeys(form.action for form in page.doc.forms):
        if action and action.startswith("http:") and not _upgrades(page):
            elsewhere = _exposed(action) and urls.site_of(action) != urls.site_of(page.url)
            if elsewhere or page.url.startswith("https:"):
                yield Hit(action)


@page_rule("form-on-http", Severity.WARNING)
def form_on_http(page: Page, limits: Limits) -> Iterator[Hit]:
    """Form is on an unencrypted page.

    Why: anyone on the way can read what is typed, or send it elsewhere.
    Fix: serve the page over https.
    """
    if (forms := page.doc.forms) and _exposed(page.url):
        password = any(form.has_password for form in forms)
        yield Hit(
            severity=Severity.ERROR if password else None, forms=len(forms), field="password" if password else None
        )
