"""Hrefs that are wrong as they are written."""

import re
from collections.abc import Iterator
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import unquote

from seoaudit import traps, urls
from seoaudit.limits import Limits
from seoaudit.model import Hit, Link, Mark, Page, Severity
from seoaudit.rules.links.anchors import anchors, each_href, each_url, gathered
from seoaudit.rules.registry import page_rule

_LOCAL_FILE = re.compile(r"\s*(?:file:|[a-z]:[\\/]|\\\\[^\\])", re.I)
_SCHEMES = frozenset({
    *("mailto", "tel", "sms", "javascript", "data", "blob", "about"),
    # These open an app, and are meant to.
    *("callto", "facetime", "fax", "fb", "fb-messenger", "feed", "geo", "intent", "irc", "ircs", "itms-apps", "line"),
    *("magnet", "maps", "market", "matrix", "msteams", "news", "sgnl", "sip", "skype", "slack", "spotify", "steam"),
    *("tg", "viber", "vscode", "webcal", "weixin", "whatsapp", "xmpp", "zoommtg"),
})  # fmt: skip
_SCRIPTED_TARGET = re.compile(
    r"""(?:location[.\w]*\s*[=(]|\b(?:open|go|goto|navigate)\w*\()\s*(['"])(.+?)\1(?!\s*\+)""", re.I
)
_ROUTE = re.compile(r"[^#]*#(?:!/?|/)\w")
_EMAIL = re.compile(r"(?:[^<>@]*<)?[^\s@<>:]+@[^\s@<>./]+(?:\.[^\s@<>./]+)+>?")
_PRIVATE_NAME = re.compile(r"\.(?:local|localdomain|internal|lan|test|ddev\.site|lndo\.site)$")
_STAGING_NAME = re.compile(r"(?:^|[.-])(?:staging|stg|uat|preprod)\d*[.-]")
_STAGING_PROVIDERS = (".wpengine.com", ".kinsta.cloud", ".azurewebsites.net", ".herokuapp.com")


@lru_cache(maxsize=4096)
def _reach(host: str) -> str:
    """Who can reach a host, as far as its name tells: "local", "private" or "public"."""
    try:
        address = ip_address(host)
    except ValueError:
        return "local" if f".{host}".endswith(".localhost") else "private" if _PRIVATE_NAME.search(host) else "public"
    return "local" if address.is_loopback or address.is_unspecified else "public" if address.is_global else "private"


def _hosts(page: Page) -> Iterator[tuple[Link, str]]:
    """A link that spells out its host means it, as where a guide sends readers to their own machine or router."""
    for link in anchors(page).abroad:
        if (host := urls.hostname(link.url or "")) not in link.text:
            yield link, host


def _scheme(link: Link) -> str:
    return "" if link.marks & Mark.MALFORMED else (urls.resolve(link.href) or "").partition(":")[0]


def _crossing(page: Page, own: str, other: str) -> Iterator[Hit]:
    links = anchors(page).abroad if page.url.startswith(own) else []
    return each_url(x for x in links if x.internal and (x.url or "").startswith(other))


def _is_bad_contact(link: Link) -> bool:
    value = unquote(link.href.partition(":")[2].partition("?")[0]).strip()
    if (scheme := _scheme(link)) == "mailto":
        # Share buttons leave the recipient open.
        recipients = filter(None, map(str.strip, re.split("[,;]", value)))
        return not all(map(_EMAIL.fullmatch, recipients)) if value else "?" not in link.href
    return scheme == "tel" and not any(map(str.isdigit, value))


@page_rule("link-https-to-http", Severity.WARNING)
def link_https_to_http(page: Page, limits: Limits) -> Iterator[Hit]:
    """Secure page links to an http URL of the site.

    Why: the click leaves the encrypted connection, at least until a redirect brings it back.
    Fix: write https in the link, or make it relative.
    """
    return _crossing(page, "https:", "http:")


