"""A copy of the project to build from, and an environment to install it in, apart from the checkout."""

import shutil
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def copy_project(folder):
    for name in ("seoaudit", "spiders", "pipelines", "middlewares"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "README.md", "scrapy.cfg", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def bare_environment(folder):
    """Returns a Python that has this one's libraries, but not seoaudit."""
    venv.create(folder, symlinks=True)
    # A path in a .pth file does not bring the editable install, which is a .pth file itself.
    (next(folder.glob("lib/*/site-packages")) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin/python"
