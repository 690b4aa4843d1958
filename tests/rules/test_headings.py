from tests.rules.examples import OnPage, OnSite, rule_test
from tests.rules.sites import FAULTY

TIED = ["/en", "/de", "/part1", "/part2", "/list", "/list?page=2", "/list/page/3/", "/copy"]
UNSEEN = ['<div id="root"></div><script src="/app.js"></script>', {"html": "<p>Gone", "status": 404}]

EXAMPLES = [
    OnPage("title-missing", ["<p>Text", "<svg><title>Icon</title></svg>"], ["<title>A</title>", *UNSEEN]),
    OnPage("description-missing", "<p>Text", ['<meta name="Description" content="A">', *UNSEEN]),
    OnPage("h1-missing", "<h2>Lesser</h2>", ['<h1><img alt="Logo"></h1>', *UNSEEN], "Lesser"),
    *(
        OnSite(f"{part}-duplicate", FAULTY, ["/same1", "/same2"], TIED, "other pages: 1; such as: /same2")
        for part in ("title", "description", "h1")
    ),
]
test_rule = rule_test(EXAMPLES)
