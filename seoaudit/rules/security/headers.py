"""Protective headers. They are a server's settings, so one page speaks for each host."""

import re
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from seoaudit import urls
from seoaudit.model import Hit, Page, Reason, Severity
from seoaudit.rules.registry import site_rule
from seoaudit.rules.tables import Condition, RunTables
from seoaudit.store import schema
from seoaudit.store.bulk import chunks

_LEAKY = ("unsafe-url", "no-referrer-when-downgrade", "always")
_DISCREET = (
    *("no-referrer", "same-origin", "origin", "strict-origin", "origin-when-cross-origin"),
    *("strict-origin-when-cross-origin", "never", "default", "origin-when-crossorigin"),
)
_VERSION = re.compile(r"[a-z][/ ]v?\d+\.\d|^[a-z-]+/\d+(?: |$)", re.I)
_DELETES = re.compile(r"max-age\s*=\s*(?:-\d+|0+)\s*(?:;|$)|expires\s*=[^;]*19[789]\d", re.I)
_READ_BY_SCRIPTS = re.compile("[cx]srf", re.I)
_chosen: WeakKeyDictionary[RunTables, list[int]] = WeakKeyDictionary()


def policy(page: Page) -> str:
    """The enforced Content-Security-Policy, from the header and the meta tag."""
    name = "content-security-policy"
    return f"{page.header(name) or ''} {page.doc.meta.get(name, '')}".strip().lower()


def _shallowest(run: RunTables, *conditions: Condition) -> list[int]:
    """The id of one such page for each host, over https if there is one."""
    source = run.source.c
    query = run.pages(source.url, source.depth).where(*conditions)
    best: dict[str, tuple[bool, bool, int, int, str, int]] = {}
    for url_id, url, depth in run.rows(query):
        rank = url.startswith("http:"), depth is None, depth or 0, len(url), url, url_id
        host = urls.authority(url)
        best[host] = min(rank, best.get(host, rank))
    return [rank[-1] for rank in best.values()]


def _facts(run: RunTables, ids: list[int]) -> Iterator[tuple[int, Page]]:
    for some in chunks(ids):
        yield from run.facts(schema.urls.c.id.in_(some))


def _whole(run: RunTables) -> Condition:
    """A page that needed a browser still has its headers."""
    return run.source.c.reason.is_(None) | (run.source.c.reason == Reason.NEEDS_BROWSER.value)


def _hosts(run: RunTables) -> Iterator[tuple[int, Page]]:
    if run not in _chosen:
        source, page = run.source.c, run.page.c
        parsed = run.page.select().where(page.run_id == run.id, page.url_id == source.id).exists()
        _chosen[run] = _shallowest(run, source.status == 200, _whole(run), parsed)
    return _facts(run, _chosen[run])


def _hit(url_id: int, page: Page, *names: str) -> Hit:
    sent = [f"{name}: {page.header(name) or 'absent'}" for name in names]
    return Hit(urls.origin(page.url), url_id=url_id, headers=sent)


def _first(page: Page, name: str) -> str:
    return (page.header(name) or "").partition(",")[0].strip().lower()


def missing_flags(cookie: str, *, secure: bool) -> list[str]:
    pair, _, rest = cookie.partition(";")
    given = {part.partition("=")[0].strip().lower() for part in rest.split(";")}
    due = {"Secure": secure, "HttpOnly": not _READ_BY_SCRIPTS.search(pair), "SameSite": True}
    return [] if _DELETES.search(rest) else [flag for flag in due if due[flag] and flag.lower() not in given]


@site_rule("hsts-missing", Severity.NOTICE, sitewide=True)
def hsts_missing(run: RunTables) -> Iterator[Hit]:
    """Host does not tell browsers to insist on https.

    Why: a visit that begins on http can be intercepted before the redirect.
    Fix: send Strict-Transport-Security with a max-age of some months.
    """
    name = "strict-transport-security"
    for url_id, page in _hosts(run):
        if page.url.startswith("https:") and not re.search(r'max-age\s*=\s*"?0*[1-9]', _first(page, name)):
            yield _hit(url_id, page, name)


