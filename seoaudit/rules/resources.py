"""Images, scripts and stylesheets that do not arrive, or only by a detour."""

from seoaudit.model import Kind, Mark, Reason, Severity
from seoaudit.rules.registry import site_rule
from seoaudit.rules.tables import Condition, RunTables, erring, gone, unless
from seoaudit.store.schema import Query

NOT_LOADED = Mark.FALLBACK | Mark.LINKED
_KINDS = (Kind.IMAGE, Kind.SCRIPT, Kind.STYLESHEET)


def is_loaded(run: RunTables) -> Condition:
    return run.link.c.marks.bitwise_and(NOT_LOADED) == 0


def _fails(run: RunTables) -> Condition:
    """A timeout proves nothing, and other sites turn crawlers away with odd statuses or by hanging up."""
    final = run.final.c
    at_home = gone(run.final) | ((final.reason == Reason.CONNECTION.value) & final.status.is_(None))
    missing = (gone(run.final) & final.status.in_((404, 410))) | (final.reason == Reason.UNKNOWN_HOST.value)
    return missing | erring(run.final) | (final.internal & at_home)


def _redirects(run: RunTables) -> Condition:
    return run.target.c.status.in_((301, 302, 303, 307, 308))


def _broken(run: RunTables, kind: Kind) -> Query:
    return run.links_to(kind, _fails(run) & unless(_redirects(run)), run.final.c.status, run.final.c.reason)


@site_rule("image-broken", Severity.ERROR)
def image_broken(run: RunTables) -> Query:
    """Image does not load.

    Why: visitors see a gap, and image search has nothing to show.
    Fix: correct the address, restore the file, or take the image out.
    """
    return _broken(run, Kind.IMAGE)


@site_rule("script-broken", Severity.ERROR)
def script_broken(run: RunTables) -> Query:
    """Script does not load.

    Why: whatever it adds to the page is missing, for visitors and search engines alike.
    Fix: correct the address, restore the file, or remove the tag.
    """
    return _broken(run, Kind.SCRIPT)


@site_rule("stylesheet-broken", Severity.ERROR)
def stylesheet_broken(run: RunTables) -> Query:
    """Stylesheet does not load.

    Why: the page is shown, and judged, without part of its layout.
    Fix: correct the address, restore the file, or remove the tag.
    """
    return _broken(run, Kind.STYLESHEET)


@site_rule("resource-redirect", Severity.NOTICE)
def resource_redirect(run: RunTables) -> Query:
    """Image, script or stylesheet is reached through a redirect.

    Why: each hop is one more round trip before the page is complete.
    Fix: name the address where the redirect ends.
    """
    arrives = _redirects(run) & run.final.c.status.between(200, 299)
    return run.links_to(_KINDS, arrives, run.target.c.status, run.final.c.url.label("leads_to"))


@site_rule("resource-redirect-broken", Severity.ERROR)
def resource_redirect_broken(run: RunTables) -> Query:
    """Image, script or stylesheet redirects and never arrives.

    Why: the redirect loops or ends in a failure, so the page goes without the file.
    Fix: name a working address, or mend the redirect.
    """
    target, final = run.target.c, run.final.c
    endless = target.chain_loops | (final.reason == Reason.REDIRECT_LIMIT.value) | target.redirect_id.is_(None)
    return run.links_to(_KINDS, _redirects(run) & (endless | _fails(run)), target.chain, final.status, final.reason)
