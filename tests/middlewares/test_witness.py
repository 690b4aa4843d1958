import pytest

from tests.support.server import Reply, html, redirect


@pytest.mark.parametrize("down", [Reply(raw=b""), Reply(status=502)])
def test_an_outage_pauses_the_run_and_costs_no_page(work, serve, down):
    def fall(seen):
        site.routes = {"*": down}
        return down

    routes = {"/": html("/a"), "/a": html("/b", "/c"), "/b": html(), "/c": html()}
    site = serve(routes | {"/b": fall})
    assert work.crawl(site, out="out", settings={"RETRY_TIMES": 0}).summary["state"] == "paused"
    site.routes = routes
    assert [row["status"] for row in work.seoaudit("resume", 1).pages.values()] == ["200"] * 4


def test_one_failing_or_forbidden_page_is_no_outage_and_no_lost_login(work, serve):
    site = serve({"/": html("/502", "/403"), "/502": Reply(status=502), "/403": Reply(status=403)})
    crawl = work.crawl(site, auth="me:word")
    assert crawl.summary["state"] == "finished"
    assert [crawl.pages[url]["status"] for url in ("/502", "/403")] == ["502", "403"]


@pytest.mark.parametrize(("first", "menu"), [("/members/1", ()), ("/news", ("/logout",))])
def test_a_lost_login_is_noticed_among_public_pages(work, serve, first, menu):
    lost = []

    def lose(seen):
        lost.append(True)
        return redirect("/login", 302)

    routes = {"/a": html("/b"), "/b": html("/members/2"), "/members/2": lose, "/news": html("/a")}
    routes["/"] = lambda seen: html(first, *() if lost else menu)
    routes["/members/1"] = lambda seen: redirect("/login", 302) if lost else html("/a")
    summary = work.crawl(serve(routes), cookies="id=1").summary
    assert (summary["state"], "login was lost" in summary["reason"]) == ("paused", True)


def test_a_resume_with_a_stale_login_is_noticed_though_the_home_page_is_public(work, serve):
    def members(seen):
        return html("/members/2") if seen.headers["Cookie"] == "id=good" else redirect("/login", 302)

    work.crawl(serve({"/": html("/members/1"), "*": members}), cookies="id=good", max_pages=2, out="out")
    summary = work.seoaudit("resume", 1, "--max-pages", 0, "--cookies", "id=stale").summary
    assert (summary["state"], "/members/1 now asks" in summary["reason"]) == ("paused", True)
