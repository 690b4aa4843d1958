"""Rules on the file. Each finding names it as its target."""

from collections.abc import Iterator

from seoaudit import urls
from seoaudit.extract.robots import MAX_BYTES
from seoaudit.model import Hit, Severity
from seoaudit.rules.registry import site_rule
from seoaudit.rules.robots import judge
from seoaudit.rules.robots.hosts import distinct_files, is_stand_in, judged
from seoaudit.rules.tables import RunTables


@site_rule("robots-txt-missing", Severity.NOTICE, sitewide=True)
def robots_txt_missing(run: RunTables) -> Iterator[Hit]:
    """Host has no robots.txt.

    Why: crawlers may fetch everything, and nothing points them to a sitemap.
    Fix: serve a robots.txt, even if it only names the sitemap.
    """
    return judged(
        run, lambda x: [Hit(x.url, status=x.status)] if not x.problem and 400 <= (x.status or 0) < 500 else []
    )


@site_rule("robots-txt-unreachable", Severity.ERROR, sitewide=True)
def robots_txt_unreachable(run: RunTables) -> Iterator[Hit]:
    """The robots.txt file cannot be fetched.

    Why: Google stops crawling a host while its robots.txt fails.
    Fix: make it answer 200, or 404 if there are no rules.
    """
    return judged(run, lambda x: [Hit(x.url, problem=x.problem)] if x.problem not in (None, "redirects") else [])


@site_rule("robots-txt-redirect-limit", Severity.ERROR, sitewide=True)
def robots_txt_redirect_limit(run: RunTables) -> Iterator[Hit]:
    """The robots.txt file redirects too often.

    Why: crawlers give up after five hops and go on as if there were no rules.
    Fix: serve the file at its own address.
    """
    return judged(run, lambda x: [Hit(x.url, problem="a loop, or over 5 hops")] if x.problem == "redirects" else [])


@site_rule("robots-txt-too-large", Severity.ERROR, sitewide=True)
def robots_txt_too_large(run: RunTables) -> Iterator[Hit]:
    """The robots.txt file is over 500 KiB.

    Why: rules past that size are ignored.
    Fix: replace lists of URLs with patterns.
    """
    return judged(run, lambda x: [Hit(x.url, limit=MAX_BYTES)] if len(x.body) > MAX_BYTES and not x.is_html else [])


@site_rule("robots-txt-not-text", Severity.WARNING, sitewide=True)
def robots_txt_not_text(run: RunTables) -> Iterator[Hit]:
    """The robots.txt file is not UTF-8 text.

    Why: crawlers drop whatever they cannot read as a rule.
    Fix: serve plain text in UTF-8, or answer 404.
    """
    return judged(run, judge.not_text)


@site_rule("robots-txt-syntax", Severity.WARNING, sitewide=True)
def robots_txt_syntax(run: RunTables) -> Iterator[Hit]:
    """The robots.txt file has lines that crawlers ignore.

    Why: what they were meant to bar or allow is not.
    Fix: write each line as a field, a colon and a value; put rules below a User-agent, and begin paths with / or *.
    """
    return judged(run, judge.syntax)


@site_rule("robots-txt-misspelt-field", Severity.NOTICE, sitewide=True)
def robots_txt_misspelt_field(run: RunTables) -> Iterator[Hit]:
    """A robots.txt field is misspelt or lacks its colon.

    Why: Google guesses what is meant, but other crawlers skip the line.
    Fix: correct the line.
    """
    return judged(run, judge.misspelt)


@site_rule("robots-txt-unsupported-field", Severity.NOTICE, sitewide=True)
def robots_txt_unsupported_field(run: RunTables) -> Iterator[Hit]:
    """The robots.txt file has a field that Google skips.

    Why: Noindex, Nofollow, Crawl-delay and Host have no effect on Google.
    Fix: put noindex and nofollow on the pages; keep the others only for crawlers that know them.
    """
    return judged(run, judge.unsupported)


@site_rule("robots-txt-blocks-site", Severity.ERROR, sitewide=True, fatal=True)
def robots_txt_blocks_site(run: RunTables) -> Iterator[Hit]:
    """The robots.txt file bars Googlebot from the root.

    Why: Google cannot read what is barred; the rule is often left over from staging.
    Fix: remove the rule; to audit a staging site, give staging_for and the live file as robots_file.
    """
    for file in distinct_files(run):
        if not (rule := file.root_rule()):
            continue
        if is_stand_in(run):
            yield Hit(file.url, severity=Severity.NOTICE, rule=rule, set_aside_as_staging_for=run.options.staging_for)
        elif run.site.home and urls.site_of(run.site.home) != urls.site_of(file.url):
            yield Hit(file.url, severity=Severity.NOTICE, rule=rule)  # a side host is often shut on purpose
        else:
            severity = None if file.shut else Severity.WARNING
            yield Hit(file.url, severity=severity, rule=rule, pages_still_allowed=file.open_pages or None)


@site_rule("robots-txt-group-shadows-star", Severity.NOTICE, sitewide=True)
def robots_txt_group_shadows_star(run: RunTables) -> Iterator[Hit]:
    """A search engine's group lacks rules of the general group.

    Why: a crawler with a group of its own ignores the group for *.
    Fix: repeat the rules that should bind it in its own group.
    """
    return judged(run, judge.shadowing)


@site_rule("robots-txt-no-sitemap", Severity.NOTICE, sitewide=True)
def robots_txt_no_sitemap(run: RunTables) -> Iterator[Hit]:
    """The robots.txt file names no sitemap.

    Why: search engines that were not told of the sitemap may never find it.
    Fix: add a Sitemap line with its full address.
    """
    return judged(run, judge.no_sitemap)


@site_rule("robots-txt-sitemap-relative", Severity.WARNING, sitewide=True)
def robots_txt_sitemap_relative(run: RunTables) -> Iterator[Hit]:
    """A Sitemap line has no full address.

    Why: search engines need not resolve a relative one.
    Fix: write it with scheme and host.
    """
    return judged(run, judge.relative_sitemaps)