@page_rule("link-http-to-https", Severity.NOTICE)
def link_http_to_https(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page is served over http and links to the https site.

    Why: the site is split between two schemes, and this page is on the unencrypted one.
    Fix: redirect the page to https.
    """
    return _crossing(page, "http:", "https:")


@page_rule("link-to-localhost", Severity.ERROR)
def link_to_localhost(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page links to localhost.

    Why: the link works only on the machine of whoever wrote it.
    Fix: replace it with the public address.
    """
    if _reach(urls.hostname(page.url)) != "local":
        yield from each_url(link for link, host in _hosts(page) if _reach(host) == "local")


@page_rule("link-to-staging", Severity.WARNING)
def link_to_staging(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page links to a private or staging host.

    Why: visitors cannot reach it, or they and search engines find an unfinished copy.
    Fix: replace it with the public address.
    """
    own = urls.hostname(page.url).removeprefix("www.")
    if _reach(own) == "public" and not _STAGING_NAME.search(own):
        yield from each_url(
            link
            for link, host in _hosts(page)
            if _reach(host) == "private"
            or (host.endswith((f".{own}", *_STAGING_PROVIDERS)) and _STAGING_NAME.search(host))
        )


@page_rule("link-to-local-file", Severity.ERROR)
def link_to_local_file(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page links to a file on a disk or network share.

    Why: browsers do not open such links from a web page.
    Fix: publish the file, and link to its URL.
    """
    found = anchors(page)
    return each_href(x for x in found.unwebbed + found.abroad if not x.internal and _LOCAL_FILE.match(x.href))


@page_rule("link-malformed", Severity.WARNING)
def link_malformed(page: Page, limits: Limits) -> Iterator[Hit]:
    """Link is no valid URL.

    Why: neither browsers nor crawlers can follow it.
    Fix: correct the href.
    """
    return each_href(x for x in anchors(page).unwebbed if x.marks & Mark.MALFORMED and not _LOCAL_FILE.match(x.href))


@page_rule("link-href-empty", Severity.NOTICE)
def link_href_empty(page: Page, limits: Limits) -> Iterator[Hit]:
    """Link has an empty href.

    Why: it only reloads the page; often a template had no URL to put there.
    Fix: fill in the URL, or use a button for what a script handles.
    """
    blank = [x for x in anchors(page).internal if not x.href.strip() and x.rel != "frame"]
    # The last breadcrumb has the page's own name, and does mean the page itself.
    if empty := [x for x in blank if not (x.text and (page.title.startswith(x.text) or x.text == page.doc.heading(1)))]:
        yield Hit(links=len(empty), anchors=[x.text or "(no text)" for x in empty[:3]])


@page_rule("link-not-crawlable", Severity.WARNING)
def link_not_crawlable(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page leads to another by something that is no link.

    Why: search engines follow only the href of an anchor.
    Fix: use an anchor whose href is the URL.
    """
    found, ways = anchors(page), dict(page.doc.pseudo_links)
    for link in found.unwebbed:
        if _scheme(link) == "javascript" and (call := _SCRIPTED_TARGET.search(link.href)):
            url = urls.web_url(call[2], page.url) if re.search(r"/|\.(?:html?|php|aspx?)", call[2]) else None
            if url and urls.site_of(url) == urls.site_of(page.url):
                ways.setdefault(url, "javascript: href")
    unlinked = (url for url in ways if url not in found.targets and url != page.url and not traps.is_action(url))
    # One that ends in "=" is only the start of what the script puts together.
    return gathered(Hit(url, by=ways[url]) for url in unlinked if not url.endswith("="))


@page_rule("link-hash-route", Severity.WARNING)
def link_hash_route(page: Page, limits: Limits) -> Iterator[Hit]:
    """Link loads other content by its fragment.

    Why: search engines drop what follows the #, so that content has no URL of its own.
    Fix: give each view a real path, with the History API.
    """
    routes = [x for x in anchors(page).internal if ("#/" in x.href or "#!" in x.href) and _ROUTE.match(x.href)]
    ids = set(page.doc.ids) if routes else set()
    return each_href(x for x in routes if ids.isdisjoint((name := x.href.partition("#")[2], name.lstrip("!/"))))


@page_rule("link-odd-scheme", Severity.NOTICE)
def link_odd_scheme(page: Page, limits: Limits) -> Iterator[Hit]:
    """Link has a scheme that browsers do not know.

    Why: it is mistyped, or needs a program that few visitors have.
    Fix: correct the scheme, or offer an https address.
    """
    links = (x for x in anchors(page).unwebbed if not _LOCAL_FILE.match(x.href))
    return each_href(x for x in links if (scheme := _scheme(x)) and scheme not in _SCHEMES)


@page_rule("link-contact-invalid", Severity.NOTICE)
def link_contact_invalid(page: Page, limits: Limits) -> Iterator[Hit]:
    """Email or phone link holds no usable address.

    Why: whoever tries to get in touch this way fails.
    Fix: put a whole address after mailto:, or a number after tel:.
    """
    return each_href(filter(_is_bad_contact, anchors(page).unwebbed))
