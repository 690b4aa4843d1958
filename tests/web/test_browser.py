"""The dashboard in Chromium. Any console error, script error or dialog fails a test."""

import csv
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.command import Workspace
from tests.support.dashboard import PASSWORD, serving
from tests.support.server import Server, html, text
from tests.support.sharing import Gauge, shop

HOSTILE = "\"'></title></textarea><img src=x onerror=alert(1)><script>alert(2)</script>{{7*7}}"
SAFE = HOSTILE.replace("<", "&lt;").replace('"', "&quot;")
SCREENS = (
    *("/", "/history", "/schedules", "/settings", "/admin", "/admin/runs", "/admin/log", "/help", "/runs/1"),
    *(f"/runs/1/{name}" for name in ("issues", "pages", "content", "links", "resources", "images", "urls/1")),
    *("/runs/1/findings?issue=link-to-broken", "/runs/1/changes/1"),
)
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def dashboard(tmp_path_factory):
    """Run 1 is of a hostile site."""
    head = f'<meta name="description" content="{SAFE}"><meta property="og:title" content="{SAFE}">'
    head += f'<meta name="{SAFE}" content="{SAFE}"><meta property="og:image" content="javascript:alert(3)">'
    body = f'<h1>{SAFE}</h1><img src="/a.png" alt="{SAFE}"><a href="javascript:alert(4)">{SAFE}</a>'
    body += "<script>document.body.append('from ' + 'a script')</script>"
    routes = {"/": html("/gone?'onclick='alert(5)", title=SAFE, head=head, body=body), "/a.png": text("", "image/png")}
    with serving(Workspace(tmp_path_factory.mktemp("browser")), "--allow-private") as board, Server(routes) as site:
        board.admin = board.client(headers={"User-Agent": HOSTILE}).sign_in("admin")
        board.admin.crawl(site, project_name=HOSTILE, keep_html=True, render="html")
        board.admin.call("POST", "/runs/1/schedule", at="2090-01-01T03:00")
        board.admin.call("POST", "/tokens", label=HOSTILE)
        yield board


@pytest.fixture(scope="module")
def chromium(browser):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser)


@pytest.fixture
def page(chromium, dashboard):
    context = chromium.new_context(base_url=dashboard.url, permissions=["clipboard-read", "clipboard-write"])
    page = context.new_page()
    page.noise = []
    page.on("console", lambda message: page.noise.append(message.text))
    page.on("pageerror", lambda error: page.noise.append(str(error)))
    page.on("dialog", lambda dialog: (page.noise.append(dialog.message), dialog.dismiss()))
    page.goto("/history")
    for keys in ("admin", PASSWORD):
        expect(page.locator("input:focus")).to_be_visible()
        page.keyboard.type(keys)
        page.keyboard.press("Tab" if keys == "admin" else "Enter")
    expect(page).to_have_url("/history")
    yield page
    context.close()
    assert page.noise == []


def press(page, name, within=None):
    (within or page).get_by_role("button", name=name, exact=True).first.press("Enter")


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name, exact=True).first.press("Enter")


