import json
import tomllib
from xml.etree import ElementTree

import pytest

from seoaudit.analysis.gate import exit_code, score_shortfall
from tests.support.server import free_port, html


def test_only_new_findings_fail_wherever_the_site_is_served(work, serve):
    first = work.crawl(serve({"/": html("/gone")}), fail_on="error", min_score=100, code=3)
    assert f"Gate failed: 2 errors; the score is {first.summary['score']}, and 100 is needed" in first.stdout
    assert work.seoaudit("accept", 1).code == 0
    accepted = tomllib.loads((work.folder / "accepted.toml").read_text())["accepted"]
    assert {"rule": "link-to-broken", "url": "/", "target": "/gone"} in accepted

    site = serve({"/": html("/gone")})
    same = work.crawl(site, fail_on="warning", accepted="accepted.toml")
    assert f"Gate passed, with {len(accepted)} accepted findings" in same.stdout

    site.routes["/"] = html("/gone", "/lost")
    gate = ["--fail-on", "error", "--accepted", "accepted.toml", "--export", "junit,sarif,markdown"]
    worse = work.seoaudit("crawl", site.url, *gate, "--out", "out")
    assert (worse.code, worse.summary["state"]) == (3, "finished")
    assert "Gate failed: 2 new errors\n  internal-404 /lost\n  link-to-broken / /lost\n" in worse.stdout
    assert "- `internal-404 /lost`" in (worse.out / "summary.md").read_text()
    failures = [failure.text for failure in ElementTree.parse(worse.out / "junit.xml").iter("failure")]
    assert [("/lost" in text, "/gone" in text) for text in failures] == [(True, False)] * 2
    results = json.loads((worse.out / "audit.sarif").read_text())["runs"][0]["results"]
    assert [bool(result["suppressions"]) for result in results if result["ruleId"] == "internal-404"] == [True, False]

    work.write("more.toml", 'accepted = [{rule = "internal-404", url = "/lost"}]')
    again = work.seoaudit("analyse", 3, "--config", "more.toml")
    assert (again.code, again.summary["gate"]["failures"]) == (3, ["1 new error"])


def test_a_rule_that_raises_fails_the_gate(work, serve):
    declaration = "@page_rule('house-style', 'error')\ndef house_style(page, limits): yield 1 / 0"
    work.write("house.py", f"from seoaudit.rules.registry import page_rule\n{declaration}")
    gated = work.crawl(serve({"/": html()}), min_score=0, settings={"SEOAUDIT_RULE_MODULES": "house"}, code=3)
    assert gated.summary["gate"]["failures"] == ["house-style could not be checked"]


def test_a_failed_crawl_is_not_a_failed_gate(work):
    failed = work.crawl(start=f"http://127.0.0.1:{free_port()}/", fail_on="error", settings={"RETRY_TIMES": 0}, code=1)
    assert "Gate" not in failed.stdout


def test_a_run_without_rules_has_no_gate_and_nothing_to_accept(work, serve):
    site = serve({"/": html()})
    assert "need the rules" in work.crawl(site, audit="off", min_score=1, code=2).stderr
    work.crawl(site, audit="off")
    refused = work.seoaudit("accept", 1, "--replace")
    assert (refused.code, "seoaudit analyse 1" in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    ("state", "audited", "gated", "code"),
    [("paused", True, False, 0), ("paused", True, True, 1), ("finished", False, True, 1), ("failed", True, False, 1)],
)
def test_a_gate_that_was_not_judged_does_not_pass(state, audited, gated, code):
    assert exit_code({"state": state, "audited": audited, "gate": {"passed": True}}, gated=gated) == code


@pytest.mark.parametrize(("score", "least", "fails"), [(80, 80, False), (79, 80, True), (None, 0, True), (0, 0, False)])
def test_the_least_score_passes(score, least, fails):
    assert bool(score_shortfall(score, least)) == fails
