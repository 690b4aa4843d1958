import base64
import re
from collections import Counter
from urllib.parse import quote

import pytest
from playwright.sync_api import sync_playwright

from seoaudit.errors import UsageError
from seoaudit.logo import MAX_BYTES, logo_url
from tests.support.command import Workspace
from tests.support.server import Reply, Server, html, text

HOSTILE = "</title></script>\"'><img src=x onerror=alert(1)><script>alert(2)</script>{{7*7}}"
LOGO = '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="40"><script>alert(3)</script></svg>'
ODD_PATH = f"/{quote('<img src=x onerror=alert(4)>')}/{'long' * 50}?q='onclick='alert(5)"
ECHO = """
from seoaudit.api import Hit, Severity, page_rule

@page_rule("echo", Severity.ERROR)
def echo(page, limits):
    '''Echo <img src=x onerror=alert(6)>.

    Why: <b>because</b>.
    Fix: <i>somehow</i>.
    '''
    if page.title.startswith("<"):
        yield Hit(page.title, title=page.title, address=page.url)
"""
FLOOD = r"""
from seoaudit.api import Hit, Severity, page_rule

for number in range(620):
    def flood(page, limits, filler=('"', "\x01", "\U0001f4a5")[number % 3]):
        return (Hit(f"{n}{filler * 400}", seen=filler * 500) for n in range(10))
    flood.__doc__ = "{0} Why: {0} Fix: {0}".format("&" * 2000 if number % 2 else "short")
    page_rule(f"flood-{number}", Severity.WARNING if number < 12 else Severity.NOTICE)(flood)
"""


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("report"))
    work.write("echo.py", ECHO)
    work.write("logo.svg", LOGO)
    posts = [f"/blog/2020/{n}" for n in range(7)]
    routes = {
        "/": html(ODD_PATH, "/gone", "/shop/hat", "/blog/about", "/private", *posts, body='<img src="/a.png" alt="A">'),
        "/robots.txt": text("User-agent: *\nDisallow: /private"),
        "/gone": Reply("", 404),
        "/a.png": text("", "image/png"),
        **{path: html("/") for path in ("/shop/hat", "/blog/about", *posts)},
        "*": html("/", title=HOSTILE.replace("<", "&lt;")),
    }
    branding = {"report_title": HOSTILE, "report_logo": "logo.svg", "report_color": "#ff0"}
    with Server(routes) as site:
        return work.crawl(site, render="html", settings={"SEOAUDIT_RULE_MODULES": "echo"}, **branding)


@pytest.fixture(scope="module")
def chromium(browser):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser)


