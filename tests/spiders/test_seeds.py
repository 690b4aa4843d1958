import json

import pytest
import trustme

from tests.support.server import Reply, free_port, html, redirect, text, urlset


@pytest.fixture
def authority(work):
    authority = trustme.CA()
    work.env["SSL_CERT_FILE"] = str(work.write("authority.pem", authority.cert_pem.bytes()))
    return authority


def failure(work, site=None, **options):
    summary = work.crawl(site, code=1, settings={"RETRY_TIMES": 0}, **options).summary
    assert (summary["state"], summary["score"]) == ("failed", None)
    return summary["reason"]


@pytest.mark.parametrize(
    ("routes", "cause"),
    [
        ({"/robots.txt": text("User-agent: *\nDisallow: /")}, "Disallow: /"),
        ({"/robots.txt": Reply(status=503)}, "robots.txt answers 503"),
        ({"/": Reply(status=401)}, "give auth"),
        ({"/": Reply(status=500)}, "answers 500"),
        ({"/": Reply(b"junk", headers={"Content-Encoding": "gzip"})}, "not valid gzip"),
        ({"/": redirect("http://127.0.0.2:1/")}, "another site, http://127.0.0.2:1/"),
        ({"/": redirect("/")}, "without end"),
        ({"/": redirect("/a"), "/a": redirect("/")}, "without end"),
        ({"*": lambda seen: redirect(seen.path + "x")}, "without end"),
    ],
)
def test_a_start_that_will_not_do_fails_with_the_cause(work, serve, routes, cause):
    assert cause in failure(work, serve({"/robots.txt": ""} | routes))


def test_an_unreachable_start_fails(work):
    assert "connection refused" in failure(work, start=f"http://127.0.0.1:{free_port()}/")


def test_a_start_may_bounce_to_set_a_cookie(work, serve):
    gate = redirect("/", 302, **{"Set-Cookie": "seen=1"})
    site = serve({"/": lambda seen: html("/a") if seen.headers["Cookie"] else redirect("/gate", 302), "/gate": gate})
    assert work.crawl(site).pages["/a"]["status"] == "404"


def test_a_start_is_followed_to_its_https_and_www_form(work, serve, authority):
    secure = serve({"/": html("/a"), "/a": html()}, certificate=authority.issue_cert("www.a.test"))
    home = f"https://www.a.test:{secure.port}/"
    serve({"/": redirect(home)}, address="127.0.0.2", port=secure.port)
    pins = json.dumps(["a.test:127.0.0.2", "www.a.test:127.0.0.1"])
    assert work.crawl(start=f"http://a.test:{secure.port}/", resolve=pins).pages[home + "a"]["status"] == "200"


def test_a_certificate_for_another_name_fails_the_start(work, serve, authority):
    site = serve({"/": html()}, certificate=authority.issue_cert("other.test"))
    assert "for another name" in failure(work, site)
    assert site.seen == []


def test_an_untrusted_certificate_is_passed_only_when_insecure(work, serve):
    site = serve({"/": html("/a"), "/a": html()}, certificate=trustme.CA().issue_cert("127.0.0.1"))
    assert "insecure=on" in failure(work, site)
    assert work.crawl(site, insecure="on").pages["/a"]["status"] == "200"


def test_a_staging_site_is_audited_as_if_it_were_live(work, serve):
    live = serve(address="127.0.0.2")
    page = html("/a", "/x", head=f'<link rel=canonical href="{live.url}a">')
    hidden = Reply(page, headers={"X-Robots-Tag": "noindex, nofollow"})
    routes = dict.fromkeys(("/", "/a", "/listed"), hidden)
    site = serve(routes | {"/robots.txt": text("User-agent: *\nDisallow: /"), "/map.xml": urlset(live.url + "listed")})
    rules = work.write("robots.txt", f"User-agent: *\nDisallow: /x\nSitemap: {live.url}map.xml")
    pages = work.crawl(site, staging_for=live.url, robots_file=rules).pages
    assert (pages["/a"]["canonical"], pages["/a"]["indexable"]) == ("/a", "true")
    assert (pages["/listed"]["status"], pages["/x"]["reason"]) == ("200", "robots")
    assert live.seen == []
