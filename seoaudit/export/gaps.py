"""What a run did not check, and why, in a reader's words."""

from collections import defaultdict

from sqlalchemy import func, select

from seoaudit.export.files import Audit
from seoaudit.export.text import count
from seoaudit.model import REFUSALS, Kind, Reason, Role
from seoaudit.store.schema import images, links, mappings, pages, urls

_WHY = {
    Reason.MAX_PAGES: "The page limit was reached",
    Reason.MAX_DEPTH: "Beyond the depth limit",
    Reason.MAX_QUERY_VARIANTS: "More variants of a URL whose others were duplicates",
    Reason.SCOPE: "Outside the scope of the crawl",
    Reason.NOT_KNOWN: "Not among the baseline's pages, which are all that discovery=known crawls",
    Reason.VALIDATE: "A validation follows no links",
    Reason.EXCLUDED: "Left out by include or exclude",
    Reason.ACTION: "Requesting them would act, as logging out does",
    Reason.NOFOLLOW: "Reached only by nofollow links",
    Reason.TRAP: "Part of a crawler trap",
    Reason.ROBOTS: "Barred by robots.txt",
    Reason.ROBOTS_UNREACHABLE: "Their host's robots.txt could not be read",
    Reason.PRIVATE_ADDRESS: "On a private address",
    Reason.NEEDS_BROWSER: "Their content comes from scripts, and they were not rendered",
    Reason.CHALLENGE: "A firewall answered in their place",
    Reason.STATUS_ONLY: "Outside the scope, so only their status was checked",
    Reason.TOO_LARGE: "Too large to read",
    Reason.TOO_MANY_LINKS: "More links than can be read",
    Reason.SHORT_BODY: "The answer broke off",
    Reason.UNDECODABLE: "The answer could not be decompressed",
    Reason.UNCHECKED: "Checking this kind of link or file was switched off",
    Reason.HOST_UNAVAILABLE: "Their host stopped answering, or asked for a long wait",
    Reason.TIMEOUT: "No answer came in time",
    Reason.DNS_FAILURE: "DNS did not answer, or knows no outside host",
}
_VERDICTS = (Reason.UNKNOWN_HOST, Reason.CONNECTION)  # no gap: these are findings


def idle_categories(audit: Audit) -> set[str]:
    """Those that have full marks only because the crawl met nothing of their kind."""
    link, page = (
        select(links.c.kind).filter_by(run_id=audit.run.id),
        select(pages.c.url_id).filter_by(run_id=audit.run.id),
    )
    signs = {
        "amp": [link.filter_by(kind=int(Kind.AMP)), page.filter_by(amp=True)],
        "images": [select(images.c.number).filter_by(run_id=audit.run.id), link.filter_by(kind=int(Kind.IMAGE))],
        "migration": [select(mappings.c.number).filter_by(run_id=audit.run.id)],
        "rendering": [page.filter_by(rendered=True)],
        "pagination": [link.filter_by(kind=int(kind)) for kind in (Kind.NEXT, Kind.PREV)],
        "sitemaps": [link.filter_by(kind=int(Kind.SITEMAP_ENTRY))],
        "structured-data": [page.where(pages.c.schema_types != "")],
    }
    quiet = signs.keys() - {issue["category"] for issue in audit.summary["issues"]}
    return {name for name in quiet if not any(audit.run.database.read(query.limit(1)) for query in signs[name])}


def gaps(audit: Audit) -> list[tuple[str, str]]:
    """Pairs of what and why."""
    run, summary = audit.run, audit.summary
    found = []
    if summary["state"] != "finished":
        found.append(("The site as a whole", f"The run is {summary['state']}, so no rule that compares pages has run"))
    if not summary["audited"]:
        found.append(("Every rule", "The crawl ran with audit=off"))
    tally = select(urls.c.page, urls.c.reason, func.count()).filter_by(run_id=run.id, role=int(Role.URL))
    tally = tally.where(urls.c.reason.not_in([reason.value for reason in _VERDICTS]) | urls.c.status.in_(REFUSALS))
    for is_page, reason, number in run.database.read(
        tally.group_by(urls.c.page, urls.c.reason).order_by(urls.c.page.desc(), urls.c.reason)
    ):
        what = (
            count(number, "page")
            if is_page
            else f"{count(number, 'outside link')} or {'file' if number == 1 else 'files'}"
        )
        found.append(
            (what, _WHY.get(reason) or (f"No usable answer ({reason})" if reason else "The server refused the crawler"))
        )
    if not run.database.scalar(select(pages.c.url_id).filter_by(run_id=run.id, rendered=True).limit(1)):
        found.append(("Differences between raw and rendered pages", "No page was rendered in a browser"))
    by_reason = defaultdict(list)
    for name, why in summary["withheld"].items():
        by_reason[why].append(name)
    found += [(", ".join(names), why[0].upper() + why[1:]) for why, names in by_reason.items()]
    if off := [name for name, setting in run.config.rules.items() if setting.enabled is False]:
        found.append((", ".join(off), "Switched off in the config file"))
    found += [(name, f"It raised {error['message']}") for name, error in list(summary["errored"].items())[:50]]
    return found
