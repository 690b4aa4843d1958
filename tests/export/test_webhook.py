import json

import pytest

from seoaudit.export import webhook
from tests.support.server import Reply, free_port, redirect


@pytest.fixture(autouse=True)
def no_waits(monkeypatch):
    monkeypatch.setattr(webhook, "WAITS", (0, 0, 0))


def test_a_passing_failure_is_tried_again(serve):
    hook = serve({"/": lambda _: Reply(status=503 if len(hook.seen) < 3 else 204)})
    assert webhook.notify(hook.url, {"run": 1})
    assert [json.loads(seen.body) for seen in hook.seen] == [{"run": 1}] * 3


@pytest.mark.parametrize("reply", [Reply(status=404), redirect("/elsewhere", 302)])
def test_a_refusal_is_logged_without_the_secret_path(serve, caplog, reply):
    hook = serve({"/secret": reply})
    assert not webhook.notify(f"{hook.origin}/secret", {})
    assert hook.paths() == ["/secret"] and f"answers {reply.status}" in caplog.text and "secret" not in caplog.text


def test_a_failed_run_is_told_of(work, serve):
    hook = serve({"/": "thanks"})
    work.env["HOOK"] = hook.url
    outcome = work.crawl(start=f"http://127.0.0.1:{free_port()}/", webhook="env:HOOK", code=1)
    assert json.loads(hook.seen[0].body) == outcome.summary and outcome.summary["state"] == "failed"
