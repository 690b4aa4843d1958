from tests.rules.examples import OnPage, OnSite, rule_test
from tests.rules.sites import FAULTY

TIED = ["/en", "/de", "/part1", "/part2", "/list", "/list?page=2", "/list/page/3/", "/copy"]
UNSEEN = ['<div id="root"></div><script src="/app.js"></script>', {"html": "<p>Gone", "status": 404}]
NOINDEX = '<meta name="robots" content="noindex">'
PROSE = f"<p>{'word ' * 320}</p>"


def title(text):
    return f"<title>{text}</title>"


def described(text):
    return f'<meta name="description" content="{text}">'


STRAY = f"<head><foo></foo>{title('A')}{described('d')}</head>"
ICON = title("A") + "<body><svg><title>B</title></svg>"

EXAMPLES = [
    OnPage("title-empty", title(" "), [title("A"), "<p>"]),
    OnPage("title-multiple", title("A") + title("B"), ICON, "A, B"),
    OnPage("title-outside-head", [STRAY, "<p>" + title("A")], [ICON, title("A") + "<p>" + title("B")], "foo"),
    OnPage("title-too-long", title("a" * 61), [title("a" * 60), title("ที่" * 30), NOINDEX + title("a" * 61)], "61"),
    OnPage(
        "title-too-short",
        [title("Shoes"), title("首页")],
        [title("a" * 30), title("北京今日天气预报与空气质量"), title(""), title("Untitled")],
        "Shoes",
    ),
    OnPage("title-too-wide", [title("W" * 40), title("東" * 29)], [title("i" * 60), title("W" * 61)], "755"),
    OnPage("title-equals-h1", title("Tea") + "<h1>TEA</h1>", [title("Tea") + "<h1>Green tea</h1>", "<h1></h1>"]),
    OnPage("title-equals-description", title("Tea") + described("Tea"), title("") + described("")),
    OnPage(
        "title-placeholder",
        [title("Untitled Document"), title("{{ page.title }} | Shop"), title("%%title%% %%sep%%")],
        [title("Why {{ name }} stays blank"), title("undefined - Glossary"), title("Untitled") + "<h1>Untitled</h1>"],
    ),
    OnPage("description-empty", described(" "), [described("A"), "<p>", described("") + described("A")]),
    OnPage("description-multiple", described("A") + described("B"), described("A"), "A, B"),
    OnPage("description-outside-head", STRAY, described("d"), "foo"),
    OnPage("description-too-long", described("a" * 156), described("a" * 155), "156"),
    OnPage("description-too-short", described("Tea"), [described("a" * 70), described("茶" * 30), described("")]),
    OnPage("description-too-wide", described("茶" * 80), [described("茶" * 70), described("W" * 156)], "1120"),
    OnPage("h1-empty", "<h1> </h1>", ["<h1></h1><h1>Real</h1>", '<h1><img alt="Logo"></h1>', "<p>"]),
    OnPage("h1-multiple", ["<h1>A</h1><h1>B</h1>", "<h1></h1><h1>Real</h1>"], "<h1>A</h1><h2>B</h2>", "A, B"),
    OnPage("h1-too-long", f"<h1>{'a' * 71}</h1>", [f"<h1>{'a' * 70}{mark}</h1>" for mark in ("", "¶")], "71"),
    OnPage("h1-only-image-alt", '<h1><img alt="Logo"></h1>', '<h1><img alt="Logo">Tea</h1>', "Logo"),
    OnPage(
        "h1-not-first",
        "<h2>Early</h2><h1>A</h1>",
        [
            "<h2>Alone</h2>",
            "<nav><h3>Menu</h3></nav><h1>A</h1>",
            f"<nav><h2>Menu</h2></nav><main><h1>A</h1>{PROSE}</main>",
        ],
        "Early",
    ),
    OnPage("heading-level-skipped", "<h1>A</h1><h3>B</h3>", "<h1>A</h1><h2>B</h2><h3>C</h3><h1>D</h1>", "h3 B"),
    OnPage("h2-missing", PROSE, ["<p>Few words", "<h2>A</h2>" + PROSE, "<h1>A</h1><h3>B</h3>" + PROSE], "320"),
    OnPage("title-missing", ["<p>Text", "<svg><title>Icon</title></svg>"], [title("A"), STRAY, *UNSEEN]),
    OnPage("description-missing", "<p>Text", ['<meta name="Description" content="A">', STRAY, *UNSEEN]),
    OnPage("h1-missing", "<h2>Lesser</h2>", ['<h1><img alt="Logo"></h1>', "<h1></h1><h1>Real</h1>", *UNSEEN], "Lesser"),
    *(
        OnSite(f"{part}-duplicate", FAULTY, ["/same1", "/same2"], TIED, "other pages: 1; such as: /same2")
        for part in ("title", "description", "h1")
    ),
]
test_rule = rule_test(EXAMPLES)
