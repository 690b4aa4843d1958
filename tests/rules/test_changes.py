from tests.rules.examples import OnSite, Site, rule_test
from tests.support.prose import prose
from tests.support.server import Reply, html, redirect, text, urlset

NOINDEX = "<meta name=robots content=noindex>"
FILLERS = [f"/filler{n}" for n in range(5)]


def page(name, *links, title=None, description=None, h1=None, head="", words=None):
    head += f'<meta name=description content="{description or f"All about {name}"}">'
    body = f"<h1>{h1 or name}</h1><main><p>{words or prose(name)}</p></main>"
    return html(*links, title=f"The page {name}" if title is None else title, head=head, body=body)


def canonical(path):
    return f'<link rel=canonical href="ORIGIN{path}">'


def marked(*types):
    blocks = (f'{{"@context": "https://schema.org", "@type": "{name}", "name": "A"}}' for name in types)
    return "".join(f'<script type="application/ld+json">{block}</script>' for block in blocks)


# By path: what it was, and what it is.
EDITS = {
    "/hidden": ({}, {"head": NOINDEX}),
    "/shown": ({"head": NOINDEX}, {}),
    "/folded": ({}, {"head": canonical("/same")}),
    "/repointed": ({"head": canonical("/same")}, {"head": canonical("/filler0")}),
    "/self": ({}, {"head": canonical("/self")}),
    "/title": ({"title": "Before"}, {"title": "After"}),
    "/titled": ({"title": ""}, {}),
    "/description": ({}, {"description": "Something else"}),
    "/h1": ({}, {"h1": "Another"}),
    "/rewritten": ({}, {"words": prose("other")}),
    "/touched": ({}, {"words": prose("/touched", changed=250)}),
    "/lost-type": ({"head": marked("Person", "Thing")}, {"head": marked("Thing")}),
    "/more-types": ({"head": marked("Thing")}, {"head": marked("Person", "Thing")}),
}
ANSWERS = {
    "/broken": (page("/broken"), Reply("Gone", 404)),
    "/always-broken": (Reply("Gone", 404), Reply("Gone", 404)),
    "/mended": (Reply("Gone", 404), page("/mended")),
    "/guarded": (Reply("Gone", 404), Reply("No entry", 403)),
    "/retired": (page("/retired"), redirect("/same")),
    "/rerouted": (redirect("/same"), redirect("/filler0")),
    "/steady": (redirect("/same"), redirect("/same")),
    "/menu": (page("/menu", *FILLERS), page("/menu")),
    "/short-menu": (page("/short-menu", "/same"), page("/short-menu")),
    "/hub": (page("/hub", "/step", "/dropped"), page("/hub", "/step", "/added")),
    "/lift": (page("/lift", "/nudged"), page("/lift", "/step")),
}
HOME = [*EDITS, *ANSWERS, *FILLERS, "/same", "/barred"]


def state(later):
    routes = {path: page(path) for path in (*FILLERS, "/same", "/barred", "/sunk", "/nudged", "/dropped", "/added")}
    routes |= {path: page(path, **edits[later]) for path, edits in EDITS.items()}
    routes |= {path: answers[later] for path, answers in ANSWERS.items()}
    return routes | {
        "/": page("/", *HOME, *([] if later else ["/sunk"])),
        "/step": page("/step", "/sunk", "/nudged"),
        "/robots.txt": text("User-agent: *\nDisallow: /private\n" + "Disallow: /barred\n" * later),
        "/sitemap.xml": urlset("/", "/same", *([] if later else ["/filler0"])),
    }


SITE = Site(state(later=True), {"render": "html"}, earlier=state(later=False))

EXAMPLES = [
    OnSite("became-non-indexable", SITE, ["/hidden", "/folded", "/barred"], ["/retired", "/broken"], "noindex"),
    OnSite("became-indexable", SITE, ["/shown", "/mended"], ["/added", "/same"], "before: noindex"),
    OnSite("became-broken", SITE, ["/broken"], ["/always-broken", "/retired", "/guarded"], "404"),
    OnSite("canonical-changed", SITE, ["/repointed"], ["/self", "/folded"], "after: /filler0"),
    OnSite("redirect-target-changed", SITE, ["/rerouted"], ["/steady", "/retired"], "before: /same"),
    OnSite("title-changed", SITE, ["/title", "/titled"], ["/broken", "/same"], "before: Before; after: After"),
    OnSite("description-changed", SITE, ["/description"], ["/title"], "after: Something else"),
    OnSite("h1-changed", SITE, ["/h1"], ["/title"], "after: Another"),
    OnSite("content-changed", SITE, ["/rewritten"], ["/touched"], "alike: 0%"),
    OnSite("depth-changed", SITE, ["/sunk"], ["/nudged"], "before: 1; after: 3"),
    OnSite("link-counts-changed", SITE, ["/menu"], ["/short-menu", "/"], "outlinks before: 5; outlinks after: 0"),
    OnSite("schema-types-changed", SITE, ["/lost-type"], ["/more-types"], "Person"),
    OnSite("robots-txt-changed", SITE, ["/"], ["/same"], "added: Disallow: /barred"),
    OnSite("sitemap-membership-changed", SITE, ["/"], ["/same"], "dropped: 1; such as: /filler0"),
]

test_rule = rule_test(EXAMPLES)
