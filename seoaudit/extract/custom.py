"""Answers the config file's queries on one page."""

import re
from functools import cache
from typing import Any

from seoaudit import urls
from seoaudit.config import Config
from seoaudit.extract.tree import Tree
from seoaudit.model import Finding, Hit, Page
from seoaudit.queries import Query
from seoaudit.text import squeeze

_pattern = cache(urls.pattern)


def run_queries(config: Config, page: Page, tree: Tree) -> tuple[dict[str, Any], list[Finding]]:
    """The page's custom fields and findings. The tree must have been made with `keep`."""
    path = urls.path_and_query(page.url)

    @cache
    def for_xpath() -> Any:
        from parsel import Selector

        # lxml gets the HTML5 tree written out, so that XPath sees what a browser sees, tbody and all.
        return Selector(text=tree.html.html or "", type="html")

    def matches(query: Query) -> list[str] | None:
        if query.urls and not _pattern(tuple(query.urls)).search(path):
            return None
        if query.regex:
            found = re.finditer(query.regex, tree.source if query.within == "source" else tree.document.text)
            return [match[1 if match.re.groups else 0] or "" for match in found]
        if query.xpath:
            results = for_xpath().xpath(query.xpath)
            return [squeeze(x.xpath("string()").get() if hasattr(x.root, "tag") else x.get()) for x in results]
        nodes = tree.html.css(str(query.css))
        if query.attribute:
            return [node.attrs.sget(query.attribute) for node in nodes if query.attribute in node.attrs]
        return [squeeze(node.text()) for node in nodes]

    fields: dict[str, Any] = {}
    findings = []
    for name, extraction in config.extract.items():
        if (values := matches(extraction)) is not None:
            fields[name] = (values if extraction.all else values[0]) if values else None
    for name, search in config.search.items():
        if (values := matches(search)) is not None:
            fields[name] = len(values)
            if (search.expect == "absent" and values) or (search.expect == "present" and not values and page.observed):
                hit = Hit(matches=len(values), first=values[0][:200] or None) if values else Hit(missing=search)
                findings.append(Finding(name, search.severity, "custom", "", hit.detail, "search"))
    return fields, findings