def test_an_audit_from_start_to_export_without_a_pointer(page, serve):
    site = serve(routes := shop(60))
    Gauge(site, delay=0.25)
    follow(page, "New crawl")
    expect(page.get_by_label("Scope")).to_have_value("page")
    page.get_by_label("Scope").select_option("host")
    assert [page.get_by_label(name).input_value() for name in ("Pages at most", "Depth at most")] == ["50", "3"]
    page.get_by_label("Pages at most").fill("100")
    page.get_by_label("Depth at most").fill("")
    page.get_by_label("URL", exact=True).fill(site.url)
    page.keyboard.press("Enter")
    card = page.locator(".crawl")
    expect(card.locator("[data-count=pages]")).not_to_have_text("0")
    press(page, "Pause")
    expect(card.locator(".state")).to_have_text("paused")
    stopped = card.locator(".timer").text_content()
    page.wait_for_timeout(1200)
    assert card.locator(".timer").text_content() == stopped
    site.routes = routes
    press(page, "Resume")
    expect(page.locator("#notices")).to_contain_text("has finished: 64 pages")
    first = card.get_attribute("data-run")
    press(page, "Clear")
    expect(card).to_have_count(0)

    page.goto(f"/runs/{first}")
    expect(page.locator("#page-count")).to_have_text("64")
    with page.expect_navigation():
        page.keyboard.press("3")
    expect(page.locator("[data-counted]")).to_have_text("64 rows")
    with page.expect_navigation():
        page.keyboard.press("]")
    expect(page.locator("tbody tr")).to_have_count(14)
    page.keyboard.press("/")
    page.keyboard.type("orphan")
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"/runs/{first}/pages?q=orphan")
    follow(page, "/orphan")
    press(page, "Copy the text")
    expect(page.locator("#notices")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "link to /"

    page.goto(f"/runs/{first}/findings?issue=link-to-broken")
    press(page, "Verify this fix")
    expect(page.locator("td output")).to_have_text("still present")
    routes["/gone"] = html("/", title="Back again")
    press(page, "Verify this fix")
    expect(page.locator("td output")).to_have_text("fixed")
    page.goto(f"/runs/{first}/findings?issue=title-duplicate")
    with page.expect_navigation():
        press(page, "Accept")

    follow(page, "New crawl")
    page.get_by_label("Scope").select_option("host")
    page.get_by_label("Pages at most").fill("100")
    page.get_by_label("Depth at most").fill("")
    page.get_by_label("URL", exact=True).fill(site.url)
    page.keyboard.press("Enter")
    follow(page, "Open the results")
    page.goto(f"{page.url}/findings?issue=title-duplicate")
    expect(page.get_by_role("button", name="Accepted")).to_have_count(1)
    follow(page, "History")
    for box in page.get_by_role("checkbox").all()[:2]:
        box.press("Space")
    page.locator("#compare").press("Enter")
    expect(page.locator("h2:text('Fixed findings') + div")).to_contain_text("link-to-broken")

    page.keyboard.press("e")
    with page.expect_download() as download:
        page.get_by_role("link", name="Pages CSV").press("Enter")
    with download.value.path().open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == 64
    assert re.fullmatch(r"run-\d+-pages.csv", download.value.suggested_filename)


@pytest.mark.parametrize("width", [1280, 360])
def test_every_screen_shows_markup_as_text_fits_and_can_be_tabbed_through(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    for screen in SCREENS:
        assert page.goto(screen).ok
        assert page.locator("script").count() == page.locator("img").count() == 1, screen
        assert page.locator("[onerror], [onclick], [href^=javascript]").count() == 0, screen
        assert HOSTILE in page.text_content("body") or screen in ("/admin/log", "/help"), screen
        assert page.evaluate("document.documentElement.scrollWidth") <= width, screen
        controls = page.evaluate("""() => {
            const shown = [...document.querySelectorAll("a, button, input, select, textarea, summary")]
                .filter((x) => x.checkVisibility() && !x.disabled);
            const name = (x) => x.ariaLabel || x.labels?.[0]?.textContent || x.textContent;
            return shown.filter((x) => (x.focus(), document.activeElement !== x || x.tabIndex || !name(x).trim()))
                .map((x) => x.outerHTML);
        }""")
        assert controls == [], screen
    page.goto("/runs/1/pages")
    assert page.locator("thead").is_visible() == (width > 900)


def test_the_source_is_text_and_says_where_it_is_from(page):
    page.goto("/runs/1/urls/1")
    assert page.locator(".result b").text_content() == HOSTILE
    press(page, "Show the stored source")
    expect(page.locator("#provenance")).to_have_text("As the run stored it")
    expect(page.locator("#raw")).to_contain_text("<script>document.body.append")
    press(page, "Fetch it now")
    expect(page.locator("#provenance")).to_contain_text("Fetched just now")
    expect(page.locator("#rendered")).to_contain_text("from a script")
    expect(page.locator("#raw")).not_to_contain_text("from a script")


def test_settings_are_saved_as_they_change(page):
    page.keyboard.press("?")
    expect(page.locator("#keys")).to_contain_text("History")
    page.keyboard.press("Escape")
    with page.expect_navigation():
        page.keyboard.press("s")
    light = page.evaluate("getComputedStyle(document.body).color")
    page.get_by_label("Theme").select_option("dark")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.get_by_label("Rendering").select_option("html")
    expect(page.locator("#notices")).to_contain_text("Saved")
    page.goto("/")
    assert page.get_by_label("Rendering").input_value() == "html"
    assert page.evaluate("getComputedStyle(document.body).color") != light
    page.goto("/settings")
    press(page, "Reset")
    with page.expect_navigation():
        press(page, "Yes")
    assert page.get_by_label("Rendering").input_value() == "auto"


def test_without_its_stream_a_page_asks_instead(page, dashboard, serve):
    site = serve({"/": html()})
    page.route("**/api/events*", lambda route: route.fulfill(status=204))
    page.goto("/")
    page.get_by_label("Or a list of URLs").set_input_files(
        {"name": "list.txt", "mimeType": "text/plain", "buffer": site.url.encode()}
    )
    page.get_by_text("Advanced").press("Enter")
    page.get_by_label("Cookies").fill("login=1")
    press(page, "Start the audit")
    expect(page.locator(".crawl .state")).to_have_text("finished")
    expect(page.locator("[data-count=pages]")).to_have_text("1")
    assert site.seen[-1].headers["Cookie"] == "login=1"
    assert page.get_by_label("Cookies").input_value() == page.get_by_label("Or a list of URLs").input_value() == ""


def test_accounts_are_set_up_and_looked_after(chromium, work):
    with serving(work, password="") as board:
        page = chromium.new_page(base_url=board.url)
        page.goto(board.process.stdout.readline().split()[-1])
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Save and sign in")
        follow(page, "Administration")
        page.get_by_label("Name").fill("Auditor")
        page.get_by_label("Password").fill("a first password")
        press(page, "Create an auditor")
        press(page, "Set password")
        page.locator("#ask input").fill(PASSWORD)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        auditor = board.client().sign_in("auditor")
        press(page, "Disable")
        with page.expect_navigation():
            press(page, "Yes")
        auditor.call("GET", "/runs", 401)

        follow(page, "Settings")
        page.get_by_label("What it is for").fill("CI")
        press(page, "Create a token")
        expect(page.locator("#secret")).not_to_be_empty()
        token = {"Authorization": f"Bearer {page.text_content('#secret')}"}
        assert board.client(headers=token).call("GET", "/settings")["name"] == "admin"
        press(page, "Sign out admin")
        expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")
        page.close()
