"""The Scrapy project around the current folder, if there is one, whose settings the commands follow."""

import os
import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seoaudit import settings as own_settings

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from seoaudit.rules.registry import Rule
    from seoaudit.store.database import Database
    from seoaudit.store.runs import Run

_THEIRS = re.compile(rb"\[settings\](?!\s*default = seoaudit\.settings\s*(?:\[|$))")


def scrapy_settings() -> "Settings":
    from scrapy.settings import Settings
    from scrapy.utils.project import get_project_settings

    settings = get_project_settings()
    if not any("seoaudit" in str(addon) for addon in settings.getdict("ADDONS")):  # none, or an unrelated one
        settings = Settings()
        settings.setmodule("seoaudit.settings")
    return settings


def setting(name: str) -> Any:
    here = Path.cwd()
    # Importing Scrapy takes longer than most commands, so it waits for a sign of settings other than our own.
    files = filter(Path.exists, (folder / "scrapy.cfg" for folder in (here, *here.parents)))
    theirs = "SCRAPY_SETTINGS_MODULE" in os.environ or any(map(_THEIRS.search, map(Path.read_bytes, files)))
    return os.environ.get(name) or (scrapy_settings().get(name) if theirs else getattr(own_settings, name, None))


def open_database(arguments: Namespace) -> "Database":
    from seoaudit.store.database import Database

    return Database(arguments.database or setting("SEOAUDIT_DATABASE_URL"), create=False)


def add_run(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="A run's number, or the id of a Scrapyd job")


def open_run(arguments: Namespace) -> "Run":
    from seoaudit.store.runs import Run

    return Run.find(open_database(arguments), arguments.run)


def project_rules() -> "dict[str, Rule]":
    from seoaudit.rules.registry import load_rules

    return load_rules(setting("SEOAUDIT_RULE_MODULES"))
