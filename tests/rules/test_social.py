from tests.rules.examples import OnPage, OnSite, Site, rule_test
from tests.rules.sites import canonical
from tests.support.server import Reply, html, text

URL, IMAGE = "https://example.com/page", "https://example.com/a.png"


def tags(prefix, **fields):
    return "".join(f'<meta property="{prefix}:{k.replace("_", ":")}" content="{v}">' for k, v in fields.items())


FULL = tags("og", title="Tea", type="website", image=IMAGE, url=URL)
LARGE = tags("twitter", card="summary_large_image")
PAGES = {f"/{name}": html(head=tags("og", image=f"ORIGIN/{name}.png")) for name in ("fine", "gone", "shut")}
SITE = Site(PAGES | {"/": html(*PAGES), "/fine.png": text("x", "image/png"), "/shut.png": Reply(status=403)})

EXAMPLES = [
    OnPage("og-missing", LARGE, [tags("og", title="Tea"), '<meta name="robots" content="noindex">']),
    OnPage("og-incomplete", tags("og", title="Tea", image=""), [FULL, "<p>"], "og:image"),
    OnPage(
        "og-url-not-canonical",
        canonical(URL) + tags("og", url=URL + "/"),
        [canonical(URL) + tags("og", url=URL + "#top"), tags("og", url=URL + "/")],
    ),
    OnPage(
        "og-image-unusable",
        [tags("og", image=IMAGE, image_width=199), tags("og", image="/a.png")],
        [FULL, tags("og", image=IMAGE, image_width=200, image_height="auto")],
        "199",
    ),
    OnSite("og-image-broken", SITE, ["/gone"], ["/fine", "/shut"], "404"),
    OnPage("twitter-card-missing", FULL, LARGE),
    OnPage(
        "twitter-card-incomplete",
        LARGE + tags("og", title="Tea"),
        [LARGE + FULL, tags("twitter", card="summary", title="Tea"), "<p>"],
        "twitter:image",
    ),
]
test_rule = rule_test(EXAMPLES)
