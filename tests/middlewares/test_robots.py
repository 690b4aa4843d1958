from itertools import pairwise

from tests.support.server import Reply, html, redirect, text


def test_rules_are_fetched_as_the_chosen_agent_and_obeyed_with_their_delay(work, serve):
    rules = text("User-agent: auditbot\nDisallow: /x\nCrawl-delay: 1")
    site = serve({"/robots.txt": redirect("/rules"), "/rules": rules, "/": html("/x", "/y"), "/y": html()})
    pages = work.crawl(site, user_agent="auditbot/1").pages
    assert (pages["/x"]["outcome"], pages["/x"]["reason"], pages["/y"]["status"]) == ("blocked", "robots", "200")
    assert "/x" not in site.paths()
    assert {seen.headers["User-Agent"] for seen in site.seen} == {"auditbot/1"}
    assert min(later.time - earlier.time for earlier, later in pairwise(site.seen[1:])) > 0.7


def test_a_long_crawl_delay_pauses_the_run(work, serve):
    site = serve({"/robots.txt": text("User-agent: *\nCrawl-delay: 301")})
    summary = work.crawl(site).summary
    assert (summary["state"], "Crawl-delay" in summary["reason"]) == ("paused", True)
    assert site.paths() == ["/robots.txt"]


def test_only_the_first_part_of_a_huge_file_counts(work, serve):
    rules = "User-agent: *\nDisallow: /x\n" + "# filler\n" * 200_000 + "Disallow: /y\n"
    pages = work.crawl(serve({"/robots.txt": text(rules), "/": html("/x", "/y"), "/y": html()})).pages
    assert (pages["/x"]["outcome"], pages["/y"]["outcome"]) == ("blocked", "fetched")


def test_a_resume_waits_for_a_failing_robots_txt_instead_of_losing_the_queue(work, serve):
    site = serve({"/": html("/a"), "/a": Reply(status=429, headers={"Retry-After": "999"})})
    work.crawl(site, out="out")
    site.routes |= {"/a": html(), "/robots.txt": Reply(status=500)}
    summary = work.seoaudit("resume", 1).summary
    assert (summary["state"], "robots.txt answers 500" in summary["reason"]) == ("paused", True)
