"""One crawl, in every format."""

import json
import re
from collections import Counter
from xml.etree import ElementTree

import pytest
from openpyxl import load_workbook

from seoaudit.errors import AuditError
from seoaudit.export import sitemap, workbook
from seoaudit.export.files import Audit, export
from seoaudit.options import TABLES
from seoaudit.rules.registry import load_rules
from seoaudit.rules.runner import Runner
from seoaudit.store import reader
from seoaudit.store.database import Database
from seoaudit.store.runs import Run
from tests.support.command import Workspace
from tests.support.server import Server, html, redirect, text

SITE = {
    "/": html("/-old", "/b?x=1&amp;y=[2]", "/c", "/gone", "/hidden", "/t.txt", body="<img src=/i.png>"),
    "/-old": redirect("/c"),
    "/b?x=1&y=[2]": html(title="== Sale ==", body='<a href="/gone">{0} [a](1) \x16</a>'),
    "/c": html("/", title="中文"),
    "/hidden": html("/", head="<meta name=robots content=noindex>"),
    "/t.txt": text("words"),
}
INDEXABLE = ["/", "/b?x=1&y=[2]", "/c"]


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    with Server(SITE) as site:
        return Workspace(tmp_path_factory.mktemp("files")).crawl(site, export="all")


@pytest.fixture(scope="module")
def book(crawl):
    return load_workbook(crawl.out / "audit.xlsx")


@pytest.fixture
def audit(crawl, tmp_path):
    run = Run(Database(f"sqlite:///{crawl.out.parent}/audits/seoaudit.db"), 1)
    return Audit(run, Runner(load_rules(), run.config, run.options), run.summary, tmp_path)


