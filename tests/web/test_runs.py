"""Crawls that the dashboard starts."""

import base64
import shutil
import ssl
import subprocess
from datetime import UTC, datetime, timedelta

import httpx
import pytest
import trustme

from tests.support.dashboard import serving
from tests.support.mariadb import PATH
from tests.support.scrapyd import LOGIN, running_scrapyd
from tests.support.server import Reply, free_port, html, wait_for
from tests.support.sharing import Gauge, shop

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
  access_log off; client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{
    listen 127.0.0.1:{port} ssl; ssl_certificate site.pem; ssl_certificate_key site.pem;
    location / {{ proxy_pass http://127.0.0.1:{behind}; proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for; }}
  }}
}}
"""


def upload(name, content):
    return {"name": name, "content": base64.b64encode(content).decode()}


def test_crawls_wait_their_turn_and_outlive_the_server(work, serve):
    slow, quick = serve(shop(60)), serve({"/": html()})
    Gauge(slow, delay=0.3)
    flags = "--allow-private", "--max-crawls=1"
    with serving(work, *flags) as board:
        user = board.auditor("one")
        for options in ({"start": slow.url}, {"start": quick.url}, {"start": quick.url, "auth": "me:hush-hush"}):
            user.call("POST", "/runs", options=options)
        user.call("POST", "/runs", options={"start": quick.url})
        user.call("POST", "/runs/4/pause")
        user.call("PATCH", "/settings/defaults", options={"user_agent": "later"})
        wait_for(lambda: slow.seen)
        assert [run["state"] for run in user.call("GET", "/runs")["rows"]] == ["paused", "queued", "queued", "running"]
        board.process.kill()
    with serving(work, *flags) as board:
        user = board.client(cookies=user.cookies, headers=user.headers)
        lost = user.until(3, "failed")
        assert (lost["needs"], "restarted" in lost["reason"]) == (["auth"], True)
        assert (user.until(1, "finished")["pages"], user.until(2, "finished")["pages"]) == (64, 1)
        assert "give it again" in user.call("POST", "/runs/3/resume", 400)["error"]
        user.call("POST", "/runs/3/resume", options={"auth": "me:hush-hush"})
        user.until(3, "finished")
        assert user.call("GET", "/runs/4")["state"] == "paused"
    assert any("Authorization" in seen.headers for seen in quick.seen)
    assert all(seen.headers["User-Agent"].startswith("seoaudit") for seen in quick.seen)
    assert not any(b"hush" in file.read_bytes() for file in (work.folder / "audits").rglob("*.*") if file.is_file())


def test_a_list_a_limit_a_late_audit_a_hook_and_a_schedule(either, serve):
    site = serve(shop(9) | {"/2": Reply(html("/", title="Two"), headers={"X-Robots-Tag": "noindex"})})
    with serving(either, "--allow-private", "--max-pages=12") as board:
        user, project = board.auditor("one"), site.origin[7:]
        sheet = f"Key pages\n\nName;URL\nOne;{site.origin}/1\nTwo;{site.origin}/2\n".encode("utf-16")
        assert (
            user.until(user.call("POST", "/runs", upload=upload("My list.CSV", sheet))["id"], "finished")["pages"] == 2
        )
        for content, fault in ((b"words", "list.txt holds no addresses"), (f"{site.url}\n".encode() * 13, "over 12")):
            assert fault in user.call("POST", "/runs", 400, upload=upload("list.txt", content))["error"]

        cut = user.crawl(site, max_pages=3, audit=False)
        user.call("POST", f"/runs/{cut}/resume", 400, options={"max_pages": 13})
        user.call("POST", f"/runs/{cut}/resume", options={"max_pages": 12})
        further = user.until(cut, "finished")
        assert (further["pages"], further["unaudited"], further["score"]) == (12, True, None)
        user.call("POST", f"/runs/{cut}/audit")
        assert user.call("GET", f"/runs/{cut}")["score"] > 0

        hook = board.client(headers={"Authorization": f"Bearer {user.call('POST', '/tokens', label='CI')['token']}"})
        user.call("POST", "/runs/1/schedule", every="0 3 1 1 *", mode="validate", key_urls=[f"{site.origin}/2"])
        check = hook.call("POST", "/runs", options={"mode": "validate", "project_name": project, "render": "html"})
        assert hook.until(check["id"], "finished")["pages"] == 1
        assert hook.call("GET", f"/runs/{check['id']}/tables/pages?indexable=no")["rows"][0]["title"] == "Two"

        user.call("PATCH", "/schedules/1", mode="full", every="daily", at="2090-01-01T03:00")
        assert either.seoaudit("crawl", "--saved", project).code == 2, "it is not the administrator's project"
        user.call("PATCH", "/schedules/1", at=f"{datetime.now(UTC) + timedelta(seconds=1):%Y-%m-%dT%H:%M:%S}")
        wait_for(
            lambda: not either.seoaudit("schedule", "run", "--once").code and user.call("GET", "/runs")["rows"][3:]
        )
        scheduled = user.until(check["id"] + 1, "finished")
        assert (scheduled["owner"], scheduled["pages"]) == ("one", 2)

        assert "other pages" in user.call("POST", f"/runs/{cut}/schedule", 400)["error"]

    site.seen.clear()
    with serving(either) as board:  # no longer with --allow-private
        admin = board.client().sign_in("admin")
        assert not either.seoaudit("crawl", "--saved", project, "--owner=one").code
        assert site.seen == []
        assert admin.call("GET", "/admin/storage")["bytes"] > 100_000
        admin.call("DELETE", "/admin/runs", 400)
        assert admin.call("DELETE", "/admin/runs?confirm=all") == {"deleted": [1, 2, 3, 4, 5], "kept": []}


def test_crawls_can_run_on_scrapyd(work, serve):
    site = serve({"/": html("/gone")})
    with running_scrapyd(work) as node:
        work.env["NODE"] = node.url.replace("://", f"://{LOGIN}@")
        with serving(work, "--allow-private", "--scrapyd=env:NODE") as board:
            user = board.auditor("one")
            run = user.call("GET", f"/runs/{user.crawl(site)}")
            assert (run["pages"], run["engine"].endswith("on Scrapyd")) == (2, True)
            assert "would log" in user.call("POST", "/runs", 400, options={"start": site.url, "auth": "a:b"})["error"]


def test_it_works_behind_nginx(work):
    nginx = shutil.which("nginx", path=PATH) or pytest.skip("nginx is not installed")
    authority, port, behind = trustme.CA(), free_port(), free_port()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(work.folder / "site.pem")
    authority.configure_trust(trust := ssl.create_default_context())
    config = work.write("nginx.conf", NGINX.format(port=port, behind=behind))
    public = f"https://127.0.0.1:{port}"
    proxy = subprocess.Popen([nginx, "-p", work.folder, "-c", config, "-e", "stderr"])
    try:
        with serving(work, f"--port={behind}", f"--public-url={public}", "--trusted-proxy=127.0.0.1") as board:
            afar = httpx.HTTPTransport(verify=trust, local_address="127.0.0.2")
            user = board.client(transport=afar, headers={"Origin": public, "X-Forwarded-For": "192.0.2.7"})
            user.sign_in("admin")
            assert [cookie.secure for cookie in user.cookies.jar] == [True]
            assert user.call("GET", "/admin/sign-ins")[0]["address"] == "127.0.0.2"
            with user.stream("GET", "/api/events", timeout=5) as events:
                assert next(events.iter_lines()) == "event: progress"
            assert user.post("/api/sign-out", headers={"Origin": f"http://127.0.0.1:{behind}"}).status_code == 403
    finally:
        proxy.terminate()
        proxy.wait()
