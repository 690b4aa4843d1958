"""When a schedule is due. Times are wall times in the schedule's zone, so they keep through daylight saving."""

from calendar import monthrange
from datetime import UTC, datetime, timedelta
from itertools import count
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from seoaudit.errors import UsageError

DAYS = {"daily": 1, "weekly": 7, "biweekly": 14}
PERIODS = (*DAYS, "monthly")


def add_months(moment: datetime, months: int) -> datetime:
    """The 31st becomes the last day of a shorter month."""
    year, month = divmod(moment.year * 12 + moment.month - 1 + months, 12)
    return moment.replace(year=year, month=month + 1, day=min(moment.day, monthrange(year, month + 1)[1]))


def next_due(every: str, first: datetime, zone: str, after: float) -> float:
    """The first time later than `after`. `every` is a period, counted from the wall time `first`, or a cron line.

    A time that daylight saving skips falls after the jump, and one that it repeats counts once.
    """
    first = first.replace(tzinfo=ZoneInfo(zone))
    if every not in PERIODS:
        start = datetime.fromtimestamp(max(after, first.timestamp() - 1), first.tzinfo)
        try:
            return next(time for moment in CronSim(every, start) if (time := moment.timestamp()) > after)
        except (CronSimError, StopIteration):
            raise UsageError(f"'{every}' is neither {', '.join(PERIODS)} nor a cron line that is ever due") from None
    passed = max((datetime.fromtimestamp(after, UTC) - first).days // DAYS.get(every, 31) - 1, 0)
    moments = (first + timedelta(n * DAYS[every]) if every in DAYS else add_months(first, n) for n in count(passed))
    return next(time for moment in moments if (time := moment.timestamp()) > after)
