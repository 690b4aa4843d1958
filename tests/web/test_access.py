"""Who may do what, on every route."""

import base64
import json
import re

import pytest

from seoaudit.web import pages
from tests.support.command import Workspace
from tests.support.dashboard import PASSWORD, serving
from tests.support.server import Server, html, wait_for
from tests.support.sharing import Gauge, shop

PUBLIC = {"/api/sign-in", "/api/set-up", "/sign-in", "/set-up", "/help", "/static/{edition}/{name}"}
SAMPLES = {"name": "pages", "kind": "csv"}


@pytest.fixture(scope="module")
def site():
    with Server({"/": html("/gone")}) as server:
        yield server


@pytest.fixture(scope="module")
def dashboard(tmp_path_factory, site):
    """Run 1 and schedule 1 are those of the auditor named owner."""
    with serving(Workspace(tmp_path_factory.mktemp("access")), "--allow-private", "--trusted-proxy=127.0.0.1") as board:
        board.owner, board.other = board.auditor("owner"), board.auditor("other")
        board.owner.call("POST", f"/runs/{board.owner.crawl(site)}/schedule", at="2090-01-01T03:00")
        board.admin = board.client().sign_in("admin")
        yield board


@pytest.fixture(scope="module")
def routes(dashboard):
    described = dashboard.client().get("/api/openapi.json").json()["paths"]
    found = [(method.upper(), path) for path, methods in described.items() for method in methods]
    found += [("GET", route.path) for route in pages.router.routes]
    assert len(found) > 55
    return [(method, path) for method, path in found if path not in PUBLIC]


def answers(client, routes, **ids):
    def fill(path):
        return re.sub(r"\{(\w+)\}", lambda name: str((SAMPLES | ids).get(name[1], 1)), path)

    return {(method, path): client.request(method, fill(path), json={}).status_code for method, path in routes}


def test_a_stranger_is_refused_everywhere(dashboard, routes):
    for headers in ({}, {"Authorization": "Bearer guess"}, {"Cookie": "seoaudit=guess"}):
        found = answers(dashboard.client(headers=headers), routes)
        assert found == {(method, path): 401 if path.startswith("/api/") else 303 for method, path in routes}


def test_another_auditor_is_refused_all_that_is_not_theirs(dashboard, routes, site):
    named = [(method, path) for method, path in routes if re.search("_id}|/admin", path)]
    found = answers(dashboard.other, named)
    assert found == {(method, path): 403 if "/admin" in path else 404 for method, path in named}
    for path in ("/runs", "/progress?watch=1", "/schedules"):
        assert site.origin[7:] not in json.dumps(dashboard.other.call("GET", path))
    with dashboard.other.stream("GET", "/api/events?watch=1") as events:
        assert next(line for line in events.iter_lines() if line.startswith("data:")) == "data: []"

    own = dashboard.other.crawl(site)
    assert dashboard.other.call("GET", f"/runs/{own}/summary")["changes"] is None, "a baseline crossed owners"
    assert set(answers(dashboard.other, [x for x in named if "old_id" in x[1]], run_id=own).values()) == {404}
    refused = dashboard.other.call("POST", "/runs", 400, options={"start": site.url, "baseline": "1"})
    assert refused["error"] == "there is no run 1 in the database"
    assert dashboard.admin.call("GET", "/runs/1")["owner"] == "owner"


def test_a_change_needs_the_csrf_token_and_the_own_origin(dashboard, routes):
    changing = [(method, path) for method, path in routes if method != "GET"]
    careless = dashboard.client(cookies=dashboard.admin.cookies)
    abroad = dashboard.client(cookies=dashboard.admin.cookies, headers=dashboard.admin.headers)
    abroad.headers["Origin"] = "http://127.0.0.1:1"
    assert set(answers(careless, changing).values()) == {403}
    assert set(answers(abroad, [*changing, ("POST", "/api/sign-in")]).values()) == {403}
    assert dashboard.admin.get("/help", headers={"Host": "rebound.test"}).status_code == 421


def test_answers_have_strict_headers(dashboard):
    for response in (dashboard.admin.get(path) for path in ("/", "/api/runs", "/nowhere")):
        assert "script-src 'self';" in response.headers["Content-Security-Policy"]
        assert "unsafe" not in response.headers["Content-Security-Policy"]
        assert response.headers["X-Robots-Tag"].startswith("noindex")
    for scheme in ("http", "https"):
        login = {"name": "owner", "password": PASSWORD}
        answer = dashboard.client().post("/api/sign-in", json=login, headers={"X-Forwarded-Proto": scheme})
        attributes = set(answer.headers["Set-Cookie"].split("; ")[1:])
        assert attributes == {
            "HttpOnly",
            "Max-Age=28800",
            "Path=/",
            "SameSite=strict",
            *["Secure"] * (scheme == "https"),
        }


@pytest.mark.parametrize(
    "options",
    [
        *({name: "x"} for name in ("urls", "config", "out", "robots_file", "redirect_map", "report_logo", "accepted")),
        *({name: "x"} for name in ("build", "site_url", "webhook", "scrapyd", "resolve", "allow_private", "saved")),
        *({name: value} for name in ("auth", "cookies", "headers") for value in ("env:PATH", "file:scrapy.cfg")),
        {"browser_state": "scrapy.cfg"},
        {"start": "/usr"},
        {"baseline": "\ud800"},
        {"headers": '{"a":' + "[" * 50_000},
        {"start": "http://file:scrapy.cfg@127.0.0.1:9/"},
        {"exclude": ["re:(a+)+$"]},
        {"exclude": '["re:(a+)+$"]'},
        {"include": ["/" + "x" * 300]},
        {"max_pages": 0},
        {"max_pages": 50_001},
        {"concurrency": 500},
        {"owner": "admin"},
    ],
    ids=lambda options: ascii(options)[:50],
)
def test_nothing_of_the_server_can_be_named_and_inputs_are_bounded(dashboard, site, options):
    error = dashboard.owner.call("POST", "/runs", 400, options={"start": site.url} | options)["error"]
    assert not re.search("folder|cannot read", error)
    dashboard.owner.call("PATCH", "/settings/defaults", 400, options=options)


