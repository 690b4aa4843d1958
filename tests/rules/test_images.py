import pytest

from tests.rules.assets import ASSETS
from tests.rules.examples import OnPage, OnSite, rule_test

PIXEL = '<img src="/count" width="1" height="1">'
GALLERY = "".join(f"<a href=/{number}><img src={number}.png></a>" for number in range(20))
EXAMPLES = [
    OnPage(
        "image-alt-missing",
        ["<img src=a alt=''><img src=b>", "<a href=/x><img src=b></a><a href=/x>Shop</a>"],
        [
            "<img src=a alt=''>",
            "<img src=a alt>",
            "<img src=a alt=' '>",
            PIXEL,
            "<img>",
            "<a href=/x><img src=b></a>",
            GALLERY,
        ],
        "/b",
    ),
    OnPage("image-alt-whitespace", "<img src=a alt=' '>", ["<img src=a alt=''>", "<img src=a>"], "/a"),
    OnPage(
        "image-alt-too-long",
        f"<img src=a alt='{'я' * 101}'>",
        [f"<img src=a alt='{'я' * 100}'>", f"<img src=a alt='A{' ' * 100}dog'>"],
        "101",
    ),
    OnPage(
        "image-no-dimensions",
        ["<img src=a><img src=b>", "<img src=a width=5>"],
        ["<img src=a width=5 height=5>", "<img src=a style='aspect-ratio: 2'>", "<img src=a width=0>"],
        "images: 2",
    ),
    OnPage("picture-without-img", "<picture><source srcset=a></picture>", "<picture><img src=a></picture>"),
    OnSite("image-too-heavy", ASSETS, ["/heavy", "/huge"], ["/old", "/unknown", "/gif", "/candidate"], "200001"),
    OnSite("image-old-format", ASSETS, ["/old", "/alts"], ["/modern", "/negotiated", "/heavy"], "image/jpeg"),
    OnSite("animated-gif-heavy", ASSETS, ["/gif"], ["/huge"], "500001"),
]
test_rule = rule_test(EXAMPLES)


@pytest.fixture(params=["sqlite", "mysql"])
def audit(request):
    return ASSETS.audit(request.param, request)


def cells(audit, table, source, *columns):
    return [tuple(row[column] for column in columns) for row in audit.table(table) if row["source"] == source]


def test_each_img_has_a_row(audit):
    assert cells(audit, "images", "/alts", "url", "alt_state", "width", "height", "status", "lazy") == [
        ("/ok.png", "empty", "", "", "200", "false"),
        ("/moved.png", "missing", "", "", "301", "false"),
        ("/gone.png", "whitespace", "", "", "404", "false"),
        ("/old.jpg", "present", "40", "30", "200", "true"),
        ("", "present", "", "", "", "false"),
    ]


def test_an_empty_alt_is_not_a_missing_one(audit):
    missing = [(issue["url"], issue["target"]) for issue in audit.issues if issue["rule"] == "image-alt-missing"]
    assert missing == [("/alts", "/moved.png")]


def test_every_source_of_a_picture_is_checked(audit):
    assert cells(audit, "images", "/modern", "url", "bytes", "candidates") == [("/old.jpg", "200000", "/small /small2")]
    assert cells(audit, "resources", "/modern", "url", "kind", "status", "bytes") == [
        ("/old.jpg", "image", "200", "200000"),
        ("/small", "image", "200", "10"),
        ("/small2", "image", "200", "10"),
    ]


def test_resources_are_listed_by_kind(audit):
    assert set(cells(audit, "resources", "/candidate", "url", "kind", "outcome")) == {
        ("/ok.png", "image", "fetched"),
        ("/huge.jpg", "image", "fetched"),
        ("/big.pdf", "document", "fetched"),
    }


def test_an_unknown_size_is_an_empty_cell(audit):
    for table in ("images", "resources"):
        assert cells(audit, table, "/unknown", "status", "bytes") == [("200", "")]


def test_data_urls_are_not_stored(audit):
    assert "base64" not in str([audit.table(name) for name in ("images", "resources", "issues")])


def test_a_very_heavy_image_is_a_warning(audit):
    severities = {issue["url"]: issue["severity"] for issue in audit.issues if issue["rule"] == "image-too-heavy"}
    assert severities == {"/heavy": "notice", "/huge": "warning"}
