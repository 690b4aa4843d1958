import pytest

from tests.support.server import Reply, html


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
