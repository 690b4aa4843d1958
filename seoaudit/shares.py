"""How workers divide a host's places, so that its concurrency and delay hold for all of them together."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple


class Pace(IntEnum):
    UNKNOWN = 0  # robots.txt has not been read
    FREE = 1
    SPACED = 2  # requests keep a distance, which only one clock can measure


class Claim(NamedTuple):
    """A worker has requests for a host. Until it reports again, it has at most `using` of them in flight."""

    pace: int = Pace.UNKNOWN
    using: int = 0


def places(worker: int, claims: Mapping[int, Claim], concurrency: int) -> int | None:
    """What that worker may use from now on, or None if no place will be its own.

    Places change hands only once their holder has reported them free.
    """
    free = concurrency - sum(claim.using for other, claim in claims.items() if other != worker)
    if max(claim.pace for claim in claims.values()) == Pace.FREE:
        fair = len(range(sorted(claims).index(worker), concurrency, len(claims)))
        return max(0, min(fair, free)) if fair else None
    owner = max(claims, key=lambda other: (*claims[other], -other))
    return None if worker != owner else concurrency if free == concurrency else 0
