"""The item that pipelines and feeds get for each page URL."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from seoaudit.extract.tree import Tree
from seoaudit.model import Finding, Hit, Page, Severity, Visit
from seoaudit.rules.registry import RULE_ID
from seoaudit.store.views import RESERVED_FIELDS
from seoaudit.text import storable_text


class PageItem(dict[str, Any]):
    """A dict of the page's main facts. A key that a pipeline adds is stored and exported as a custom field."""

    def __init__(self, page: Page, visit: Visit, trees: list[Tree] | None = None, body: bytes | None = None) -> None:
        document = page.document
        super().__init__(
            url=page.url,
            outcome=page.outcome.value,
            reason=page.reason and page.reason.value,
            status=page.status,
            content_type=page.content_type,
            indexable=page.indexable,
            title=document and document.title,
            description=document and document.description,
            h1=document and document.heading(1),
            canonical=page.canonical,
            word_count=document and document.word_count,
            bytes=page.size,
            response_ms=page.response_ms,
            redirect_to=page.redirect and page.redirect.url,
            findings=[],
        )
        self.page = page
        self.visit = visit
        self.trees = trees or []  # the raw document's, then the rendered one's
        self.body = body
        self.findings: list[Finding] = []
        self.found: list[Visit] = []  # URLs that came with the page, yet not from it
        self.passed: set[type] = set()

    @property
    def html(self) -> LexborHTMLParser | None:
        """The parsed document, if the page has one."""
        return self.trees[-1].html if self.trees else None

    def css(self, selector: str) -> list[LexborNode]:
        return self.html.css(selector) if self.html else []

    def add_finding(
        self,
        rule: str,
        severity: Severity | str,
        target: str | None = None,
        *,
        category: str = "custom",
        **evidence: Any,
    ) -> None:
        if not RULE_ID.fullmatch(rule):
            raise ValueError(f"'{rule}' is no rule id: use up to 80 lower-case letters, digits and hyphens")
        hit = Hit(target, **evidence)
        self.findings.append(Finding(rule, Severity(severity), category[:40], hit.target, hit.detail, "pipeline"))

    @property
    def custom(self) -> dict[str, Any]:
        return {storable_text(name)[:190]: _plain(value) for name, value in self.items() if name not in RESERVED_FIELDS}

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is a plain dict, since a parsed document cannot be either."""
        return dict, (dict(self),)


def _plain(value: Any) -> Any:
    """What JSON can hold of it, so that no value can fail the commit."""
    if isinstance(value, Mapping):
        return {storable_text(name): _plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(inner) for inner in value]
    if isinstance(value, Real) and not isinstance(value, bool):
        return int(value) if isinstance(value, Integral) else float(value)
    return value if value is None or isinstance(value, bool) else storable_text(value)
