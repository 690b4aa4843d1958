from tests.rules.examples import OnPage, OnSite, Site, rule_test
from tests.rules.sites import FAULTY
from tests.support.server import Reply, html

DESCRIPTION = '<meta name="description" content="d">'
EARLY, LATE = f"<head><foo></foo>{DESCRIPTION}</head>", f"<head>{DESCRIPTION}<foo></foo></head>"
UNDECLARED = {"headers": {"content-type": "text/html"}}
# One icon is gone, but the other could not be checked.
GUARDED_ICON = Site(
    {
        "/": html(head='<link rel="icon" href="/gone.png"><link rel="icon" href="/guarded.png">'),
        "/guarded.png": Reply(status=403),
    }
)

SHELL = "<div id=root></div><script src=/app.js></script>"
EXAMPLES = [
    OnPage(
        "head-closed-early", EARLY, [LATE, f"<head></head><body>{DESCRIPTION}"], "foo outside the head: description"
    ),
    OnPage(
        "head-invalid-element",
        LATE,
        [EARLY, "<title>A</title><p>Text", "<title>A</title><div></div><body><script>'</head>'</script>"],
        "foo",
    ),
    OnPage(
        "head-noscript-content",
        "<head><noscript><img src=a></noscript></head>",
        [
            "<head><noscript><style>a{}</style></noscript></head>",
            '<head><noscript><!-- <img> --><link href="/?to=<name>"></noscript></head>',
            "<body><noscript><img src=a></noscript>",
        ],
        "img",
    ),
    OnPage("doctype-missing", "<html><p>", "<!-- note --><!DOCTYPE html><p>"),
    OnPage(
        "charset-missing",
        [UNDECLARED | {"html": f"<!--{' ' * 1024}--><meta charset=utf-8>"}, UNDECLARED | {"html": "<p>"}],
        ["<p>", UNDECLARED | {"html": "<meta charset=utf-8>"}, UNDECLARED | {"html": "\ufeff<p>"}],
        "too late",
    ),
    OnPage(
        "charset-conflict",
        ["<meta charset=koi8-r>", {"html": b"<p>caf\xe9 noir"}],
        [
            "<meta charset=UTF8>",
            {"html": "<meta charset=cp1252>", "headers": {"content-type": "text/html;charset=latin1"}},
        ],
        "koi8-r",
    ),
    OnPage("base-invalid", ['<base href="http://[x">', '<base href="">'], ['<base href="/a/">', "<base target=_top>"]),
    OnPage("base-multiple", '<base href="/a/"><base href="/b/">', '<base href="/a/"><base target=_top>', "/b/"),
    OnPage("duplicate-element-id", "<p id=x><p id=x>", ["<p id=x><p id=X>", '<p id=""><p id="">'], "x"),
    OnPage("obsolete-plugin", ['<embed src="a.swf">', "<applet></applet>"], '<embed src="a.pdf">', "a.swf"),
    OnPage(
        "ajax-crawling-scheme",
        ['<meta name="fragment" content="!">', {"html": "<p>", "url": "https://example.com/?_escaped_fragment_=a"}],
        "<p>_escaped_fragment_=",
    ),
    OnPage(
        "js-empty-shell",
        SHELL,
        [f"<meta name=robots content=noindex>{SHELL}", SHELL.replace("</div>", "Welcome</div>"), "<div id=root></div>"],
        "empty mount point",
    ),
    OnSite("favicon-missing", FAULTY, ["/"], GUARDED_ICON, "/favicon.ico is an HTML page"),
]
test_rule = rule_test(EXAMPLES)
