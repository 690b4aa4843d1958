import csv
import io
import json
from collections import Counter

import pytest

from seoaudit.cli.main import main
from tests.rules import test_changes, test_migration
from tests.rules.examples import database_of

both = pytest.mark.parametrize("engine", ["sqlite", "mysql"])
SITE = test_changes.SITE


@pytest.fixture
def compare(request, capsys):
    def run(*arguments, site=SITE, engine="sqlite", code=0):
        origin = site.audit(engine, request).origin
        assert main(["compare", *arguments, "--database", database_of(site.workspaces[engine])]) == code
        return "".join(capsys.readouterr()).replace(f"{origin}/", "/")

    return run


def changes(output, kind, change):
    return [one for one in json.loads(output)["changes"] if (one["kind"], one["change"]) == (kind, change)]


@both
def test_the_urls_differ_by_exactly_what_was_planted(compare, engine):
    output = compare("1", "2", "--format", "json", engine=engine)
    changed = {(one["url"], one["name"]): (one["before"], one["after"]) for one in changes(output, "url", "changed")}
    fingerprints = {url for url, name in changed if name == "content fingerprint"}
    assert fingerprints == {"/rewritten", "/touched"}
    assert {key: sides for key, sides in changed.items() if key[1] != "content fingerprint"} == {
        ("/", "internal links"): (32, 31),
        ("/barred", "robots.txt"): ("allowed", "disallowed"),
        ("/broken", "status"): (200, 404),
        ("/description", "description"): ("All about /description", "Something else"),
        ("/folded", "canonical"): (None, "/same"),
        ("/guarded", "status"): (404, 403),
        ("/h1", "h1"): ("/h1", "Another"),
        ("/hidden", "robots"): (None, "noindex"),
        ("/mended", "status"): (404, 200),
        ("/menu", "internal links"): (5, 0),
        ("/repointed", "canonical"): ("/same", "/filler0"),
        ("/retired", "status"): (200, 301),
        ("/self", "canonical"): (None, "/self"),
        ("/short-menu", "internal links"): (1, 0),
        ("/shown", "robots"): ("noindex", None),
        ("/title", "title"): ("Before", "After"),
        ("/titled", "title"): ("", "The page /titled"),
    }
    assert [one["url"] for one in changes(output, "url", "new")] == ["/added"]


@both
def test_a_finding_is_fixed_only_where_it_was_rechecked(compare, engine):
    found = json.loads(compare("1", "2", "--format", "json", engine=engine))["changes"]
    links = {one["target"]: one["change"] for one in found if one["name"] == "link-to-broken"}
    assert links == {"/broken": "new", "/mended": "fixed", "/always-broken": "persisting", "/guarded": "not rechecked"}
    assert {one["url"]: one["change"] for one in found if one["name"] == "internal-404"} == links
    assert {one["change"] for one in found if one["url"] == "/dropped" and one["kind"] == "finding"} == {
        "not rechecked"
    }


@both
def test_the_formats_the_summary_and_the_report_agree(compare, engine, request):
    said = json.loads(compare("1", "2", "--format", "json", engine=engine))
    rows = list(csv.DictReader(io.StringIO(compare("1", "2", "--format", "csv", engine=engine).lstrip("\ufeff"))))
    assert [(row["change"], row["url"]) for row in rows] == [(one["change"], one["url"]) for one in said["changes"]]
    assert said["counts"]["findings"] == Counter(row["change"] for row in rows if row["kind"] == "finding")
    text = compare("1", "2", engine=engine)
    assert "/broken  status: 200 -> 404" in text and "more, which --format csv lists" in text
    assert "title: &#34;Before&#34; -&gt; &#34;After&#34;" in compare("1", "2", "--format", "html", engine=engine)

    outcome = SITE.audit(engine, request)
    summary = outcome.summary
    assert summary["changes"].items() >= (said["counts"] | {"baseline": 1, "regressions": 4}).items()
    assert [point["run"] for point in summary["trend"]] == [1, 2] and summary["events"] == ["new errors", "regressions"]
    assert "Since run 1: URLs 1 new" in outcome.output
    report = (outcome.out / "report.html").read_text()
    assert "seoaudit compare 1 2" in report and f"No URL is called missing: {said['gap']}" in report


@both
def test_a_url_is_missing_only_when_no_unread_page_could_link_to_it(compare, engine):
    whole = compare("2", "1", "--format", "json", engine=engine)
    assert [one["url"] for one in changes(whole, "url", "missing")] == ["/added"]
    barred = compare("1", "2", engine=engine)
    assert "No URL is called missing: a page" in barred and "Missing URLs" not in barred


def test_a_given_host_map_takes_the_place_of_the_default(compare, request):
    host = SITE.audit("sqlite", request).origin.removeprefix("http://")
    counts = json.loads(compare("1", "2", "--format", "json", "--map-host", f"{host}=other.test"))["counts"]
    assert counts["urls"]["new"] > 30 and counts["findings"]["persisting"] == counts["findings"]["fixed"] == 0


def test_a_run_does_not_differ_from_itself(compare):
    assert {one["change"] for one in json.loads(compare("2", "2", "--format", "json"))["changes"]} == {"persisting"}


def test_pages_are_paired_through_a_redirect_map(compare):
    output = compare("1", "2", "--format", "json", site=test_migration.SITE)
    titles = [(one["url"][-2:], one["before"], one["after"]) for one in changes(output, "url", "changed")]
    assert titles == [("/a", "Named", "Renamed")]
    assert not changes(output, "url", "missing")
    assert not {one["url"] for one in changes(output, "url", "new")} & {row[0] for row in test_migration.ROWS}


def test_two_checks_of_one_map_are_not_paired_through_it(compare):
    output = compare("2", "2", "--format", "json", site=test_migration.SITE)
    assert {one["change"] for one in json.loads(output)["changes"]} == {"persisting"}


@pytest.mark.parametrize(
    ("arguments", "message"), [(["1", "9"], "there is no run 9"), (["1", "2", "--map-host", "a.test"], "takes OLD=NEW")]
)
def test_wrong_usage_is_named(compare, arguments, message):
    assert message in compare(*arguments, code=2)
