import random

from tests.rules.examples import OnPage, OnSite, Site, rule_test
from tests.support.prose import prose
from tests.support.server import html


def article(text, head="", around=""):
    return html("/", head=head, body=f"<nav>{around}</nav><main><p>{text}</p></main>")


def translation(text):
    tags = (f'<link rel=alternate hreflang=en-{x} href="ORIGIN/{x}{text[0]}">' for x in ("gb", "us"))
    return article(text[1], "".join(tags))


CHINESE = "".join(random.Random(1).choices([chr(0x4E00 + n) for n in range(1500)], k=600))
TWIN = '<meta name=description content="One of a pair">'
PAGES = {
    "/one": article(prose(1) + " café ﬁn", TWIN, around="A menu"),
    "/copy": article(prose(1).upper().replace(" ", "\n ") + " CAFE\u0301 FIN", TWIN, around="Another menu"),
    "/pointing": article(prose(1), '<link rel=canonical href="ORIGIN/one">'),
    "/hidden": article(prose(1), "<meta name=robots content=noindex>"),
    "/short": article(prose(2, 90), TWIN),
    "/short-copy": article(prose(2, 90)),
    "/first": article(prose(3)),
    "/near": article(prose(3, changed=50)),
    "/far": article(prose(3, changed=12)),
    "/zh": article(CHINESE),
    "/zh-near": article(CHINESE[:300] + "天地玄黄" + CHINESE[304:]),
    "/gb1": translation((1, prose(4))),
    "/us1": translation((1, prose(4))),
    "/gb2": translation((2, prose(5))),
    "/us2": translation((2, prose(5, changed=100))),
    "/list": article(prose(6)),
    "/list?page=2": article(prose(6, changed=100)),
    "/about": article(prose(7)),
    "/About/index.html": article(prose(7)),
    "/Perl": article(prose(8)),
    "/perl": article(prose(9)),
    **{f"/news/{n}": article(prose(10 + n, 900)) for n in range(5)},
    "/news/empty": article(prose(20, 30)),
    "/news/brief": article(prose(21, 210)),
}
SITE = Site({"/": html(*PAGES, "/more"), "/more": html("/first", "/zh", "/about"), **PAGES})
LOREM = "Lorem ipsum dolor sit amet, consectetur."
EXAMPLES = [
    OnSite("content-exact-duplicate", SITE, ["/one", "/copy"], ["/pointing", "/hidden", "/short", "/gb1", "/about"]),
    OnSite(
        "content-near-duplicate", SITE, ["/near", "/zh-near"], ["/far", "/us2", "/list?page=2"], "/first similarity: 9"
    ),
    OnSite("url-variant-duplicate", SITE, ["/About/index.html"], ["/Perl", "/perl"], "/about"),
    OnSite("content-thin-for-template", SITE, ["/news/empty"], ["/news/brief"], "median of siblings: 900"),
    OnPage("content-thin", article(prose(1, 199)), [article(prose(1, 200)), article(CHINESE)], "words: 199"),
    OnPage("content-placeholder", article(LOREM), [article("Why use lorem ipsum?"), article(f"<code>{LOREM}</code>")]),
    OnPage(
        "content-mojibake",
        [article(text.encode().decode("cp1252", "ignore")) for text in ("a café", "it’s", "привет", "日本語")],
        [article(text) for text in ("a café in SÃO PAULO", "“IRMÃ” âge", "In UTF-8, é may show as Ã©")],
        "cafÃ©",
    ),
]
test_rule = rule_test(EXAMPLES)


def test_a_page_is_called_thin_once(request):
    thin = SITE.audit("sqlite", request).found("content-thin")
    assert "/short" in thin and "/news/empty" not in thin


def test_a_copy_is_not_also_reported_for_each_tag_that_it_shares(request):
    assert SITE.audit("sqlite", request).found("description-duplicate") == {"/short"}


def test_a_near_copy_says_which_text_was_compared(request):
    issues = SITE.audit("sqlite", request).issues
    assert any("compared: content area" in x["detail"] for x in issues if x["rule"] == "content-near-duplicate")
