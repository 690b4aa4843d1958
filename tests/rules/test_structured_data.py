import json

from seoaudit.testing import check, make_page
from tests.rules.examples import OnPage, OnSite, Site, rule_test
from tests.support.server import html

NOINDEX = '<meta name="robots" content="noindex">'


def script(text):
    return f'<script type="application/ld+json">{text}</script>'


def item(kind, name_id=None, **fields):
    return {"@type": kind, **({"@id": name_id} if name_id else {}), **fields}


def ld(*items):
    return script(json.dumps({"@context": "https://schema.org", "@graph": items}))


def product(**offer):
    return ld(item("Product", name="Kettle", offers=item("Offer", **offer)))


def crumbs(*entries):
    return ld(item("BreadcrumbList", itemListElement=[item("ListItem", **entry) for entry in entries]))


def micro(inner, kind="https://schema.org/Recipe", more=""):
    return f'<div itemscope itemtype="{kind}" {more}><b itemprop="name">Soup</b>{inner}</div>'


def rdfa(inner, more='vocab="https://schema.org/" typeof="Recipe"'):
    return f'<div {more}><b property="schema:name">Soup</b>{inner}</div>'


HOME, LAST = {"position": 1, "name": "Home", "item": "/"}, {"position": 2, "name": "Here"}
JOB = {"title": "Cook", "description": "Cooks", "datePosted": "2024-01-01", "hiringOrganization": "Inn"}
EVENT = {"name": "Fair", "startDate": "2024-05-01"}
SEARCH = ld(item("WebSite", potentialAction=item("SearchAction")))
POSTS = {f"/blog/{n}": html(head=ld(item("Article" if n % 2 else "BlogPosting"))) for n in range(9)}
POSTS |= {"/blog/9": html(), "/blog/10": html(head=script("{")), "/news/1": html(head=ld(item("Article")))}
SITE = Site(POSTS | {"/": html(*POSTS, "/news/2"), "/news/2": html()})

EXAMPLES = [
    OnPage(
        "schema-parse-error",
        [script('{"a": 1,}'), script("7"), script("[" * 100_000)],
        [product(price=1), script('{"a": "two\nlines"}'), script("//<![CDATA[\n{}\n//]]>"), script("[]")],
        '"a": 1,',
    ),
    OnPage(
        "schema-bad-value",
        [
            *(product(price="$5"), product(priceCurrency="€"), product(availability="yes")),
            *(product(priceValidUntil="2024-02-30"), product(url="https://example.comhttps://example.com/a")),
            micro('<i itemprop="datePublished">last May</i>'),
            rdfa('<i property="datePublished">last May</i>'),
        ],
        [
            product(price="5.00", priceCurrency="EUR", availability="http://schema.org/InStock", url="/a"),
            *(product(priceValidUntil=day) for day in ("2024", "2024-02-03T10:00:00+0100", "", None)),
            rdfa('<b property="availability" href="https://schema.org/InStock">In stock</b>'),
            micro('<time itemprop="datePublished" datetime="2024-05-01">last May</time>'),
        ],
        "$5",
    ),
    OnPage(
        "schema-required-missing",
        [
            *(product(), micro(""), ld(item("JobPosting", **JOB)), ld(item("Dentist", name="Smile"))),
            *(crumbs(LAST | {"position": 1}, LAST), crumbs({"position": 1, "item": "/"})),
            *(rdfa(""), rdfa('<p typeof="Person"><img property="image" src="/a.png">', 'typeof="schema:Recipe"')),
            ld(item("WebPage", mainEntity=item("Recipe", name="Soup"))),
            ld(item("Product", name="Kettle", offers={"@id": "#o"}), item("Offer", "#o", url="/")),
            ld(item("MusicEvent", **EVENT, location=item("Place", name="Hall"))),
            ld(item("Review", author="Ann", reviewRating={"ratingValue": 4})),
            ld(item("QAPage", mainEntity=item("Question", name="Why?", answerCount=1))),
        ],
        [
            *(product(price=0), product(priceSpecification={"price": 5}), NOINDEX + product()),
            *(crumbs(HOME, LAST), crumbs(LAST, HOME), crumbs({"position": 1, "item": {"@id": "/", "name": "Home"}})),
            *(micro('<img itemprop="image" src="/a.png">'), micro("", more='itemref="photo"')),
            micro("", "https://example.com/Recipe"),
            *(rdfa('<img property="image" src="/a.png">'), rdfa('<a rel="schema:image" href="/a.png">A</a>')),
            rdfa('<p rel="aggregateRating"><b typeof="AggregateRating"></b></p>'),
            rdfa("", 'typeof="schema:Recipe" resource="#soup"'),
            rdfa(rdfa("", 'vocab="/terms/" typeof="Event"'), 'vocab="https://schema.org/"'),
            *(rdfa("", 'typeof="schema:Recipe" about="/soup"'), rdfa("", 'vocab="/terms/" typeof="Recipe"')),
            script('{"@context": "https://example.com/terms", "@type": "Event"}'),
            ld(item("Article", about=item("Product", name="Kettle")), item("ImageObject", url="/a.png")),
            ld(item("Article", about={"@id": "#k"}), item("Product", "#k", name="Kettle")),
            ld(item("Recipe", "#r", name="Soup")) + ld(item("Recipe", "#r", image="/a.png")),
            ld(item("Product", name="Kettle", review=item("Review", author="Ann", reviewRating={"ratingValue": 4}))),
            ld(item("JobPosting", **JOB, applicantLocationRequirements="Peru")),
            ld(item("Event", **EVENT, location=item("VirtualLocation", url="/live"))),
            ld(item("QAPage", mainEntity=item("Question", name="Why?", answerCount=0))),
        ],
        "offers.price",
    ),
    OnPage(
        "schema-retired-feature",
        [ld(item("FAQPage")), {"html": SEARCH, "url": "https://example.com/"}],
        [SEARCH, ld(item("Recipe", recipeInstructions=item("HowToStep")))],
        "FAQPage",
    ),
    OnPage("schema-on-noindex", NOINDEX + product(), [product(), NOINDEX + crumbs(HOME)], "Product"),
    OnSite("schema-coverage-outlier", SITE, ["/blog/9"], ["/blog/10", "/news/2"], "Article"),
]
test_rule = rule_test(EXAMPLES)


def test_types_inside_a_graph_are_listed():
    page = make_page(script('{"@graph": [{"@type": "Article"}, {"@type": "WebSite"}]}'))
    assert page.doc.schema_types == ["Article", "WebSite"]


def test_rdfa_breadcrumbs_name_their_pages_by_href():
    step = '<li property="itemListElement" typeof="ListItem">{}<meta property="position" content="{}"></li>'
    home = '<a property="item" typeof="WebPage" href="/"><b property="name">Home</b></a>'
    steps = step.format(home, 1) + step.format('<b property="name">Here</b>', 2)
    page = make_page(f'<ol vocab="https://schema.org/" typeof="BreadcrumbList">{steps}</ol><img typeof="foaf:Image">')
    assert page.doc.schema_types == ["BreadcrumbList"]
    assert check("schema-required-missing", page) == []


def test_empty_scripts_give_one_short_finding_a_page():
    (finding,) = check("schema-parse-error", script(" ") * 50)
    assert finding.detail == "script: 1; fault: the script is empty"