def records(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def locations(file):
    return [element.text for element in ElementTree.parse(file).iterfind(".//{*}loc")]


def test_the_counts_agree_everywhere(crawl, book):
    counts = Counter(issue["severity"] for issue in crawl.issues)
    assert len(counts) == 3
    assert counts == crawl.summary["findings"] == Counter(row["severity"] for row in records(book["Issues"]))
    report, overview = (crawl.out / "report.html").read_text(), [row[:2] for row in book["Overview"].values]
    for severity, number in counts.items():
        assert f" {number} {severity}" in crawl.stdout
        assert f" {number} {severity}" in (crawl.out / "summary.md").read_text()
        assert f'id="{severity}-count">{number}<' in report
        assert (severity, number) in overview
    assert f'id="page-count">{len(crawl.pages)}<' in report


def test_each_table_is_the_same_as_csv_json_lines_and_sheet(crawl, book):
    sheets = {name: records(book[title]) for title, name in workbook.SHEETS.items()}
    for name in TABLES:
        lines = [json.loads(line) for line in (crawl.out / f"{name}.jsonl").read_bytes().splitlines()]
        shapes = [[list(row) for row in rows] for rows in (crawl.table(name), lines, sheets[name])]
        assert shapes[0] == shapes[1] == shapes[2] != []
    assert len(sheets["redirects"]) >= 1


def test_values_keep_their_kinds(crawl, book):
    page = next(row for row in records(book["Pages"]) if "/b?" in row["url"])
    assert (page["title"], page["status"], page["indexable"], page["h1"]) == ("== Sale ==", 200, True, None)
    assert [crawl.pages[url]["title"] for url in ("/-old", "/b?x=1&y=[2]", "/c")] == ["", "'== Sale ==", "中文"]


def test_a_small_audit_has_a_sheet_for_each_page(crawl, book):
    details = book.worksheets[len(workbook.SHEETS) + 1 :]
    assert [sheet["B2"].value.removeprefix(crawl.origin) for sheet in details] == list(crawl.pages)
    assert {"link-to-broken", f"{crawl.origin}/gone", f"{crawl.origin}/i.png"} <= {row[0] for row in details[0].values}


def test_a_larger_audit_has_none(audit, monkeypatch):
    monkeypatch.setattr(workbook, "DETAIL_PAGES", audit.summary["pages"] - 1)
    export(audit, ["xlsx"])
    assert load_workbook(audit.folder / "audit.xlsx").sheetnames == ["Overview", *workbook.SHEETS]


@pytest.mark.parametrize(("limit", "value", "parts"), [("MAX_URLS", 2, 2), ("MAX_BYTES", 200, 3)])
def test_a_sitemap_is_split_at_its_limits(crawl, audit, monkeypatch, limit, value, parts):
    pages, names = [crawl.origin + path for path in INDEXABLE], [f"sitemap-{n + 1}.xml" for n in range(parts)]
    with monkeypatch.context() as patch:
        patch.setattr(sitemap, limit, value)
        assert export(audit, ["sitemap"]) == ["sitemap.xml", *names]
        assert all((audit.folder / name).stat().st_size <= sitemap.MAX_BYTES for name in names)
    assert locations(audit.folder / "sitemap.xml") == [f"{crawl.origin}/{name}" for name in names]
    assert [url for name in names for url in locations(audit.folder / name)] == pages

    export(audit, ["sitemap"])
    assert [file.name for file in audit.folder.iterdir()] == ["sitemap.xml"]
    assert locations(audit.folder / "sitemap.xml") == pages


@pytest.mark.parametrize("name", ["links", "jsonl", "xlsx"])
def test_a_failed_export_leaves_the_good_file(audit, monkeypatch, name):
    def failing(run, view, rows=reader.rows):
        yield next(rows(run, view))
        raise OSError(28, "No space left on device")

    export(audit, [name])
    before = {file: file.read_bytes() for file in audit.folder.iterdir()}
    monkeypatch.setattr(reader, "rows", failing)
    monkeypatch.setattr("seoaudit.export.files.rows", failing)
    with pytest.raises(AuditError, match=r"cannot write .*No space left"):
        export(audit, [name])
    assert {file: file.read_bytes() for file in audit.folder.iterdir()} == before


def test_junit_fails_a_case_for_each_rule_with_errors(crawl):
    suite = ElementTree.parse(crawl.out / "junit.xml").find("testsuite")
    failed = {case.get("name"): case.find("failure") for case in suite.iterfind("testcase[failure]")}
    assert failed.keys() == {issue["rule"] for issue in crawl.issues if issue["severity"] == "error"}
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == (str(len(suite)), str(len(failed)), "0")
    assert failed["link-to-broken"].attrib.keys() == {"type", "message"}
    assert f"{crawl.origin}/ -> {crawl.origin}/gone" in failed["link-to-broken"].text


def test_sarif_has_each_error_and_warning_at_a_relative_location(crawl):
    log = json.loads((crawl.out / "audit.sarif").read_text())
    (run,) = log["runs"]
    results = run["results"]
    assert log["version"] == "2.1.0"
    expected = Counter((row["rule"], row["severity"]) for row in crawl.issues if row["severity"] != "notice")
    assert Counter((result["ruleId"], result["level"]) for result in results) == expected
    assert {rule["id"] for rule in run["tool"]["driver"]["rules"]} == {rule for rule, _ in expected}
    assert len({result["partialFingerprints"]["finding/v1"] for result in results}) == len(results)
    places = [result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in results]
    assert all(re.fullmatch(r"127\.0\.0\.1%3A\d+/[\w%/.-]*", place) for place in places)
    assert any(r"{{0}} \[a\](1)" in result["message"]["text"] for result in results)


def test_the_command_writes_the_same_files_from_the_stored_run(crawl):
    again = Workspace(crawl.out.parent).seoaudit("export", 1, "--export", "all", "--out", "again", out="again")
    assert (again.code, again.summary["files"]) == (0, crawl.summary["files"])
    for name in set(crawl.summary["files"]) - {"audit.xlsx", "report.html"}:
        assert (again.out / name).read_bytes() == (crawl.out / name).read_bytes(), name


def test_a_paused_run_passes_no_gate_and_is_exported_as_it_stands(work, serve):
    site = serve({"/": html("/0"), **{f"/{n}": html(f"/{n + 1}") for n in range(500)}})
    work.crawl(site, out="out", min_score=1, settings={"CLOSESPIDER_ITEMCOUNT": 2}, code=1)
    paused = work.seoaudit("export", 1, "--export", "all", origin=site.origin)
    assert (paused.code, paused.summary["state"], paused.summary["score"]) == (0, "paused", None), paused.output
    assert paused.pages["/0"]["status"] == "200"
    assert "not complete (paused)" in (paused.out / "summary.md").read_text()
    assert all(len(case) for case in ElementTree.parse(paused.out / "junit.xml").iter("testcase"))
    assert "is paused" in work.seoaudit("accept", 1).stderr
