"""A copy of the project, to build from without littering the checkout."""

import shutil
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def copy_project(folder):
    for name in ("seoaudit", "spiders", "pipelines", "middlewares"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "scrapy.cfg", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder
