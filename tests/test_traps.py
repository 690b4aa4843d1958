from itertools import permutations

import pytest

from seoaudit import traps
from seoaudit.model import Reason, Visit

SITE = "http://a.test"


@pytest.mark.parametrize(
    ("path", "acts"),
    [
        *((path, True) for path in ("/logout", "/u/sign_out", "/?add-to-cart=3", "/x?action=delete", "/p/3/delete")),
        *((path, False) for path in ("/sql-delete.html", "/docs/logout.html", "/cart", "/x?action=view", "/address")),
    ],
)
def test_a_url_acts_only_if_a_whole_part_is_the_verb(path, acts):
    assert traps.is_action(SITE + path) is acts


@pytest.mark.parametrize(
    ("path", "endless"),
    [
        *((path, True) for path in ("/e/m/m/m/m/", "/a/b/a/b/a/b/a/b", "/?a=1&amp;amp;amp;b", "/?p=2&p=2&p=2&p=2")),
        *((path, False) for path in ("/docs/docs/", "/tiles/1/1/1/1/", "/?t=1&t=2&t=3&t=4", "/?next=%252F")),
    ],
)
def test_a_url_that_feeds_on_itself_is_recognised(path, endless):
    assert bool(traps.endless(SITE + path)) is endless


def test_the_reason_for_a_skip_does_not_depend_on_the_order_of_the_crawl():
    kept = set()
    for reasons in permutations([Reason.TRAP, Reason.NOFOLLOW, Reason.ACTION]):
        known, *later = (Visit(SITE, page=True, reason=reason) for reason in reasons)
        for sighting in later:
            if sighting.adds_to(known):
                known.absorb(sighting)
        kept.add(known.reason)
    assert len(kept) == 1
