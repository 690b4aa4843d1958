"""`seoaudit init`: a team's own Scrapy project."""

import keyword
import re
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from seoaudit.errors import UsageError

_FILES = {
    "scrapy.cfg": """\
[settings]
default = NAME.settings

[deploy]
url = http://127.0.0.1:6800/
project = NAME
""",
    "conftest.py": '"""Its place here lets pytest import the project."""\n',
    "NAME/__init__.py": "",
    "NAME/spiders/__init__.py": '"""Spiders of your own go here."""\n',
    "NAME/settings.py": """\
from seoaudit.settings import *  # noqa: F403

SPIDER_MODULES = ["seoaudit.spiders", "NAME.spiders"]
ITEM_PIPELINES = {"NAME.pipelines.AuthorPipeline": 500}  # 400 to 699 are yours
SEOAUDIT_RULE_MODULES = ["NAME.rules"]
""",
    "NAME/pipelines.py": '''\
from seoaudit.api import PageItem


class AuthorPipeline:
    """Adds the column `author` to pages.csv, and a finding for each article that names none."""

    def process_item(self, item: object) -> object:
        if not isinstance(item, PageItem):  # one of your own spiders' items
            return item
        authors = item.css("meta[name=author]")
        item["author"] = authors[0].attrs.get("content") if authors else None
        if item.page.observed and item.css("article") and not authors:
            item.add_finding("author-missing", "notice")
        return item
''',
    "NAME/rules.py": '''\
from collections.abc import Iterator

from seoaudit.api import INDEXABLE_HTML, Hit, Limits, Page, Severity, page_rule


@page_rule("draft-published", Severity.WARNING, applies=INDEXABLE_HTML)
def draft_published(page: Page, limits: Limits) -> Iterator[Hit]:
    """Title marks the page as a draft.

    Why: unfinished pages appear in search results.
    Fix: finish the page, or make it noindex.
    """
    if "[draft]" in page.title.lower():
        yield Hit(title=page.title)
''',
    "tests/test_rules.py": """\
from seoaudit.testing import check

from NAME.rules import draft_published


def test_a_draft_is_reported():
    assert check(draft_published, "<title>[Draft] Prices</title>")


def test_a_page_about_drafts_is_not():
    assert not check(draft_published, "<title>Draft beer</title>")
""",
}


def init_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", metavar="FOLDER", help="By default the current one")


def init(arguments: Namespace) -> None:
    folder = Path(arguments.folder)
    name = re.sub(r"[^a-z0-9]+", "_", folder.resolve().name.lower()).strip("_")
    taken = {*sys.stdlib_module_names, "seoaudit", "scrapy", "tests", "audits", "conftest"}
    if not name.isidentifier() or keyword.iskeyword(name) or name in taken:
        name = "team_audit"
    files = {folder / path.replace("NAME", name): text.replace("NAME", name) for path, text in _FILES.items()}
    if present := next((file for file in files if file.exists()), None):
        raise UsageError(f"{present} exists already; nothing was written")
    try:
        for file, text in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"cannot write to {folder}: {error.strerror}") from None
    print("\n".join(map(str, files)), f"\nIn {folder}, run: scrapy crawl site -a start=https://example.com", sep="\n")
