"""Applies rules as the config file says. A rule that raises fails alone."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

from msgspec.structs import replace
from sqlalchemy import CompoundSelect, Select

from seoaudit import urls
from seoaudit.build import SERVER_RULES
from seoaudit.config import Config, RuleSetting
from seoaudit.errors import StoreError, UsageError
from seoaudit.limits import Limits
from seoaudit.model import Finding, Hit, Page, Severity
from seoaudit.options import Options, unknown
from seoaudit.rules.registry import RULE_ID, Applies, Rule
from seoaudit.rules.tables import RunTables
from seoaudit.store.bulk import chunks
from seoaudit.store.views import RESERVED_FIELDS
from seoaudit.text import storable_text

logger = logging.getLogger(__name__)


@dataclass
class Profile:
    """The rules that are on for some URLs, with their thresholds."""

    limits: Limits
    rules: dict[str, Rule]
    settings: dict[str, RuleSetting]

    @cached_property
    def page_rules(self) -> dict[Applies, list[Rule]]:
        groups = defaultdict(list)
        for rule in self.rules.values():
            if rule.applies:
                groups[rule.applies].append(rule)
        return groups

    def finding(self, rule: Rule, hit: Hit, origin: str) -> Finding:
        chosen: Severity | None = self.settings[rule.id].severity if rule.id in self.settings else None
        return Finding(rule.id, chosen or hit.severity or rule.severity, rule.category, hit.target, hit.detail, origin)


class Runner:
    def __init__(self, rules: dict[str, Rule], config: Config, options: Options | None = None) -> None:
        self.rules = rules
        self.withheld = dict.fromkeys(SERVER_RULES if options and options.build else (), "a build has no server")
        if options and options.site_url and urls.path(options.site_url) != "/":
            self.withheld["robots-txt-missing"] = "the build is not the top of its host"
        self.config = config
        self.errors: list[tuple[str, str]] = []
        self._logged: set[str] = set()
        self._patterns = [urls.pattern(override.urls) for override in config.overrides]
        self._profiles: dict[tuple[bool, ...], Profile] = {}

    def check_config(self, *, pipelines: bool = False) -> None:
        """With a team's `pipelines`, whose findings are not declared, only a near miss counts as a misspelt id."""
        for settings in (self.config.rules, *(override.rules for override in self.config.overrides)):
            for name in settings.keys() - self.rules.keys() - self.config.search.keys():
                if not pipelines or get_close_matches(name, self.rules, cutoff=0.9):
                    raise UsageError(f"config: {unknown('rule', name, self.rules)}")

        for name in (names := [*self.config.extract, *self.config.search]):
            if name in self.rules or name in RESERVED_FIELDS:
                raise UsageError(f"config: '{name}' is a built-in column or rule; choose another name")
            if names.count(name) > 1 or not RULE_ID.fullmatch(name):
                raise UsageError(f"config: '{name}' has to be used once, and be of lower-case letters, digits, - and _")

    def configured(self, page: Page, findings: list[Finding]) -> list[Finding]:
        """The findings of pipelines, which the config file may switch off or weigh otherwise, like any rule's."""
        settings = self.profile(page.url).settings
        chosen = ((finding, settings.get(finding.rule, RuleSetting())) for finding in findings)
        return [
            replace(x, severity=setting.severity or x.severity) for x, setting in chosen if setting.enabled is not False
        ]

    def profile(self, url: str | None = None) -> Profile:
        key = tuple(bool(url and pattern.search(urls.path_and_query(url))) for pattern in self._patterns)
        if key not in self._profiles:
            limits, settings = self.config.thresholds, dict(self.config.rules)
            for override in (override for override, hit in zip(self.config.overrides, key, strict=True) if hit):
                limits = limits.model_copy(update=override.thresholds.model_dump(exclude_unset=True))
                for name, setting in override.rules.items():
                    changes = setting.model_dump(exclude_unset=True)
                    settings[name] = settings.get(name, setting).model_copy(update=changes)
            switches = {name: setting.enabled for name, setting in settings.items() if setting.enabled is not None}
            switches |= dict.fromkeys(self.withheld, False)
            rules = {name: rule for name, rule in self.rules.items() if switches.get(name, rule.enabled)}
            self._profiles[key] = Profile(limits, rules, settings)
        return self._profiles[key]

    def check_page(self, page: Page) -> list[Finding]:
        profile = self.profile(page.url)
        limits, found = profile.limits, []
        for applies, rules in profile.page_rules.items():
            try:
                rules = rules if applies(page) else []
            except Exception as error:
                self.report(rules[0].id, error, page.url)
                continue
            for rule in rules:
                try:
                    for hit in rule.check(page, limits):
                        found.append(profile.finding(rule, hit, "page"))
                except Exception as error:
                    self.report(rule.id, error, page.url)
        return found

    def site_rules(self) -> list[Rule]:
        """Those that are on for any URL."""
        on = {name for override in self.config.overrides for name, setting in override.rules.items() if setting.enabled}
        return [
            rule
            for name, rule in self.rules.items()
            if not rule.applies and (name in on or name in self.profile().rules)
        ]

    def check_site(self, rule: Rule, run: RunTables) -> Iterator[tuple[int, Finding]]:
        try:
            for hits in chunks(_hits(rule, run)):
                addresses = run.addresses(hit.url_id for hit in hits) if self._patterns else {}
                for hit in hits:
                    profile = self.profile(addresses.get(hit.url_id))
                    if rule.id in profile.rules:
                        yield (
                            hit.url_id or run.home_id,
                            profile.finding(rule, hit, "baseline" if rule.baseline else "site"),
                        )
        except Exception as error:
            if isinstance(error, StoreError) and not error.in_query:
                raise
            self.report(rule.id, error)

    def report(self, name: str, error: BaseException, url: str | None = None, *, log: bool = True) -> None:
        """Note that a rule or a pipeline raised. Only its first traceback is logged."""
        message = f"{type(error).__name__}: {error}"[:1000] + (f" (on {url})" if url else "")
        self.errors.append((name[:190], storable_text(message)))
        if log and name not in self._logged:
            self._logged.add(name)
            logger.error("%s raised %s", name, message, exc_info=error)

    def take_errors(self) -> list[tuple[str, str]]:
        errors, self.errors = self.errors, []
        return errors


def _hits(rule: Rule, run: RunTables) -> Iterable[Hit]:
    found = rule.check(run)
    if isinstance(found, Select | CompoundSelect):
        return (Hit(**row._mapping) for row in run.rows(found))
    return found  # type: ignore[no-any-return]
