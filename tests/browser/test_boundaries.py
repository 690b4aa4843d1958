"""What a page in the browser must not reach: another page's state, a barred address, the user's login."""

import json

import pytest

from tests.browser.pages import scripted, with_home
from tests.middlewares.test_addresses import NETWORK, NEVER, PUBLIC
from tests.support.server import Reply, redirect, text

pytestmark = pytest.mark.usefixtures("browser")
SECRET = "s3cretvalue"
FIND = """
const found = [document.cookie, localStorage.k, sessionStorage.k, window.name, history.state];
found.push(...(await indexedDB.databases()).map((base) => base.name), await ask("/cookie"));
show(found.filter(Boolean).join(" ") || "nothing");
"""
STORE = "document.cookie = 'k=cookie'; localStorage.k = 'local'; sessionStorage.k = 'session'; window.name = 'name';"
LEAVINGS = {
    "plain": "document.cookie = 'k=cookie'; sessionStorage.k = 'session'; window.name = 'name'",
    "local": STORE,
    "database": "await new Promise((done) => { indexedDB.open('base').onsuccess = done }); await ask('/set-cookie')",
    "endless": f"const again = () => {{ {STORE} requestAnimationFrame(again) }}; again()",
    "parting": f"onpagehide = onunload = () => {{ {STORE} }}",
    "routed": "history.pushState('state', '', '/routed/next'); sessionStorage.k = 'session'",
    "framed": "add('<iframe src=/frame></iframe>')",
}


def test_nothing_that_a_page_stores_reaches_the_next(work, serve):
    routes = {
        "/cookie": lambda seen: text(seen.headers.get("Cookie", "")),
        "/set-cookie": Reply(headers={"Set-Cookie": "server=1; HttpOnly"}),
        "/frame": scripted(STORE),
    }
    # In a chain, so that each reader follows its writer in the one tab.
    for (name, script), following in zip(LEAVINGS.items(), [*list(LEAVINGS)[1:], ""], strict=True):
        routes[f"/{name}"] = scripted(f"{script}; show('stored')", f"<a href=/{name}/next>Next</a>")
        routes[f"/{name}/next"] = scripted(FIND, f"<a href=/{following}>Next</a>")
    crawl = work.crawl(serve(with_home(routes, "/plain")), timeout=60, settings={"SEOAUDIT_BROWSER_TABS": 1})
    shown = {name: (crawl.pages[f"/{name}"]["h1"], crawl.pages[f"/{name}/next"]["h1"]) for name in LEAVINGS}
    assert shown == dict.fromkeys(LEAVINGS, ("stored", "nothing"))


def reaching(origins):
    """A script that asks each origin for something in every way, and waits for the outcomes."""
    return f"""
    const ended = (thing) => new Promise((done) => {{ thing.onload = thing.onerror = thing.onmessage = done }});
    const tag = (name, src) => ended(document.body.appendChild(Object.assign(document.createElement(name), {{src}})));
    await Promise.all({json.dumps(origins)}.flatMap((origin, number) => [
      ask(origin + "/fetch", {{mode: "no-cors", credentials: "include"}}),
      ask("/bounce/" + number, {{mode: "no-cors", credentials: "include"}}),
      tag("iframe", origin + "/frame"), tag("script", origin + "/script"),
      ended(new WebSocket(origin.replace("http", "ws") + "/socket")),
      ended(new Worker(URL.createObjectURL(new Blob(
        [`fetch("${{origin}}/worker", {{mode: "no-cors"}}).catch(() => 0).then(() => postMessage(0))`])))),
    ]));
    """


def bounces(origins):
    return {f"/bounce/{number}": redirect(f"{origin}/hop", 302) for number, origin in enumerate(origins)}


WAYS = {"/fetch", "/hop", "/frame", "/script", "/socket", "/worker"}


def test_the_address_policy_holds_for_the_browser(work, serve):
    work.write("sitecustomize.py", NETWORK)
    inner, never, outer = serve({"*": ""}), serve({"*": ""}, address=NEVER), serve({"*": ""}, address=PUBLIC)
    origins = [inner.origin, f"http://inner.test:{inner.port}", never.origin, outer.origin]
    site = serve({"/": scripted(reaching(origins) + "show('tried')"), **bounces(origins)}, address=PUBLIC)
    crawl = work.crawl(site, external="off", timeout=60)
    assert crawl.pages["/"]["h1"] == "tried"
    assert set(outer.paths()) >= WAYS
    assert inner.seen == never.seen == []


def test_the_login_works_in_the_browser_and_goes_to_its_origin_alone(work, serve):
    other = serve({"*": ""})  # another port of the same host, which cookies do not tell apart
    script = """
    const answers = [await ask("/api"), await ask("/api", {method: "POST", body: "é"}), await ask("/moved")];
    await ask("/failing", {method: "POST"});
    show([...answers, localStorage.token, ...document.cookie.split("; ").sort()].join(" "))
    """
    renewals = [f"session={SECRET}2", f"fresh={SECRET}; HttpOnly", "csrf=1"]

    def api(seen):
        known = seen.headers["Authorization"] and seen.headers["X-Key"] and SECRET in seen.headers["Cookie"]
        return text(f"{seen.method}{seen.body.decode()}") if known else Reply(status=401)

    routes = {"/api": api, "/moved": redirect("/api", 302), "/failing": Reply(status=500), **bounces([other.origin])}
    routes["/"] = Reply(
        scripted(reaching([other.origin]) + script, "<a href=/next>Next</a>"), 200, {"Set-Cookie": renewals}
    )
    site = serve(routes | {"/next": scripted("show(localStorage.token)")})
    state = {
        "cookies": [
            {"name": "session", "value": SECRET, "domain": "127.0.0.1", "path": "/", "httpOnly": True},
            {"name": "user", "value": "me", "domain": "127.0.0.1", "path": "/"},
        ],
        "origins": [{"origin": site.origin, "localStorage": [{"name": "token", "value": "stored"}]}],
    }
    work.write("state.json", json.dumps(state))
    login = {"auth": f"me:{SECRET}", "headers": f"X-Key: {SECRET}", "browser_state": "file:state.json"}
    crawl = work.crawl(site, external="off", timeout=60, settings={"LOG_LEVEL": "DEBUG"}, **login)

    assert [crawl.pages[path]["h1"] for path in ("/", "/next")] == ["GET POSTé GET stored csrf=1 user=me", "stored"]
    assert [seen.method for seen in site.seen if seen.path == "/failing"] == ["POST"]
    assert set(other.paths()) >= WAYS
    assert not [seen.path for seen in other.seen if SECRET in str(seen.headers) or seen.headers["Authorization"]]
    assert SECRET not in crawl.output
