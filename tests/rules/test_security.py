from datetime import UTC, datetime, timedelta

import pytest
import trustme

from seoaudit.rules.security.headers import missing_flags
from seoaudit.testing import check
from tests.rules.assets import ASSETS, img, script
from tests.rules.examples import OnPage, OnSite, Site, rule_test
from tests.support.server import Reply, html

AUTHORITY = trustme.CA()
CARELESS = {
    "Server": "nginx/1.18.0",
    "Set-Cookie": "visit=1; Path=/",
    "Referrer-Policy": "no-referrer, unsafe-url",
    "Strict-Transport-Security": "max-age=0",
    "Content-Security-Policy-Report-Only": "frame-ancestors 'none'",
}
CAREFUL = {
    "Server": "AmazonS3",
    "Set-Cookie": "visit=1; secure; httponly; samesite=lax",
    "Referrer-Policy": "unsafe-url, same-origin",
    "Strict-Transport-Security": "max-age=31536000",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def trusting(site, work):
    work.env["SSL_CERT_FILE"] = str(work.write("authority.pem", AUTHORITY.cert_pem.bytes()))
    return {}


def claiming_https(site, work):
    """The crawl starts on http, and the links name the same port with https."""
    site.origin = site.origin.replace("http:", "https:")
    return {}


def secure_site(headers, authority=AUTHORITY, options=trusting, days=90):
    certificate = authority.issue_cert("127.0.0.1", not_after=datetime.now(UTC) + timedelta(days=days))
    routes = {"/": Reply(html("/a"), headers=headers), "/a": Reply(html(), headers=CARELESS)}
    return Site(routes, options, {"certificate": certificate})


def on(url, html="<p>"):
    return {"html": html, "url": url}


LAX, STRICT = secure_site(CARELESS, days=5), secure_site(CAREFUL)
UNTRUSTED = secure_site(CAREFUL, trustme.CA(), {"insecure": "on"}, days=5)
NO_TLS = Site({"/": html("ORIGIN/b", "ORIGIN/a")}, claiming_https)
PUBLIC = "http://example.com/"
LOCAL = [f"http://{host}/" for host in ("127.0.0.1:8000", "[::1]", "10.0.0.5", "localhost", "shop.localhost")]
PLAIN_FORM = f'<form action="{PUBLIC}send"></form>'
UPGRADE = '<meta http-equiv="Content-Security-Policy" content="upgrade-insecure-requests">'

EXAMPLES = [
    OnPage("page-on-http", on(PUBLIC), ["<p>", on(PUBLIC) | {"status": 404}, *map(on, LOCAL)], "example.com"),
    OnPage(
        "mixed-content",
        [script(PUBLIC) + "word " * 300, img(PUBLIC), f'<iframe src="{PUBLIC}"></iframe>'],
        [
            img("//example.com/a"),
            UPGRADE + img(PUBLIC),
            on(PUBLIC, img(PUBLIC)),
            f'<meta property="og:image" content="{PUBLIC}a.png"><a href="{PUBLIC}a.pdf">Report</a>',
        ],
        "script",
    ),
    OnPage(
        "form-posts-to-http",
        [PLAIN_FORM, on(LOCAL[0], PLAIN_FORM)],
        ["<form>", UPGRADE + PLAIN_FORM, on(PUBLIC, PLAIN_FORM), *(on(url, "<form action=/send>") for url in LOCAL)],
        "/send",
    ),
    OnPage("form-on-http", on(PUBLIC, "<form>"), ["<form>", on(PUBLIC), *(on(url, "<form>") for url in LOCAL)]),
    OnSite("hsts-missing", LAX, ["/"], STRICT, "max-age=0"),
    OnSite("hsts-missing", LAX, ["/"], ASSETS),
    OnSite("csp-missing", LAX, ["/"], STRICT, "absent"),
    OnSite("nosniff-missing", LAX, ["/"], STRICT, "absent"),
    OnSite("framing-unrestricted", LAX, ["/"], STRICT, "absent"),
    OnSite("referrer-policy-weak", LAX, ["/"], STRICT, "unsafe-url"),
    OnSite("server-version-exposed", LAX, ["/"], STRICT, "nginx/1.18.0"),
    OnSite("cookie-flags-missing", LAX, ["/"], STRICT, "visit lacks Secure and HttpOnly and SameSite"),
    OnSite("tls-certificate-invalid", UNTRUSTED, ["/"], STRICT, "certificate"),
    OnSite("tls-handshake-failed", NO_TLS, ["/a"], UNTRUSTED, "cause"),
    OnSite("tls-certificate-expiring", LAX, ["/"], STRICT, "expires"),
    OnSite("tls-certificate-expiring", LAX, ["/"], UNTRUSTED),
]
test_rule = rule_test(EXAMPLES)


def test_a_password_field_on_http_is_an_error():
    assert [x.severity for x in check("form-on-http", "<form><input type=password>", url=PUBLIC)] == ["error"]


@pytest.mark.parametrize(
    ("cookie", "flags"),
    [
        ("id=", ["HttpOnly", "SameSite"]),
        ("XSRF-TOKEN=; SameSite=Lax", []),
        ("id=; Max-Age=0", []),
        ("id=; expires=Thu, 01 Jan 1970 00:00:00 GMT", []),
    ],
)
def test_a_cookie_needs_only_the_flags_that_it_can_use(cookie, flags):
    assert missing_flags(cookie, secure=False) == flags
