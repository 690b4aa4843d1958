"""For testing a page rule against an HTML string, with no crawl."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

from seoaudit import urls
from seoaudit.config import Config
from seoaudit.extract.content import find_content
from seoaudit.extract.images import read_images
from seoaudit.extract.page import http_redirect, is_html, read_answer, read_body
from seoaudit.extract.rendered import mark_unrendered, read_rendering
from seoaudit.model import Finding, Page, Rendering, Site
from seoaudit.options import Options
from seoaudit.rules.registry import Rule, load_rules
from seoaudit.rules.runner import Runner
from seoaudit.scope import Scope


def make_page(
    html: str | bytes = "",
    *,
    url: str = "https://example.com/page",
    status: int = 200,
    headers: Mapping[str, str | list[str]] | None = None,
    content_selector: str | None = None,
    rendered: str | None = None,
    rendering: Rendering | None = None,
    **facts: Any,
) -> Page:
    """The page that a crawl would make of this answer. `facts` set fields of the `Page`, such as `response_ms`.

    `rendered` is the HTML once scripts have run, and `rendering` is what else a browser saw. Given a `rendering` alone,
    in which nothing went wrong, scripts left the HTML as it was.
    """
    options = Options.parse({"start": url})
    scope = Scope(options, Site(hosts=[urls.site_of(url)]))
    body = html.encode() if isinstance(html, str) else html
    sent = {"content-type": "text/html; charset=utf-8"} | {
        name.lower(): value for name, value in (headers or {}).items()
    }
    lines = {name: [value] if isinstance(value, str) else value for name, value in sent.items() if value != []}
    page = read_answer(str(options.start), status, lines, body, scope)
    page.redirect = http_redirect(status, (page.header("location") or "").encode(), page.url, scope) or page.redirect
    page.home, page.wire_size = urls.path_and_query(page.url) == "/", len(body)
    for name, value in facts.items():
        setattr(page, name, value)
    if 200 <= status < 300 and is_html(page) and not page.reason:
        trees = [read_body(page, body, scope)]
        if rendered is not None or rendering:
            seen = deepcopy(rendering) or Rendering()
            if rendered is None and not (seen.error or seen.unavailable or seen.redirect):
                rendered = trees[0].source
            trees += filter(None, [read_rendering(page, seen, rendered, scope)])
        mark_unrendered(page)
        for tree in trees:
            find_content(tree, content_selector)
            read_images(tree)
    return page


def check(
    rule: str | Callable[..., Any],
    html: str | bytes | Page = "",
    *,
    limits: Mapping[str, Any] | None = None,
    **answer: Any,
) -> list[Finding]:
    """The findings of one page rule, given by its id or its function. Other arguments go to `make_page`."""
    declared: Rule = load_rules()[rule] if isinstance(rule, str) else rule.rule  # type: ignore[attr-defined]
    if declared.applies is None:
        raise ValueError(f"{declared.id} is a site rule, which needs a crawl")
    config = Config.model_validate({"thresholds": limits or {}, "rules": {declared.id: {"enabled": True}}})
    runner = Runner({declared.id: declared}, config)
    found = runner.check_page(html if isinstance(html, Page) else make_page(html, **answer))
    if runner.errors:
        raise AssertionError(f"{declared.id} raised {runner.errors[0][1]}")
    return found
