import threading
import time
from contextlib import ExitStack

import pytest

from tests.support.command import Workspace
from tests.support.server import Reply, Server, free_port, html, in_turn, stream

HEAD_FAULTS = {"404": Reply(status=404), "405": Reply(status=405), "500": Reply(status=500), "cut": Reply(raw=b"")}
PLACEHOLDER = "/cdn-cgi/l/email-protection"


def refusal(status, wait):
    return Reply(status=status, headers={"Retry-After": str(wait)})


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    sent = []
    routes = {f"/head-{k}": lambda seen, r=r: r if seen.method == "HEAD" else "fine" for k, r in HEAD_FAULTS.items()}
    routes |= {"/fine": "fine", "/403": Reply(status=403), "/999": Reply(status=999), "/404": Reply(status=404)}
    routes["/large"] = stream(b" " * 1_000_000, 200, sent=sent)
    with ExitStack() as stack:
        servers = {
            name: stack.enter_context(Server(its))
            for name, its in {
                "other": routes,
                "silent": {"*": Reply(delay=30)},
                "closed": {"/0": refusal(429, 3600), "/robots.txt": Reply(status=404), "*": refusal(429, 3600)},
                "weary": {"/robots.txt": Reply(status=404), "*": refusal(429, 0.01)},
                "slow": {"/robots.txt": "User-agent: *\nCrawl-delay: 301"},
            }.items()
        }
        links = [servers["other"].origin + path for path in routes] + [servers["silent"].url, servers["slow"].url]
        links += [f"{servers[name].url}{n}" for name in ("closed", "weary") for n in range(12)]
        links += [refused := f"http://127.0.0.1:{free_port()}/", PLACEHOLDER + "#00"]
        site = stack.enter_context(Server({"/": html(*links, "/again"), "/again": html(*links)}))
        work = Workspace(tmp_path_factory.mktemp("outside"))
        crawl = work.crawl(site, timeout=2, export="links", settings={"RETRY_TIMES": 1})
        rows = {row["target"]: row["status"] or row["reason"] for row in crawl.table("links")}
        yield rows, servers | {"site": site}, sent, refused


@pytest.mark.parametrize("fault", HEAD_FAULTS)
def test_a_failed_head_is_asked_again_by_get(checked, fault):
    rows, servers, *_ = checked
    assert rows[f"{servers['other'].url}head-{fault}"] == "200"
    assert servers["other"].paths("GET").count(f"/head-{fault}") == 1


def test_a_working_link_costs_one_head(checked):
    assert [seen.method for seen in checked[1]["other"].seen if seen.path == "/fine"] == ["HEAD"]


def test_broken_refused_timed_out_and_unchecked_stay_distinct(checked):
    rows, servers, _, refused = checked
    assert [rows[servers["other"].url + status] for status in ("403", "404", "999")] == ["403", "404", "999"]
    assert [rows[servers["silent"].url], rows[refused], rows[PLACEHOLDER]] == ["timeout", "connection", "unchecked"]
    assert PLACEHOLDER not in servers["site"].paths()


def test_a_large_body_is_not_downloaded_to_check_a_link(checked):
    rows, servers, sent, _ = checked
    assert rows[servers["other"].url + "large"] == "200"
    assert sum(sent) < 50_000_000


@pytest.mark.parametrize(("name", "path"), [("closed", "11"), ("weary", "11"), ("slow", "")])
def test_an_outside_host_that_wants_no_more_is_left_alone(checked, name, path):
    rows, servers, *_ = checked
    assert rows[servers[name].url + path] == "host_unavailable"
    assert f"/{path}" not in servers[name].paths()


def test_a_slow_outside_host_does_not_hold_up_the_site(work, serve):
    done = threading.Event()
    slow = serve({"/robots.txt": "", "*": lambda seen: Reply(status=200 if done.wait(15) else 410)})
    chain = {f"/{n}": html(f"/{n + 1}") for n in range(10)} | {"/10": lambda seen: done.set() or html()}
    site = serve({"/": html(*(f"{slow.url}{n}" for n in range(100)), "/0"), **chain})
    assert {row["status"] for row in work.crawl(site, export="links").table("links")} == {"200"}


def test_retry_after_holds_back_the_whole_host(work, serve):
    site = serve({"/": html("/a", "/b"), "/a": in_turn(refusal(429, 2), html()), "/b": html()})
    assert {row["status"] for row in work.crawl(site, concurrency=1).pages.values()} == {"200"}
    refused = site.paths().index("/a")
    assert site.seen[refused + 1].time - site.seen[refused].time >= 2


def test_quick_refusals_slow_the_crawl_until_every_page_is_had(work, serve):
    served = []

    def limited(seen):
        if sum(moment > time.monotonic() - 1 for moment in served) >= 2:
            return Reply(status=503)
        served.append(time.monotonic())
        return html(*(f"/{n}" for n in range(8)))

    pages = work.crawl(serve({"*": limited, "/robots.txt": ""})).pages
    assert [row["status"] for row in pages.values()] == ["200"] * 9


def test_a_long_retry_after_pauses_the_run(work, serve):
    site = serve({"/": html("/a"), "/a": in_turn(refusal(503, 301), html())})
    summary = work.crawl(site, out="out").summary
    assert (summary["state"], "301 s" in summary["reason"]) == ("paused", True)
    assert work.seoaudit("resume", 1, origin=site.origin).pages["/a"]["status"] == "200"


def test_a_list_of_failing_urls_ends_with_a_row_each(work):
    port = free_port()
    listed = work.write("urls.txt", "\n".join(f"http://127.0.0.1:{port}/{n}" for n in range(5)))
    rows = work.crawl(urls=listed).pages.values()
    assert [(row["outcome"], row["reason"]) for row in rows] == [("failed", "connection")] * 5
