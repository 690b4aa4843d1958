"""Whether the absence of something from a later run shows that it is gone."""

import re
from functools import cached_property
from typing import Any

from seoaudit.analysis.pairing import Pairing
from seoaudit.model import Reason, Role
from seoaudit.rules.registry import Rule
from seoaudit.rules.runner import Runner
from seoaudit.store.baseline import are_alike
from seoaudit.store.bulk import chunks
from seoaudit.store.compared import refers, requested, robots_unread, rows_at, unsettled_rows
from seoaudit.store.coverage import measure
from seoaudit.store.schema import AnyRow

_URL = re.compile(r"https?://[^\s#]+")


def named_urls(finding: AnyRow) -> set[str]:
    """Those in its target and its evidence, where a mark after one may or may not belong to it."""
    found = _URL.findall(f"{finding.target} {finding.detail}")
    return {spelling for url in found for spelling in (url, url.rstrip(",;"))}


def inputs(rule: Rule) -> set[str]:
    """What a site rule reads beyond the URLs that its findings name. Files are sitemaps, probes and robots.txt."""
    reads_files = rule.complete or rule.sitewide or rule.category in ("sitemaps", "robots", "responses")
    needs = {"pages": rule.complete, "files": reads_files, "resources": rule.category == "performance"}
    return {name for name, needed in needs.items() if needed}


class Recheck:
    def __init__(self, pairing: Pairing, runner: Runner, summary: dict[str, Any]) -> None:
        self.old, self.new = pairing.old, pairing.new
        self._pairing, self._runner, self._summary = pairing, runner, summary
        self._unjudged = {*summary.get("withheld", ()), *summary.get("errored", ())}
        self._joined = self.new.site.verifies is not None  # a copy of the old run, in which some pages are fresh

    @cached_property
    def gap(self) -> str | None:
        """Why the new run may have passed over a URL that is still there."""
        if self._cut_short or not self._lost & {"pages", "files"}:
            return self._cut_short
        return "a page, sitemap or robots.txt could not be read this time"

    @cached_property
    def _cut_short(self) -> str | None:
        if self._summary["state"] != "finished":
            return f"run {self.new.id} is {self._summary['state']}"
        coverage = measure(self.new)
        if coverage.limits or coverage.unread or self.new.site.known_only or self.new.options.mode == "validate":
            return coverage.gap or "a validation follows no links"
        before, after = self.old.row.options, self.new.row.options
        homes = self.old.site.home, self.new.site.home
        if homes[0] and self._pairing.moved([homes[0]])[homes[0]] == homes[1]:
            before = before | {"start": after["start"]}
        before = before | {"sitemap": [self._pairing.forward(url) for url in before["sitemap"]]}
        before |= {"redirect_map": before["redirect_map"] or after["redirect_map"]}
        return None if are_alike(before, after) else "the runs differ in their start, list, scope or filters"

    @cached_property
    def _lost(self) -> set[str]:
        """The sorts of URL of which one worked in the old run, and has no settled answer in the new."""
        lost = {"files"} if robots_unread(self.new) else set()
        for rows in chunks(unsettled_rows(self.new)):
            for row in rows_at(self.old, ((self._pairing.back(row.url), row.role) for row in rows)).values():
                if row.settled and row.status < 400:
                    lost.add("files" if row.role != Role.URL else "pages" if row.page else "resources")
        return lost

    def shows_fixed(
        self, finding: AnyRow, old: AnyRow, new: AnyRow, named: list[tuple[AnyRow, AnyRow | None]], fired: set[str]
    ) -> bool:
        """Whether the new run would have seen the fault, had it still been there.

        `named` pairs the rows of the other URLs that the finding names, and `fired` is the new run's rules on the URL.
        """
        rules = self._runner.rules
        if self._summary["state"] != "finished" or not self._summary["audited"] or finding.rule in self._unjudged:
            return False
        if not _seen_as_well(old, new) or any(finding.rule in rules[name].replaces for name in fired & rules.keys()):
            return False
        if finding.origin == "search":
            return finding.rule in self.new.config.search
        if finding.origin == "pipeline":  # it is not known which, so none may have raised
            return self._unjudged <= rules.keys()
        if finding.rule not in self._runner.profile(new.url).rules:
            return False
        return finding.origin == "page" or self._site_fixed(rules[finding.rule], finding, old, new, named)

    def _site_fixed(
        self, rule: Rule, finding: AnyRow, old: AnyRow, new: AnyRow, named: list[tuple[AnyRow, AnyRow | None]]
    ) -> bool:
        if rule.category == "migration":  # of which a row has only one verdict
            return bool(new.followed) and self._pairing.is_mapped(new.url)
        if not new.followed or inputs(rule) & self._lost:
            return False
        whole = self._joined or not self._cut_short
        seen = all(_seen_as_well(was, now) and now.followed for was, now in named if now and requested(was))
        if seen and (whole or (rule.category == "redirects" and not rule.complete and not new.redirect_id)):
            return True
        # Short of that, only a finding about one link can be settled: by its target, or by its removal.
        was, now = next((pair for pair in named if pair[0].url == finding.target.partition("#")[0]), (None, None))
        if was is None or rule.complete or rule.category == "content" or not refers(self.old, old, was):
            return False
        return now is None or not refers(self.new, new, now) or (seen and bool(now.followed))


def _seen_as_well(old: AnyRow, new: AnyRow) -> bool:
    """The answer is settled, and a page was read as closely as before."""
    if not new.settled or new.status != 200 or new.redirect_id:
        return bool(new.settled)
    unread = old.observed and (new.reason == Reason.STATUS_ONLY or not new.page)
    return not (unread or (old.rendered and not new.rendered))
