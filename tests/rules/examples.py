"""Each rule has an example on which it fires, and a near miss on which it does not.

A topic's test file lists them in EXAMPLES, and runs them with `test_rule = rule_test(EXAMPLES)`.
"""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field

import pytest

from seoaudit.rules.registry import load_rules
from seoaudit.store.database import Database
from seoaudit.store.runs import Run
from seoaudit.testing import check
from tests.support.command import Workspace
from tests.support.server import Server


def database_of(work):
    return work.env.get("SEOAUDIT_DATABASE_URL", f"sqlite:///{work.folder}/audits/seoaudit.db")


@dataclass
class OnPage:
    """`fires` and `spares` are each HTML, the arguments of `make_page` as a dict, or a list of those."""

    rule: str
    fires: object
    spares: object
    evidence: str = ""  # stands in the target or detail of the first example's findings


@dataclass(eq=False)
class Site:
    """Crawled once on each database, however many examples use it.

    `routes` may be a function that gets `serve`, which starts further servers, and returns the routes.
    `options` may be a function of the site's server and the workspace.
    `earlier` has the routes that differed in a crawl before, which took `earlier_options` if there are any.
    """

    routes: dict | Callable
    options: dict | Callable = field(default_factory=dict)
    server: dict = field(default_factory=dict)  # arguments of `Server`
    earlier: dict | None = None
    earlier_options: dict | None = None
    earlier_on: tuple = ("sqlite", "mysql")
    outcomes: dict = field(default_factory=dict)
    workspaces: dict = field(default_factory=dict)

    def audit(self, engine, request):
        if engine not in self.outcomes:
            database = request.getfixturevalue("mariadb").new_database() if engine == "mysql" else None
            folder = request.getfixturevalue("tmp_path_factory").mktemp("site")
            work = self.workspaces[engine] = Workspace(folder, database)
            with ExitStack() as stack:

                def serve(routes=None, **how):
                    return stack.enter_context(Server(routes, **how))

                site = serve(self.routes(serve) if callable(self.routes) else self.routes, **self.server)
                options = self.options(site, work) if callable(self.options) else self.options
                if self.earlier is not None and engine in self.earlier_on:
                    later, site.routes = site.routes, site.routes | self.earlier
                    work.crawl(site, **self.earlier_options or options)
                    site.routes = later
                self.outcomes[engine] = work.crawl(site, **options)
            assert self.outcomes[engine].summary["errored"] == {}
        return self.outcomes[engine]

    def runs(self, request):
        """The earlier and the later one, on SQLite."""
        self.audit("sqlite", request)
        database = Database(database_of(self.workspaces["sqlite"]))
        return Run(database, 1), Run(database, 2)


@dataclass
class OnSite:
    """The rule fires on exactly the paths in `fires`. The near miss is other paths of the site, or another site."""

    rule: str
    site: Site
    fires: list[str]
    spares: list[str] | Site
    evidence: str = ""


def rule_test(examples):
    cases = [
        pytest.param(example, engine, id="-".join(filter(None, [example.rule, engine])))
        for example in examples
        for engine in (("sqlite", "mysql") if isinstance(example, OnSite) else (None,))
    ]

    @pytest.mark.parametrize(("example", "engine"), cases)
    def test_rule(example, engine, request):
        assert example.rule in load_rules()
        assert example.fires and example.spares
        _on_site(example, engine, request) if engine else _on_page(example)

    return test_rule


def _on_page(example):
    def findings(answers):
        for answer in answers if isinstance(answers, list) else [answers]:
            yield answer, check(example.rule, **answer if isinstance(answer, dict) else {"html": answer})

    for number, (answer, found) in enumerate(findings(example.fires)):
        assert found, answer
        assert number or any(example.evidence in f"{finding.target} {finding.detail}" for finding in found), found
    for answer, found in findings(example.spares):
        assert found == [], answer


def _on_site(example, engine, request):
    outcome = example.site.audit(engine, request)
    assert outcome.found(example.rule) == set(example.fires)
    said = [f"{issue['target']} {issue['detail']}" for issue in outcome.issues if issue["rule"] == example.rule]
    assert any(example.evidence in text for text in said), said
    if isinstance(example.spares, Site):
        assert example.spares.audit(engine, request).found(example.rule) == set()
    else:
        assert set(example.spares) <= outcome.pages.keys() - set(example.fires)