@site_rule("csp-missing", Severity.NOTICE, sitewide=True)
def csp_missing(run: RunTables) -> Iterator[Hit]:
    """Host enforces no content security policy.

    Why: a script that is slipped into a page runs unhindered.
    Fix: send Content-Security-Policy, naming the sources that pages may use.
    """
    return (_hit(url_id, page, "content-security-policy") for url_id, page in _hosts(run) if not policy(page))


@site_rule("nosniff-missing", Severity.NOTICE, sitewide=True)
def nosniff_missing(run: RunTables) -> Iterator[Hit]:
    """Host lets browsers guess the types of files.

    Why: an uploaded file may be taken for a script or a page.
    Fix: send X-Content-Type-Options: nosniff.
    """
    name = "x-content-type-options"
    return (_hit(url_id, page, name) for url_id, page in _hosts(run) if _first(page, name) != "nosniff")


@site_rule("framing-unrestricted", Severity.NOTICE, sitewide=True)
def framing_unrestricted(run: RunTables) -> Iterator[Hit]:
    """Any site may show this host's pages in a frame.

    Why: visitors can be tricked into clicking on a page that they cannot see.
    Fix: add frame-ancestors to the Content-Security-Policy header, or send X-Frame-Options.
    """
    for url_id, page in _hosts(run):
        # Browsers ignore both in a meta tag.
        by_policy = "frame-ancestors" in (page.header("content-security-policy") or "").lower()
        if not by_policy and not re.search("deny|sameorigin", page.header("x-frame-options") or "", re.I):
            yield _hit(url_id, page, "x-frame-options")


@site_rule("referrer-policy-weak", Severity.NOTICE, sitewide=True)
def referrer_policy_weak(run: RunTables) -> Iterator[Hit]:
    """Referrer policy is absent or gives away whole URLs.

    Why: other sites may learn paths and queries; without a policy, that is left to each browser.
    Fix: send Referrer-Policy: strict-origin-when-cross-origin.
    """
    for url_id, page in _hosts(run):
        words = re.findall(r"[\w-]+", f"{page.header('referrer-policy')} {page.doc.meta.get('referrer')}".lower())
        in_force = next((word for word in reversed(words) if word in _LEAKY + _DISCREET), "absent")
        if in_force not in _DISCREET:
            yield Hit(urls.origin(page.url), url_id=url_id, policy=in_force)


@site_rule("server-version-exposed", Severity.NOTICE, sitewide=True)
def server_version_exposed(run: RunTables) -> Iterator[Hit]:
    """Host tells which version of its software it runs.

    Why: it shows attackers which known flaws to try.
    Fix: take the version out of Server and X-Powered-By.
    """
    for url_id, page in _hosts(run):
        if telling := [name for name in ("server", "x-powered-by") if _VERSION.search(page.header(name) or "")]:
            yield _hit(url_id, page, *telling)


@site_rule("cookie-flags-missing", Severity.NOTICE, sitewide=True)
def cookie_flags_missing(run: RunTables) -> Iterator[Hit]:
    """Cookies lack protective flags.

    Why: they may be sent unencrypted, read by scripts, or sent along with other sites' requests.
    Fix: set Secure and SameSite, and HttpOnly unless a script needs the cookie.
    """
    source = run.source.c
    for url_id, page in _facts(run, _shallowest(run, source.sets_cookie, source.status < 400, _whole(run))):
        faults = [
            f"{re.split('[=;]', cookie)[0]} lacks {' and '.join(flags)}"
            for cookie in page.headers["set-cookie"]
            if (flags := missing_flags(cookie, secure=page.url.startswith("https:")))
        ]
        if faults:
            yield Hit(urls.origin(page.url), url_id=url_id, cookies=faults)
