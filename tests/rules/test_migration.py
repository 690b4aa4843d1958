import pytest
from openpyxl import Workbook

from tests.rules.examples import OnSite, Site, rule_test
from tests.support.server import Reply, html, redirect

# In no sorted order. NEW is another host.
ROWS = [
    ("/moved", "NEW/a", "correct", "1"),
    ("/astray", "NEW/a", "wrong target", "1"),
    ("/for-now", "NEW/b", "temporary", "1"),
    ("/twice", "NEW/b", "chained", "2"),
    ("/stays", "NEW/b", "not redirected", "0"),
    ("/gone", "NEW/b", "broken", "0"),
    ("/dead-end", "NEW/gone", "broken", "1"),
    ("/loop", "NEW/b", "broken", "1"),
    ("/hidden", "NEW/hidden", "non-indexable", "1"),
    ("/refused", "NEW/refused", "unverified", "1"),
    ("/kept", "/kept", "correct", "0"),
    ("/tagged", "NEW/b?utm_source=old", "correct", "1"),
]
HOSTS = {}


def routes(serve):
    hidden = html(head="<meta name=robots content=noindex>")
    pages = {"/a": html(title="Renamed"), "/b": html(), "/hop": redirect("/b"), "/refused": Reply(status=403)}
    new = HOSTS["new"] = serve(pages | {"/hidden": hidden}).origin
    moves = {"/moved": "/a", "/astray": "/b", "/twice": "/hop", "/dead-end": "/gone", "/hidden": "/hidden"}
    moves |= {"/refused": "/refused", "/tagged": "/b?utm_source=old"}
    others = {"/for-now": redirect(f"{new}/b", 302), "/loop": redirect("/loop"), "/stays": html(), "/kept": html()}
    return {old: redirect(new + path) for old, path in moves.items()} | others


def options(site, work):
    """A workbook on one database, and CSV on the other."""
    pairs = [[url.replace("NEW", HOSTS["new"]) if "NEW" in url else site.origin + url for url in r[:2]] for r in ROWS]
    if "SEOAUDIT_DATABASE_URL" in work.env:
        book = Workbook()
        for row in (["Old URL", "New URL"], *pairs):
            book.active.append(row)
        book.save(file := work.folder / "map.xlsx")
    else:
        file = work.write("map.csv", "\n".join(map(",".join, pairs)))
    return {"start": None, "redirect_map": file, "render": "html"}


SITE = Site(
    routes,
    options,
    earlier={"/": html("/moved"), "/moved": html(title="Named")},
    earlier_options={"render": "html"},
    earlier_on=("sqlite",),
)
EXAMPLES = [
    OnSite(
        f"redirect-map-{verdict.replace(' ', '-')}", SITE, [r[0] for r in ROWS if r[2] == verdict], ["/moved", "/kept"]
    )
    for verdict in dict.fromkeys(row[2] for row in ROWS if row[2] != "correct")
]

test_rule = rule_test(EXAMPLES)


@pytest.mark.parametrize("engine", ["sqlite", "mysql"])
def test_the_file_has_each_rows_verdict_in_the_order_given(engine, request):
    rows = SITE.audit(engine, request).table("redirect_map")
    assert [(row["url"], row["verdict"], row["hops"]) for row in rows] == [(row[0], *row[2:]) for row in ROWS]
    assert (rows[0]["final_url"], rows[0]["final_status"]) == (rows[0]["expected"], "200")
    assert rows[0]["final_url"].startswith("http://")


def test_a_failed_row_is_one_finding(request):
    outcome = SITE.audit("sqlite", request)
    about = {issue["rule"] for issue in outcome.issues if issue["url"] in ("/gone", "/dead-end", "/loop", "/twice")}
    assert about - {"internal-redirect"} == {"redirect-map-broken", "redirect-map-chained"}
