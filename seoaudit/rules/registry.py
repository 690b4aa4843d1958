"""Declaring rules, and finding all that are declared."""

import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Any, TypeVar

from seoaudit.errors import UsageError
from seoaudit.limits import Limits
from seoaudit.model import Hit, Outcome, Page, Reason, Severity

if TYPE_CHECKING:
    from seoaudit.rules.tables import RunTables
    from seoaudit.store.schema import Query

Applies = Callable[[Page], bool]
PageCheck = TypeVar("PageCheck", bound=Callable[[Page, Limits], Iterable[Hit]])
SiteCheck = TypeVar("SiteCheck", bound="Callable[[RunTables], Query | Iterable[Hit]]")
RULE_ID = re.compile(r"[a-z0-9][a-z0-9_.-]{0,79}")


def REQUESTED(page: Page) -> bool:
    """A request was made, whether or not an answer came."""
    return page.outcome in (Outcome.FETCHED, Outcome.FAILED)


def ANSWERED(page: Page) -> bool:
    """The site itself answered, with any status."""
    return page.status is not None and page.reason is not Reason.CHALLENGE


def OK(page: Page) -> bool:
    """A 200 answer of any type."""
    return page.status == 200 and page.reason is not Reason.CHALLENGE


def DOWNLOADED(page: Page) -> bool:
    """The HTML of a 200 page came whole, whether or not scripts supply its content."""
    whole = page.reason in (None, Reason.NEEDS_BROWSER)
    return page.status == 200 and page.raw is not None and whole and page.redirect is None


def HTML(page: Page) -> bool:
    """A 200 HTML page that was seen whole."""
    return page.observed


def INDEXABLE_HTML(page: Page) -> bool:
    return page.observed and bool(page.indexable)


@dataclass(frozen=True)
class Rule:
    id: str
    severity: Severity
    category: str
    check: Callable[..., Any]
    applies: Applies | None = None  # None for a site rule
    complete: bool = False
    enabled: bool = True
    sitewide: bool = False
    fatal: bool = False
    baseline: bool = False
    replaces: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return self._help[0]

    @property
    def why(self) -> str:
        return self._help[1]

    @property
    def fix(self) -> str:
        return self._help[2]

    @property
    def thresholds(self) -> dict[str, int]:
        """The defaults of those that it reads, itself or through its module's functions."""
        names, pending, seen = set[str](), [self.check.__code__], set()
        while pending:
            seen.add(code := pending.pop())
            names.update(code.co_names)
            called = (
                getattr(inspect.unwrap(self.check.__globals__[x]), "__code__", None)
                for x in code.co_names
                if callable(self.check.__globals__.get(x))
            )
            pending += [x for x in (*code.co_consts, *called) if inspect.iscode(x) and x not in seen]
        return {name: field.default for name, field in Limits.model_fields.items() if name in names}

    @property
    def _help(self) -> tuple[str, str, str]:
        text = " ".join((inspect.getdoc(self.check) or self.id).split())
        text, _, fix = text.partition(" Fix: ")
        title, _, why = text.partition(" Why: ")
        return title.removesuffix("."), why[:1].upper() + why[1:], fix[:1].upper() + fix[1:]


_declared: dict[str, Rule] = {}


def page_rule(
    rule_id: str, severity: Severity, *, applies: Applies = HTML, enabled: bool = True, replaces: tuple[str, ...] = ()
) -> Callable[[PageCheck], PageCheck]:
    """Declare a check of one internal page URL. It runs only on pages for which `applies` holds."""
    return lambda check: _declare(check, rule_id, severity, applies=applies, enabled=enabled, replaces=replaces)


def site_rule(
    rule_id: str,
    severity: Severity,
    *,
    complete: bool = False,
    enabled: bool = True,
    sitewide: bool = False,
    fatal: bool = False,
    baseline: bool = False,
    replaces: tuple[str, ...] = (),
) -> Callable[[SiteCheck], SiteCheck]:
    """Declare a check of the whole run. With `complete`, it is withheld unless every page of the site was seen.

    A `sitewide` finding is reported once, yet weighs as if every page had it. A `fatal` one keeps pages out of search.
    `replaces` names less specific rules, whose findings on the same URL are removed at the finish.
    A `baseline` rule compares with `run.baseline`, and runs only where there is one.
    """
    return lambda check: _declare(
        check,
        rule_id,
        severity,
        complete=complete,
        enabled=enabled,
        sitewide=sitewide,
        fatal=fatal,
        baseline=baseline,
        replaces=replaces,
    )


def _declare(check: Any, rule_id: str, severity: Severity, **how: Any) -> Any:
    if not RULE_ID.fullmatch(rule_id):
        raise UsageError(f"'{rule_id}' is no rule id: use up to 80 lower-case letters, digits and hyphens")
    if (other := _declared.get(rule_id)) and other.check.__module__ != check.__module__:
        raise UsageError(f"the rule {rule_id} is declared in both {other.check.__module__} and {check.__module__}")
    parts = check.__module__.split(".")
    category = (parts[2] if parts[:2] == ["seoaudit", "rules"] else parts[-1]).strip("_").replace("_", "-")[:40]
    check.rule = _declared[rule_id] = Rule(rule_id, Severity(severity), category, check, **how)
    return check


def load_rules(modules: str | Iterable[str] | None = None) -> dict[str, Rule]:
    """The built-in rules, those of the named modules, and those of `seoaudit.rules` entry points."""
    modules = modules.split(",") if isinstance(modules, str) else modules or ()
    for name in (*_topics(), *_plugins(), *modules):
        try:
            import_module(name.strip())
        except (ImportError, SyntaxError) as error:
            raise UsageError(f"cannot import the rule module {name}: {error}") from None
    return dict(_declared)


def _topics() -> list[str]:
    """The built-in topics. A topic that is a package imports its own modules."""
    package = import_module("seoaudit.rules")
    return [module.name for module in iter_modules(package.__path__, "seoaudit.rules.")]


@cache
def _plugins() -> list[str]:
    return [entry.module for entry in entry_points(group="seoaudit.rules")]
