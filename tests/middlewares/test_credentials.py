from base64 import b64encode

import pytest

from tests.support.server import Reply, html, redirect

SECRET = "s3cretvalue"
BASIC = b64encode(f"me:{SECRET}".encode()).decode()


def test_credentials_go_to_their_origin_and_nowhere_else(work, serve):
    other = serve({"*": "other"})
    site = serve({"/away": redirect(other.url + "hop"), "*": html()})
    home = html("/away", other.url, f"http://www.a.test:{site.port}/twin")
    site.routes["/"] = Reply(home, headers={"Set-Cookie": f"session={SECRET}2"})
    crawl = work.crawl(
        start=f"http://a.test:{site.port}/",
        resolve='["a.test:127.0.0.1", "www.a.test:127.0.0.1"]',
        auth=f"me:{SECRET}",
        headers=f"X-Key: {SECRET}",
        cookies=f"session={SECRET}",
        settings={"JOBDIR": "job", "LOG_LEVEL": "DEBUG"},
    )
    assert {"/twin", "/hop"} <= {*site.paths(), *other.paths()}
    for seen in site.seen + other.seen:
        sent = [seen.headers[name] for name in ("Authorization", "X-Key", "Cookie")]
        assert [bool(value) for value in sent] == [seen.headers["Host"] == f"a.test:{site.port}"] * 3
    assert site.seen[site.paths().index("/away")].headers["Cookie"] == f"session={SECRET}2"
    written = [crawl.output.encode(), *(file.read_bytes() for file in work.folder.rglob("*") if file.is_file())]
    assert not any(secret.encode() in content for content in written for secret in (SECRET, BASIC))


@pytest.mark.parametrize(
    ("given", "asking"),
    [
        ("env:LOGIN", redirect("/login", 302)),
        ("file:login.txt", Reply(status=401)),
        ("env:LOGIN", Reply(html(title="Log in", body="<form><input type=password></form>"))),
    ],
)
def test_a_lost_login_pauses_the_run_until_it_is_renewed(work, serve, given, asking):
    valid = ["id=old"]

    def guarded(seen):
        if seen.path == "/3":
            valid[0] = "id=new"
        following = int(seen.path[1:]) + 1 if seen.path[1:].isdigit() else 1
        return html(f"/{min(following, 5)}", title="Inside") if seen.headers["Cookie"] == valid[0] else asking

    def log_in(cookie):
        work.env["LOGIN"] = cookie
        work.write("login.txt", cookie)

    site = serve({"*": guarded, "/robots.txt": ""})
    log_in("id=old")
    summary = work.crawl(site, cookies=given, out="out").summary
    assert (summary["state"], "login was lost" in summary["reason"]) == ("paused", True)
    log_in("id=new")
    pages = work.seoaudit("resume", 1).pages
    assert [row["title"] for row in pages.values()] == ["Inside"] * 6
