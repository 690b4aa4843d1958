import shlex
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from seoaudit.jobs.saving import timing_columns
from seoaudit.store import schema
from seoaudit.store.projects import saved_project
from tests.jobs.conftest import FIRST, START


def test_a_schedule_is_added_listed_edited_and_removed(either_desk):
    desk = either_desk
    desk.add("--zone", "Asia/Tokyo", "--max-pages", 7, "--exclude", "/a", "--exclude", "/b", every="weekly")
    assert "1 shop full weekly 2090-01-31 03:00 Asia/Tokyo no end" in " ".join(desk.command("list").split())
    desk.command("edit", 1, "--mode", "delta", "--at", "4:30", "--months", 1, "--max-pages", 9)
    assert "1 shop delta weekly 2090-01-31 04:30 Asia/Tokyo 2090-02-28" in " ".join(desk.command("list").split())
    assert [desk.project.options[name] for name in ("start", "max_pages", "exclude")] == [START, 9, ["/a", "/b"]]
    desk.command("remove", 1)
    assert "No schedules yet" in desk.command("list")
    assert "there is no schedule 1" in desk.command("edit", 1, code=2)


def test_the_cron_line_has_absolute_paths(desk, tmp_path):
    words = shlex.split(desk.add().splitlines()[-1])
    assert words[:9] == [*"*****", "cd", str(tmp_path), "&&", sys.executable]
    assert words[-5:] == ["schedule", "run", "--once", "--database", f"sqlite:///{tmp_path}/my.db"]


def test_the_scheduler_refuses_a_database_that_is_empty_or_not_there(desk):
    assert "has no schedules" in desk.command("run", code=2)
    desk.address = "sqlite:///other.db"
    assert "there is no database" in desk.command("run", "--once", code=2)
    assert not Path("other.db").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--every=often", "neither daily"),
        ("--at=noon", "'noon' is no time"),
        ("--zone=Europe/Berlinn", "did you mean 'Europe/Berlin'"),
        ("--mode=quick", "mode:"),
        ("--keep=-1", "--keep takes"),
        ("--auth=me:secret", "cannot store auth"),
        ("--scrapyd=http://me:secret@127.0.0.1:9", "env:NAME"),
        ("--key-urls=absent.txt", "absent.txt"),
    ],
)
def test_bad_input_is_refused_and_saves_nothing(desk, arguments, message):
    output = desk.add(arguments, code=2)
    assert message in output
    assert "secret" not in output
    assert desk.rows(schema.schedules) == []


def test_a_second_schedule_shares_the_project_but_cannot_change_what_it_crawls(desk):
    desk.command("add", "--every=daily", "--sitemap", f"{START}a.xml", "--sitemap", f"{START}b.xml", "--max-pages=7")
    assert "another project_name" in desk.command("add", f"{START}blog/", "--every=daily", code=2)
    Path("keys.txt").write_text(f"{START}key")
    desk.command("add", "--every=daily", "--mode=validate", "--urls=keys.txt")
    project = saved_project(desk.database, "127.0.0.1:9")
    assert (project.options.keys(), project.key_urls) == ({"sitemap", "max_pages", "project_name"}, [f"{START}key"])


@pytest.mark.parametrize(
    ("at", "due"),
    [(None, "01-31 03:00"), ("09:00", "01-31 08:00"), ("2:00", "02-01 01:00"), ("2090-03-01T12:00Z", "03-01 12:00")],
)
def test_the_first_run_is_now_or_at_the_next_such_time(at, due):
    columns = timing_columns(None, FIRST + 0.5, "monthly", at, "Europe/Berlin")
    assert f"{datetime.fromtimestamp(columns['due'], UTC):%m-%d %H:%M}" == due