def test_key_urls_and_schedules_stay_on_their_site(dashboard, serve):
    assert "is not on" in dashboard.owner.call("PATCH", "/schedules/1", 400, key_urls=[serve().url])["error"]
    dashboard.owner.call("PATCH", "/schedules/1", 400, at="9999-12-31T03:00", months=1)


def test_a_large_request_is_refused_unread(dashboard):
    assert dashboard.client().post("/api/sign-in", content=b" " * 600_000).status_code == 413


def test_five_failures_lock_an_address_out(dashboard):
    def attempt(address, password):
        login = {"name": "other", "password": password}
        return dashboard.client().post("/api/sign-in", json=login, headers={"X-Forwarded-For": address}).status_code

    assert [attempt(f"2001:db8::{n}", "wrong") for n in range(5)] == [401] * 5
    assert (attempt("2001:db8::9", PASSWORD), attempt("192.0.2.1", PASSWORD)) == (429, 204)
    log = dashboard.admin.call("GET", "/admin/log")["rows"]
    assert [(x["kind"], x["address"]) for x in log[:2]] == [
        ("signed in", "192.0.2.1"),
        ("sign-in failed", "2001:db8::/64"),
    ]


@pytest.mark.parametrize("how", ["sign out", "revoke", "disable"])
def test_an_end_of_access_is_immediate(dashboard, serve, how):
    user, site = dashboard.auditor(name := how.replace(" ", "")), serve(shop(200))
    Gauge(site, delay=0.2)
    token = dashboard.client(headers={"Authorization": f"Bearer {user.call('POST', '/tokens', label='CI')['token']}"})
    run = token.call("POST", "/runs", options={"start": site.url})["id"]
    with user.stream("GET", "/api/events") as events:
        lines = events.iter_lines()
        wait_for(lambda: '"state": "running"' in next(lines))
        if how == "sign out":
            user.request(
                "POST", "/api/sign-out", headers={"Cookie": f"seoaudit={(secret := user.cookies['seoaudit'])}"}
            )
            user.cookies.set("seoaudit", secret)
        elif how == "revoke":
            (one,) = (x for x in dashboard.admin.call("GET", "/admin/sign-ins") if x["user"] == name and not x["label"])
            dashboard.admin.call("DELETE", f"/admin/sign-ins/{one['id']}")
        else:
            dashboard.admin.call("PATCH", f"/admin/users/{name}", disabled=True)
            dashboard.client().call("POST", "/sign-in", 401, name=name, password=PASSWORD)
        assert "event: signed-out" in list(lines)
    user.call("GET", "/runs", 401)
    token.call("GET", "/runs", 401 if how == "disable" else 200)
    if how == "sign out":
        dashboard.admin.call("DELETE", f"/admin/runs/{run}", 400)
        token.call("POST", f"/runs/{run}/abort")
    dashboard.admin.until(run, "aborted" if how == "sign out" else "paused")
    dashboard.admin.call("DELETE", f"/admin/runs/{run}")
    dashboard.admin.call("GET", f"/runs/{run}", 404)


def test_a_first_start_is_closed_until_set_up_and_reaches_nothing_private(work, serve):
    site = serve({"/": html()})
    with serving(work, password="") as board:
        secret, client = board.process.stdout.readline().strip().partition("#")[2], board.client()
        client.call("POST", "/sign-in", 401, name="admin", password="")
        client.call("POST", "/set-up", 403, secret="guess", password=PASSWORD)
        client.call("POST", "/set-up", 400, secret=secret, password="short")
        client.call("POST", "/set-up", secret=secret, password=PASSWORD)
        client.call("POST", "/set-up", 403, secret=secret, password=PASSWORD)
        client.sign_in("Admin")
        upload = {"name": "list.txt", "content": base64.b64encode(site.url.encode()).decode()}
        for body in ({"options": {"start": site.url}}, {"options": {"sitemap": [site.url]}}, {"upload": upload}):
            assert "private" in client.call("POST", "/runs", 400, **body)["error"]

        work.crawl(site)
        site.seen.clear()
        for path in ("resume", "verify", "schedule", "urls/1/source"):
            more = {"options": {"max_pages": 9}} if path == "resume" else {}
            assert "private" in client.call("POST", f"/runs/1/{path}", 400, rule="h1-missing", **more)["error"]
        assert site.seen == []

        spoofed = {"X-Forwarded-For": "192.0.2.7"}
        board.client(headers=spoofed).call("POST", "/sign-in", 401, name="admin", password="wrong")
        assert client.call("GET", "/admin/log")["rows"][0]["address"] == "127.0.0.1"
    stored = b"".join(file.read_bytes() for file in (work.folder / "audits").glob("seoaudit.db*"))
    assert b"$argon2id$" in stored
    assert PASSWORD.encode() not in stored
    assert client.cookies["seoaudit"].encode() not in stored
