"""Root causes and the link graph, on one small shop."""

import pytest

from tests.support.command import Workspace
from tests.support.server import Server, redirect


def page(name, *links, h1=True, description=True, layout="page", head=""):
    head += f"<title>{name}</title>" + f'<meta name=description content="On {name}">' * description
    anchors = "".join(f'<a href="{link}">to {link}</a> ' for link in links)
    body = f"<h1>{name}</h1>" * h1 + anchors
    return (
        f'{head}<div class="{layout}">{body}</div><footer><a href="/">Home</a> <a href="/imprint">Imprint</a></footer>'
    )


CANONICAL = '<link rel=canonical href="ORIGIN/sale">'
PRODUCTS = {f"/products/{n}": page(f"Product {n}", "/sale", h1=False, layout="product") for n in range(6)}
TAGS = {f"/tags/{n}": page(f"Tag {n}", description=n > 2, head=CANONICAL * (n > 5)) for n in range(8)}
ROUTES = {
    "/": page("Home", *PRODUCTS, *TAGS, "/lonely"),
    "/lonely": page("Lonely", "/lost", h1=False),
    "/sale": redirect("/offers"),
    "/offers": page("Offers"),
    **PRODUCTS,
    **TAGS,
}


@pytest.fixture(scope="module", params=["sqlite", "mysql"])
def outcome(request, tmp_path_factory):
    database = request.getfixturevalue("mariadb").new_database() if request.param == "mysql" else None
    with Server(ROUTES) as site:
        return Workspace(tmp_path_factory.mktemp("shop"), database).crawl(site)


def causes(outcome, rule):
    return [fix["where"].replace(outcome.origin, "") for fix in outcome.summary["fixes"] if fix["rule"] == rule]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("link-to-broken", ["the footer link to /imprint, on 17 pages", "/lonely"]),
        ("internal-404", ["/lost"]),
        ("h1-missing", ["the template of /products/*, on 6 of its 6 pages", "/lonely"]),
        ("description-missing", ["3 URLs like /tags/*"]),
        ("canonical-to-redirect", ["/sale, on 2 pages"]),
        ("viewport-missing", ["all over the site, on 17 URLs"]),
    ],
)
def test_findings_are_grouped_by_their_cause(outcome, rule, expected):
    assert causes(outcome, rule) == expected


def test_the_worst_and_widest_fix_comes_first(outcome):
    fixes = outcome.summary["fixes"]
    assert fixes[0]["target"] == f"{outcome.origin}/imprint" and fixes[0]["where"] in outcome.stdout
    assert [fix["severity"] for fix in fixes] == sorted(fix["severity"] for fix in fixes)
    assert f"Score {outcome.summary['score']} " in outcome.stdout


def test_the_terminal_names_a_rule_once_with_its_places(outcome):
    assert outcome.stdout.count("h1-missing") == 1
    assert f"6 of its 6 pages, such as {outcome.origin}/products/0" in outcome.stdout


def test_a_redirect_passes_on_rank_and_is_no_click(outcome):
    pages = outcome.pages
    rank = {url: float(row["pagerank"]) for url, row in pages.items()}

    assert rank["/"] > rank["/offers"] > rank["/tags/0"] == rank["/products/0"]
    assert sum(rank.values()) == pytest.approx(len(rank), abs=0.01)
    assert [pages["/offers"][column] for column in ("depth", "reached_from", "inlinks")] == ["2", "/sale", "0"]
    assert [pages["/sale"][column] for column in ("depth", "inlinks")] == ["2", "6"]