@pytest.fixture
def show(chromium):
    """Opens a report. Any console message, script error, dialog or request fails the test."""
    noise, opened = [], []

    def show(outcome, **how):
        address = (outcome.out / "report.html").as_uri()
        opened.append(page := chromium.new_page(offline=True, **how))
        for event in ("console", "pageerror"):
            page.on(event, lambda what: noise.append(str(what)))
        page.on("dialog", lambda dialog: (noise.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith((address, "data:")) or noise.append(request.url))
        page.goto(address)
        return page

    yield show
    for page in opened:
        page.close()
    assert noise == []


def texts(page, selector):
    return [" ".join(words.split()) for words in page.locator(selector).all_text_contents()]


def listed(page):
    return texts(page, ".issue:visible code")


def test_hostile_text_stays_text(audit, show):
    page = show(audit)
    assert page.title() == page.text_content("h1") == HOSTILE
    assert texts(page, "#error-echo summary b") == ["Echo <img src=x onerror=alert(6)>"]
    assert texts(page, "#error-echo dd") == ["<b>because</b>.", "<i>somehow</i>."]
    assert texts(page, "#error-echo li b") == [HOSTILE]
    assert f"title: {HOSTILE}" in page.text_content("#error-echo li span")
    assert {page.get_attribute("#error-echo li a", "href")} == {audit.origin + url for url in audit.found("echo")}
    assert "<img src=x onerror=alert(4)>/" in texts(page, ".folder b")
    assert page.locator("script").count() == page.locator("img").count() == 1
    assert page.locator("[onerror], [onclick]").count() == 0


def test_evidence_keeps_its_whole_addresses(audit, show):
    assert f"address: {audit.origin}/" in show(audit).text_content("#error-echo li span")


def test_the_counts_are_those_of_the_summary_and_the_csv(audit, show):
    page, summary = show(audit), audit.summary
    figures = {"score": summary["score"], "page-count": summary["pages"]}
    figures |= {f"{severity}-count": number for severity, number in summary["findings"].items()}
    assert {name: int(page.text_content(f"#{name}")) for name in figures} == figures
    rows = dict(page.locator(".issue").evaluate_all("all => all.map(x => [x.id, x.querySelectorAll('li').length])"))
    assert rows == Counter(f"{row['severity']}-{row['rule']}" for row in audit.issues)
    assert [int(reach.split()[0]) for reach in texts(page, ".issue .reach")] == [x["urls"] for x in summary["issues"]]
    assert [int(x) for x in texts(page, ".scores b")] == sorted(x for x in summary["scores"].values() if x < 100)
    assert len(texts(page, ".scores li, .clear span")) == len(summary["scores"])
    assert texts(page, ".fixes a") == [fix["title"] for fix in summary["fixes"]]
    totals = [sum(map(int, texts(chart, "td:last-child"))) for chart in page.locator(".charts figure").all()]
    assert totals == [len(audit.pages), *[summary["pages"]] * 3]


def test_the_structure_accounts_for_every_page(audit, show):
    page = show(audit)
    folders = list(zip(texts(page, ".folder b"), texts(page, ".folder > span"), strict=True))
    assert folders[0][1] == "12 pages"
    assert folders[1:] == [
        ("blog/", "8 pages"),
        ("2020/", "7 pages"),
        ("in no subfolder", "1 page"),
        ("<img src=x onerror=alert(4)>/", "1 page"),
        ("shop/", "1 page"),
        ("in no subfolder", "2 pages"),
    ]
    erring = {row["url"] for row in audit.issues if row["severity"] == "error"}
    assert texts(page, ".tree > li > .folder .mark.error") == [str(len(erring))]


def test_what_was_not_checked_is_not_shown_as_fine(audit, show):
    page = show(audit)
    idle = texts(page, ".clear dt:text('Nothing to check') + dd span")
    assert idle == ["AMP", "Migration", "Pagination", "Rendering", "Structured data"]
    assert "1 pageBarred by robots.txt." in texts(page, ".gap")


def test_search_finds_issues_urls_and_evidence(audit, show):
    page = show(audit)
    everything = listed(page)
    page.fill("#search", "INTERNAL-404")
    assert listed(page) == ["internal-404"]
    page.fill("#search", "/shop/hat")
    assert set(listed(page)) >= {row["rule"] for row in audit.issues if row["url"] == "/shop/hat"} != set()
    assert all("/shop/hat" in row for row in texts(page, ".issue li:visible"))
    page.fill("#search", "{{7*7}}")
    assert "echo" in listed(page) and page.is_visible("#error-echo li")
    page.fill("#search", "no such words")
    assert listed(page) == [] and page.is_visible("#nothing")
    page.fill("#search", "")
    assert listed(page) == everything and page.is_hidden("#nothing")


def test_a_fix_leads_to_its_issue_even_when_that_is_filtered_out(audit, show):
    page = show(audit)
    page.uncheck("[value=error]")
    assert listed(page) == [issue["rule"] for issue in audit.summary["issues"] if issue["severity"] != "error"]
    page.click(".fixes [href='#error-echo']")
    assert page.is_visible("#error-echo li") and page.is_checked("[value=error]")


@pytest.mark.parametrize("width", [320, 390, 700, 1010])
def test_nothing_scrolls_sideways(audit, show, width):
    page = show(audit, viewport={"width": width, "height": 800})
    page.locator("details").evaluate_all("all => all.forEach(x => x.open = true)")
    wide = "all => all.filter(x => x.scrollWidth > x.clientWidth).map(x => x.className || x.tagName)"
    assert page.locator("html, .card, .issue ul").evaluate_all(wide) == []


def test_branding_and_themes(audit, show):
    page = show(audit, color_scheme="dark")

    def style(name):
        return page.evaluate(f"getComputedStyle(document.body).{name}")

    assert style("borderTopColor") == "rgb(255, 255, 0)"
    assert page.evaluate("document.querySelector('.logo').naturalWidth") == 900
    dark = style("color")
    page.click("#theme")
    light = style("color")
    page.click("#theme")
    assert style("color") == dark != light
    page.emulate_media(media="print")
    assert style("color") == light


def test_printing_opens_errors_and_warnings_for_its_duration(audit, show):
    page = show(audit)
    page.evaluate(
        "addEventListener('beforeprint', () => window.printed = document.querySelectorAll('.issue[open]').length)"
    )
    page.pdf()
    assert page.evaluate("printed") == sum(issue["severity"] != "notice" for issue in audit.summary["issues"])
    assert page.locator("details[open]").count() == 0


def test_it_can_be_read_without_scripts(audit, show):
    page = show(audit, java_script_enabled=False)
    page.click("#error-echo summary")
    assert page.is_visible("#error-echo li") and page.is_hidden("#search")


def test_a_paused_run_says_so_and_has_no_score(work, serve, show):
    site = serve({"*": lambda seen: html(f"{seen.path}x")})
    paused = work.crawl(site, render="html", max_pages=50, settings={"CLOSESPIDER_ITEMCOUNT": 2})
    assert paused.summary["state"] == "paused"
    outcome = work.seoaudit("export", paused.summary["run"], "--export", "report", "--out", "out")
    page = show(outcome)
    assert f"The run is paused after {outcome.summary['pages']} pages" in texts(page, ".note")[0]
    assert texts(page, ".dial span") == ["no score"] and texts(page, ".scores li, .clear span, .fixes li") == []
    assert "no rule that compares pages has run" in page.text_content("#gaps")
    assert listed(page) == [issue["rule"] for issue in outcome.summary["issues"]] != []


def test_hundreds_of_rules_with_long_evidence_stay_under_ten_megabytes(work, serve):
    work.write("flood.py", FLOOD)
    work.write("logo.png", b"\x89PNG".ljust(MAX_BYTES))
    how = {"max_pages": 1, "render": "html", "report_logo": "logo.png", "settings": {"SEOAUDIT_RULE_MODULES": "flood"}}
    outcome = work.crawl(serve({"*": html("/next")}), **how)
    report = (outcome.out / "report.html").read_text(encoding="utf-8")
    assert 5_000_000 < len(report.encode()) < 10_000_000
    assert len(re.findall(r"of 10 findings on the most important pages\. issues\.csv has them all", report)) > 500
    assert f"Not listed: {len(outcome.summary['issues']) - 600} lesser issues. issues.csv has" in report
    assert "The crawl stopped at its page limit" in report


@pytest.mark.parametrize(
    ("data", "kind"),
    [(b"\x89PNG..", "png"), (b"\xff\xd8\xff.", "jpeg"), (b"GIF89a", "gif"), (b"<?xml?><svg/>", "svg+xml")],
)
def test_a_logo_is_known_by_its_content(work, data, kind):
    assert logo_url(work.write("logo", data)) == f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


@pytest.mark.parametrize("data", [None, b"words", b"\x89PNG".ljust(MAX_BYTES + 1)], ids=["missing", "text", "large"])
def test_an_unfit_logo_is_refused(work, data):
    with pytest.raises(UsageError, match="the logo"):
        logo_url(work.write("logo", data) if data else work.folder / "none")
