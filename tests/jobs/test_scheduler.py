from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from seoaudit.jobs import scheduler
from seoaudit.jobs.scheduler import STARTING
from seoaudit.store import schema
from tests.jobs.conftest import DAY, FIRST, HOUR


def test_two_schedulers_that_both_see_a_run_due_start_it_once(either_desk, monkeypatch):
    desk, both_have_read, next_due = either_desk, Barrier(2, timeout=30), scheduler.next_due
    desk.add()

    def meeting(*arguments):
        if arguments[-1] % HOUR:  # the clock's time, which is asked about just before the claim
            both_have_read.wait()
        return next_due(*arguments)

    monkeypatch.setattr(scheduler, "next_due", meeting)
    for day in range(3):
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(desk.tick, [FIRST + day * DAY + 1] * 2))
        assert len(desk.started) == day + 1
        desk.run(job=desk.started[-1])
    assert desk.told == []


@pytest.mark.parametrize(("months", "days"), [(1, 28), (2, 59), (3, 89), (4, 120), (5, 150), (6, 181)])
def test_a_schedule_ends_after_its_months(desk, months, days):
    desk.add("--months", months)
    assert [desk.tick(FIRST + day * DAY) for day in (-1, days - 2, days - 1, days, 400)] == [0, 1, 1, 0, 0]
    assert "ended" in desk.command("list")


def test_a_run_waits_for_its_predecessor(desk):
    desk.add()
    desk.tick(FIRST)
    run = desk.run("running", job=desk.started[0], alive=True)
    assert desk.tick(FIRST + DAY) == 0
    run.update(state="finished")
    assert (desk.tick(FIRST + DAY + 60), desk.told) == (1, [])


def test_a_run_that_is_only_just_starting_counts_as_a_predecessor(desk):
    desk.add(every="* * * * *")
    assert [desk.tick(FIRST + seconds) for seconds in (0, 60, 120)] == [1, 0, 0]
    desk.run(job=desk.started[0])
    assert desk.tick(FIRST + 180) == 1
    assert [events for events, _ in desk.told] == [["missed"]]


def test_after_downtime_one_run_catches_up_and_the_webhook_is_told(desk):
    desk.add()
    assert desk.tick(FIRST + 5 * DAY + HOUR) == 1
    desk.run(job=desk.started[0])
    assert [desk.tick(FIRST + 6 * DAY + seconds) for seconds in (-HOUR, -1, 0)] == [0, 0, 1]
    assert desk.told == [(["missed"], "it was due at 2090-01-31 03:00 UTC, and has started only now")]


@pytest.mark.parametrize(
    ("state", "reasons"),
    [(None, ["never began"]), ("running", ["was interrupted"]), ("finished", []), ("failed", [])],
)
def test_a_run_that_could_not_tell_of_its_own_failure_is_told_of_once(desk, state, reasons):
    desk.add()
    desk.tick(FIRST)
    if state:
        desk.run(state, job=desk.started[0])
    assert [desk.tick(FIRST + seconds) for seconds in (STARTING, STARTING + 1, DAY)] == [0, 0, 1]
    assert [(events, reason.split(" ", 2)[2]) for events, reason in desk.told] == [(["failed"], x) for x in reasons]


def test_a_webhook_that_cannot_be_told_stops_no_run(desk):
    desk.add("--webhook", "env:UNSET_HOOK")
    desk.add("--webhook", "env:UNSET_HOOK", "--mode", "delta")
    assert desk.tick(FIRST + 2 * HOUR) == 2


def test_only_the_last_runs_are_kept_with_the_baseline_and_those_under_way(either_desk):
    desk = either_desk
    desk.add()
    runs = [
        desk.run(),
        going := desk.run("running", alive=True),
        baseline := desk.run(),
        desk.run("failed"),
        by_hand := desk.run(include="/blog/*"),
        desk.run(mode="validate"),
        desk.run(mode="validate"),
        desk.run(mode="validate"),
    ]
    desk.tick(0)
    assert len(desk.rows(schema.runs)) == len(runs)
    desk.command("edit", 1, "--keep", 2)
    desk.tick(0)
    assert [row.id for row in desk.rows(schema.runs)] == [run.id for run in (going, baseline, by_hand, *runs[-2:])]


def test_a_baseline_that_the_project_names_is_kept(desk):
    desk.add("--keep", 1, "--baseline", "launch-day")
    named, _, last = desk.run(job="launch-day"), desk.run(), desk.run()
    desk.tick(0)
    assert [row.id for row in desk.rows(schema.runs)] == [named.id, last.id]


def test_a_project_without_a_schedule_loses_no_runs(desk):
    desk.add("--keep", 1)
    desk.run(), desk.run()
    desk.command("remove", 1)
    assert (desk.tick(FIRST), len(desk.rows(schema.runs))) == (0, 2)
