"""Rules on the URLs that robots.txt bars."""

from collections.abc import Iterator

from sqlalchemy import select

from seoaudit.model import Hit, Kind, Reason, Severity
from seoaudit.rules.registry import site_rule
from seoaudit.rules.robots.hosts import RobotsFile, judged, singled_out
from seoaudit.rules.tables import RunTables
from seoaudit.store.schema import Query


def _loaded(run: RunTables, *kinds: Kind) -> Query:
    query = run.links_to(kinds, singled_out(run, run.target), run.target.c.disallowed.label("rule"))
    on_page = run.source.c.run_id == run.id, run.source.c.id == run.link.c.source_id
    # Cloudflare adds scripts to pages, and itself advises barring them.
    return query.where(select(run.source.c.id).where(*on_page, run.source.c.indexable).exists()).where(
        ~run.target.c.url.contains("/cdn-cgi/") | run.target.c.url.contains("/cdn-cgi/image/")
    )


@site_rule("robots-txt-bots-differ", Severity.NOTICE, sitewide=True)
def robots_txt_bots_differ(run: RunTables) -> Iterator[Hit]:
    """The robots.txt file treats Googlebot and Bingbot differently.

    Why: pages that one search engine shows are missing from the other.
    Fix: give both the same rules, unless the difference is meant.
    """

    def differences(file: RobotsFile) -> Iterator[Hit]:
        google, bing = file.robots.group("googlebot"), file.robots.group("bingbot")
        if google.rules == bing.rules or file.shut:
            return
        count, first = 0, ""
        for row in run.rows(run.pages(run.source.c.url).where(run.source.c.host_id == file.host_id)):
            if bool(google.barring(row.url)) != bool(bing.barring(row.url)):
                count, first = count + 1, min(first or row.url, row.url)
        if count:
            yield Hit(file.url, urls=count, such_as=first, barred_by=google.barring(first) or bing.barring(first))

    return judged(run, differences)


@site_rule("internal-url-disallowed", Severity.NOTICE)
def internal_url_disallowed(run: RunTables) -> Query:
    """Linked page is disallowed for Googlebot.

    Why: Google cannot read it or follow its links, though it may list the bare URL.
    Fix: nothing, if that is meant; otherwise change the rule.
    """
    source = run.source
    return run.pages(source.c.disallowed.label("rule")).where(
        singled_out(run, source),
        run.is_linked(source, Kind.ANCHOR),
        ~run.is_linked(source, Kind.SITEMAP_ENTRY),
        ~source.c.noindex,
    )


@site_rule("render-resource-disallowed", Severity.ERROR)
def render_resource_disallowed(run: RunTables) -> Query:
    """Script or stylesheet is disallowed for Googlebot.

    Why: Google draws the page without it, and may miss content or layout.
    Fix: allow the file in robots.txt.
    """
    return _loaded(run, Kind.SCRIPT, Kind.STYLESHEET)


@site_rule("image-disallowed", Severity.WARNING)
def image_disallowed(run: RunTables) -> Query:
    """Image is disallowed for Googlebot.

    Why: it cannot appear in image search or beside the page's result.
    Fix: allow the image in robots.txt, unless it is meant to stay out.
    """
    return _loaded(run, Kind.IMAGE)


@site_rule("external-url-disallowed", Severity.NOTICE)
def external_url_disallowed(run: RunTables) -> Query:
    """Outside link could not be verified because of its robots.txt.

    Why: the other site bars this crawler, so the link may or may not work.
    Fix: try it in a browser.
    """
    target = run.target.c
    return run.links_to(Kind.ANCHOR, ~target.internal & (target.reason == Reason.ROBOTS.value), target.note)
