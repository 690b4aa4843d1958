from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from seoaudit.errors import UsageError
from seoaudit.jobs.calendar import next_due

BERLIN = ZoneInfo("Europe/Berlin")


@pytest.mark.parametrize(
    ("every", "first", "following"),
    [
        ("monthly", "2028-01-31 03:00", ["01-31 03:00 CET", "02-29 03:00 CET", "03-31 03:00 CEST", "04-30 03:00 CEST"]),
        ("monthly", "2029-12-30 03:00", ["12-30 03:00 CET", "01-30 03:00 CET", "02-28 03:00 CET", "03-30 03:00 CET"]),
        ("weekly", "2030-03-25 09:00", ["03-25 09:00 CET", "04-01 09:00 CEST"]),
        ("biweekly", "2030-10-21 09:00", ["10-21 09:00 CEST", "11-04 09:00 CET"]),
        ("daily", "2030-03-30 02:30", ["03-30 02:30 CET", "03-31 03:30 CEST", "04-01 02:30 CEST"]),
        ("daily", "2030-10-26 02:30", ["10-26 02:30 CEST", "10-27 02:30 CEST", "10-28 02:30 CET"]),
        ("30 2 * * *", "2030-03-30 00:00", ["03-30 02:30 CET", "03-31 03:00 CEST", "04-01 02:30 CEST"]),
        ("30 2 * * *", "2030-10-26 02:30", ["10-26 02:30 CEST", "10-27 02:30 CEST", "10-28 02:30 CET"]),
        ("0 * * * *", "2030-10-27 01:30", ["10-27 02:00 CEST", "10-27 02:00 CET", "10-27 03:00 CET"]),
        ("0 6 l * *", "2030-02-01 00:00", ["02-28 06:00 CET", "03-31 06:00 CEST"]),
    ],
)
def test_a_schedule_keeps_its_wall_time_across_month_ends_and_daylight_saving(every, first, following):
    moment = 0
    for expected in following:
        moment = next_due(every, datetime.fromisoformat(first), BERLIN.key, moment)
        assert f"{datetime.fromtimestamp(moment, BERLIN):%m-%d %H:%M %Z}" == expected


@pytest.mark.parametrize("every", ["daily", "30 2 * * *"])
def test_a_time_that_the_clock_shows_twice_is_due_once(every):
    between = datetime(2030, 10, 27, 2, 10, fold=1, tzinfo=BERLIN).timestamp()
    due = next_due(every, datetime(2020, 1, 1, 2, 30), BERLIN.key, between)
    assert due == datetime(2030, 10, 28, 2, 30, tzinfo=BERLIN).timestamp()


@pytest.mark.parametrize("every", ["hourly", "", "61 * * * *", "0 0 30 2 *"])
def test_what_is_never_due_is_refused(every):
    with pytest.raises(UsageError, match="cron line"):
        next_due(every, datetime(2030, 1, 1), "UTC", 0)
