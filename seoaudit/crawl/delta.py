"""Whether a run can be a delta of its baseline, and what it then takes from that one."""

from seoaudit import __version__
from seoaudit.extract.unchanged import SHAPING
from seoaudit.model import Site, Visit, Want
from seoaudit.options import Options
from seoaudit.store.baseline import stored_facts
from seoaudit.store.runs import Run
from seoaudit.text import digest


def why_in_full(run: Run, options: Options, *, shares_html: bool) -> str | None:
    if not (baseline := run.baseline()):
        return "there is no baseline"
    if shares_html or options.keep_html:
        return "pipelines, queries or keep_html need every page's HTML"
    if changed := next((name for name in SHAPING if getattr(options, name) != getattr(baseline.options, name)), None):
        return f"{changed} differs from the baseline's"
    if baseline.summary["version"] != __version__:
        return "the baseline is from another release"
    hosts_are_final = options.start or not options.sitemap  # otherwise the sitemaps will name them
    if hosts_are_final and set(baseline.site.hosts) != set(run.site.hosts):
        return "the baseline's site had other hosts"
    return None


def carried_facts(baseline: Run, site: Site, leases: list[Visit]) -> dict[str, bytes]:
    """The baseline's facts of the leased pages. They say which links are internal, so the hosts must be the same."""
    hashes = [digest(visit.url) for visit in leases if visit.page and visit.want == Want.BODY]
    alike = set(baseline.site.hosts) == set(site.hosts)
    return stored_facts(baseline.database, baseline.id, hashes) if hashes and alike else {}
