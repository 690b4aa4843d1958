import json
import signal
from itertools import pairwise

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seoaudit.shares import Claim, Pace, places
from tests.support.server import Reply, html, redirect, text, wait_for
from tests.support.sharing import Gauge, results, shop


def workers_in(work):
    return json.loads(work.seoaudit("sql", "SELECT pid FROM workers ORDER BY number", "--format=json").stdout or "[]")


def test_workers_share_the_pages_and_the_concurrency(either, serve):
    site = serve(shop(150))
    single = either.crawl(site, baseline="none")
    site.seen.clear()
    gauge = Gauge(site, delay=0.1)
    shared = either.crawl(site, "-o", "%(worker)s.jsonl", workers=2, concurrency=3, baseline="none", auth="me:secret")
    assert results(shared) == results(single)
    assert gauge.most == 3
    feeds = [[json.loads(line)["url"] for line in feed.open()] for feed in either.folder.glob("*.jsonl")]
    assert len(feeds) == 2
    assert all(feeds)
    assert sorted(url.removeprefix(site.origin) for feed in feeds for url in feed) == sorted(shared.pages)
    assert all("Authorization" in seen.headers for seen in site.seen if seen.path[1:].isdigit())
    assert shared.stdout.count("Run 2 finished") == 1


def test_the_page_limit_and_the_crawl_delay_hold_for_all_together(work, serve):
    site = serve({"/robots.txt": text("User-agent: *\nCrawl-delay: 0.2"), "*": html(*(f"/{n}" for n in range(99)))})
    limited = work.crawl(site, workers=3, max_pages=25, concurrency=2)
    assert limited.summary["pages"] == len({path for path in site.paths() if path[1:].isdigit() or path == "/"}) == 25
    times = [seen.time for seen in site.seen]
    # Any one request may be seen late.
    assert min(later - earlier for earlier, later in zip(times, times[4:], strict=False)) > 0.7
    assert sum(later - earlier < 0.1 for earlier, later in pairwise(times)) <= 1


def test_a_worker_without_a_place_keeps_no_url_from_its_turn(work, serve):
    routes = {"/": html(*(f"/{n}" for n in range(20))), "*": lambda seen: html(*(f"{seen.path}-{n}" for n in range(3)))}
    limited = work.crawl(serve(routes), workers=2, delay=0.06, max_pages=90)
    assert {row["outcome"] for row in limited.pages.values() if row["depth"] in "012"} == {"fetched"}


def test_a_login_that_is_lost_under_one_worker_pauses_the_run(work, serve):
    def private(seen):
        return Reply(html("/"), 200 if len([x for x in site.paths() if "/in/" in x]) < 19 else 403, delay=0.2)

    site = serve({"/": html(*(f"/in/{n}" for n in range(20))), **{f"/in/{n}": private for n in range(20)}})
    lost = work.crawl(site, workers=2, concurrency=1, cookies="login=1").summary
    assert (lost["state"], lost["reason"][:18]) == ("paused", "the login was lost")


def test_a_failed_run_is_ended_once(work, serve):
    hook, site = (
        serve({"/": ""}),
        serve({"/": redirect("/a"), "/a": Reply(status=302, headers={"Location": "/"}, delay=4)}),
    )
    failed = work.crawl(site, workers=2, webhook=hook.url, code=1)
    assert (failed.stdout.count("Run 1 failed"), len(hook.seen)) == (1, 1)


def test_another_worker_finishes_when_the_first_is_killed(work, serve):
    site = serve(shop(100))
    single = work.crawl(site, baseline="none")
    gauge = Gauge(site, delay=0, held="/")
    process = work.begin(start=site.url, workers=2, baseline="none", out="out")
    wait_for(lambda: gauge.holder and len(workers_in(work)) == 2)
    gauge.kill_holder([process.pid])
    shared = work.wait(process, "out", site.origin)
    assert (shared.summary["state"], results(shared)) == ("finished", results(single))


@pytest.mark.parametrize(("how", "state", "code"), [("pause", "paused", 0), ("abort", "aborted", 1), ("", "paused", 0)])
def test_a_stop_reaches_every_worker(work, serve, how, state, code):
    site = serve(shop(100))
    gauge = Gauge(site, delay=0.4)
    process = work.begin(start=site.url, workers=2, concurrency=2, out="out")
    wait_for(lambda: gauge.most and len(workers_in(work)) == 2)
    (helper,) = psutil.Process(process.pid).children()
    if how:
        assert work.seoaudit(how, 1).stdout == f"Run 1 is {state}\n"
    else:
        helper.send_signal(signal.SIGINT)
    stopped = work.wait(process)
    assert (stopped.code, stopped.summary["state"], helper.is_running()) == (code, state, False)

    site.routes = shop(100)
    resumed = work.seoaudit("resume", 1, "--workers=1")
    assert (resumed.code, resumed.summary["pages"] == 104) == ((2, False) if how == "abort" else (0, True))
    assert f"so it cannot be {state}" in work.seoaudit(how or "pause", 1).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--workers=2", "-o", "pages.jsonl"], "put %(worker)s into"),
        (["--scrapyd=http://127.0.0.1:9", "--auth=me:secret"], "give auth as env:NAME"),
        (["--scrapyd=http://me:secret@127.0.0.1:9"], "env:NAME for one with a password"),
    ],
)
def test_what_workers_would_lose_or_leak_is_refused(work, serve, arguments, message):
    site = serve()
    refused = work.seoaudit("crawl", site.url, *arguments)
    assert (refused.code, message in refused.stderr, "secret" in refused.output, site.seen) == (2, True, False, [])


@given(
    st.integers(1, 8),
    st.lists(st.tuples(st.integers(1, 4), st.sampled_from([*Pace, None]), st.booleans()), max_size=40),
)
def test_workers_never_hold_more_places_than_the_host_has(concurrency, reports):
    claims, granted = {}, {}
    for worker, pace, still_in_flight in reports:
        before = claims.pop(worker, Claim()).using
        if pace is not None:
            claims[worker] = Claim(pace, before if still_in_flight else min(before, granted.get(worker, 0)))
            granted[worker] = places(worker, claims, concurrency) or 0
            claims[worker] = Claim(pace, max(claims[worker].using, granted[worker]))
        assert sum(claim.using for claim in claims.values()) <= concurrency
