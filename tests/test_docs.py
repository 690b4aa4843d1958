import re
from pathlib import Path

import pytest

from seoaudit.cli.main import COMMANDS
from seoaudit.model import Reason
from seoaudit.reference import refreshed

ROOT = Path(__file__).parent.parent
PAGES = {file.name: file.read_text(encoding="utf-8") for file in sorted(ROOT.glob("docs/*.md"))}


@pytest.mark.parametrize("name", PAGES)
def test_generated_tables_are_current(name):
    assert PAGES[name] == refreshed(PAGES[name]), "run: python -m seoaudit.reference docs"


@pytest.mark.parametrize("name", PAGES)
def test_the_readme_leads_to_each_page(name):
    assert f"(docs/{name})" in (ROOT / "README.md").read_text(encoding="utf-8")


def test_every_command_reason_and_setting_is_documented():
    source = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("seoaudit/**/*.py"))
    names = [*(f"seoaudit {name}" for name in COMMANDS), *(f"`{reason}`" for reason in Reason)]
    names += re.findall(r"SEOAUDIT_[A-Z_]+", source)
    assert [name for name in names if not any(name in text for text in PAGES.values())] == []
