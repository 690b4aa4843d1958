"""Installs outside the checkout. The dependencies are this environment's, so nothing is downloaded."""

import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support.command import Workspace
from tests.support.dashboard import serving
from tests.support.project import ROOT, bare_environment, copy_project
from tests.support.server import html


def run(*command, **how):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return copy_project(tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="module")
def wheel(source):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", source)
    shutil.rmtree(source / "build")
    return next(source.glob("dist/*.whl"))


@pytest.fixture(scope="module")
def git_url(source):
    for command in (["init"], ["add", "."], ["commit", "-m", "All"]):
        run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", *command, cwd=source)
    return f"git+file://{source}"


def test_the_wheel_holds_every_file_of_the_source(wheel):
    expected = {
        ("" if folder == "seoaudit" else "seoaudit/") + file.relative_to(ROOT).as_posix()
        for folder in ("seoaudit", "spiders", "pipelines", "middlewares")
        for file in (ROOT / folder).rglob("*.*")
        if "__pycache__" not in file.parts
    }
    assert {name for name in zipfile.ZipFile(wheel).namelist() if "dist-info" not in name} == expected


@pytest.mark.parametrize("package", ["wheel", "git_url"])
def test_an_installed_copy_audits_a_site(package, request, tmp_path, serve):
    python = bare_environment(tmp_path / "env")
    flags = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    run(python, "-m", "pip", "install", *flags, request.getfixturevalue(package))
    assert str(tmp_path / "env") in run(python, "-c", "import seoaudit.spiders as s; print(s.__file__)", cwd=tmp_path)

    site = serve({"/": html("/gone")})
    assert "link-to-broken" in run(tmp_path / "env/bin/seoaudit", "crawl", site.url, "--out", "out", cwd=tmp_path)
    assert f"{site.origin}/gone,fetched,,404" in (tmp_path / "out/pages.csv").read_text()
    if package == "wheel":
        with serving(Workspace(tmp_path), program=tmp_path / "env/bin/seoaudit") as dashboard:
            client = dashboard.client().sign_in("admin")
            page = client.get("/runs/1").text
            assert "link-to-broken" in page, "a run of the command line is the administrator's"
            assert ".grid" in client.get(re.search(r'href="([^"]+css)"', page)[1]).text
            assert client.get("/api/runs/1/exports/report").text.startswith("<!doctype html>")
