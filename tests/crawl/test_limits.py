from tests.support.server import html, redirect, urlset, wait_for


def test_the_page_limit_is_exact_with_many_requests_in_flight(work, serve):
    site = serve({"/": html(*(f"/p{n}" for n in range(100)))} | {f"/p{n}": html("/") for n in range(100)})
    crawl = work.crawl(site, max_pages=10, concurrency=16)
    assert len([path for path in site.paths() if path == "/" or path[1:].lstrip("p").isdigit()]) == 10
    assert crawl.summary["outcomes"] == {"fetched": 10, "skipped": 91}
    assert crawl.summary["reasons"] == {"max_pages": 91}
    assert "max_pages cut the crawl short, with 91 page URLs left" in crawl.stdout


def test_every_url_of_a_site_that_only_widens_has_a_row(work, serve):
    def wide(seen):
        return html(*(f"/{seen.path.strip('/')}x{n}" for n in range(500)))

    crawl = work.crawl(serve({"*": wide, "/robots.txt": ""}), max_pages=40)
    assert crawl.summary["outcomes"] == {"fetched": 40, "skipped": 40 * 500 + 1 - 40}


def test_a_limit_that_just_fits_cuts_nothing(work, serve):
    crawl = work.crawl(serve({"/": html("/a"), "/a": html("/")}), max_pages=2, max_depth=1)
    assert crawl.summary["complete"]


def test_a_shorter_path_found_late_lets_in_what_was_too_deep(work, serve):
    def shortcut(_):
        wait_for(lambda: "/c" in site.paths())
        return html("/b")

    routes = {"/": html("/a", "/hop"), "/hop": shortcut, "/a": html("/a2"), "/a2": html("/b"), "/b": html("/c")}
    site = serve(routes | {"/c": html("/d"), "/d": html("/e"), "/e": html()})
    pages = work.crawl(site, max_depth=4).pages
    assert [(pages[url]["depth"], pages[url]["reason"]) for url in ("/c", "/d", "/e")] == [
        ("3", ""),
        ("4", ""),
        ("5", "max_depth"),
    ]


def test_depth_is_clicks_from_the_start(work, serve):
    routes = {"/": html("/old", "/listed-linked"), "/old": redirect("/new"), "/mapped": html("/behind")}
    routes |= {path: html() for path in ("/new", "/listed", "/listed-linked", "/behind")}
    site = serve(routes | {"/sitemap.xml": urlset("/mapped", "/new")})
    work.write("list.txt", f"{site.origin}/listed\n{site.origin}/listed-linked\n")
    pages = work.crawl(site, urls="list.txt").pages
    assert {row["outcome"] for row in pages.values()} == {"fetched"}
    assert {url: row["depth"] for url, row in pages.items()} == {
        "/": "0",
        "/old": "1",
        "/new": "1",
        "/listed-linked": "1",
        **dict.fromkeys(("/listed", "/mapped", "/behind"), ""),
    }
    alone = work.crawl(site, start=None, urls="list.txt").pages
    assert {url: row["depth"] for url, row in alone.items()} == {"/listed": "0", "/listed-linked": "0"}
