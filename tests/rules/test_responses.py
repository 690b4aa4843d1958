import pytest

from seoaudit.model import Reason
from seoaudit.rules.responses import not_found_wording
from tests.rules.examples import OnPage, OnSite, rule_test
from tests.rules.sites import FAULTY, NAMED, canonical

FILLER = f"<style>{' ' * 2**21}</style>"
CHALLENGE = {"status": 403, "headers": {"cf-mitigated": "challenge"}}
PDF = {"html": "%PDF-1.7", "headers": {"content-type": "application/pdf"}}


def statuses(*codes):
    return [{"status": code} for code in codes]


EXAMPLES = [
    OnPage("internal-404", statuses(404, 410), statuses(200, 400), "404"),
    OnPage("internal-4xx", statuses(400, 451), statuses(401, 403, 404, 429), "400"),
    OnPage("internal-forbidden", statuses(401, 403), CHALLENGE, "401"),
    OnPage("internal-5xx", statuses(500, 503), [CHALLENGE | {"status": 503}, {"status": 999}], "500"),
    OnPage("internal-timeout", {"reason": Reason.TIMEOUT}, {"reason": Reason.CONNECTION}, "timeout"),
    OnPage("internal-connection-failed", {"reason": Reason.CONNECTION}, {"reason": Reason.TIMEOUT}, "connection"),
    OnPage("crawl-rate-limited", statuses(429), CHALLENGE | {"status": 429}, "429"),
    OnPage("crawl-challenged", CHALLENGE, statuses(403), "403"),
    OnPage("empty-response", [""], ["<p>", {"status": 204}, {"reason": Reason.STATUS_ONLY}]),
    OnPage(
        "content-type-mismatch",
        ["%PDF-1.7", {"html": "<html>", "headers": {"content-type": []}}, PDF | {"html": "<html>"}],
        [PDF, "<html>", {"html": "<html>", "headers": {"content-type": "text/plain"}}],
        "application/pdf",
    ),
    OnPage("html-over-fetch-limit", FILLER, ["<p>", FILLER + canonical("/")], "limit"),
    OnPage(
        "key-markup-past-fetch-limit", [FILLER + canonical("/"), FILLER + "<h1>A"], canonical("/") + FILLER, "canon"
    ),
    OnPage("pdf-over-fetch-limit", PDF | {"size": 2**26 + 1}, [PDF | {"size": 2**26}, PDF | {"size": None}]),
    OnSite("soft-404", FAULTY, ["/soft", "/soft-twin"], ["/ok", "/gone"], "Page not found"),
    OnSite("missing-page-returns-200", FAULTY, ["/"], NAMED, "200"),
    OnSite("resource-over-fetch-limit", FAULTY, ["/heavy"], ["/light"], "big.js"),
    OnSite("crawl-incomplete", NAMED, ["http://shop.test/"], FAULTY, "max_pages"),
    OnSite("host-variants-not-unified", NAMED, ["http://shop.test/"], FAULTY, "http://www.shop.test"),
]
test_rule = rule_test(EXAMPLES)


@pytest.mark.parametrize("title", ["404", "404 Not Found", "Shop - Seite nicht gefunden", "Oops! Page not found."])
def test_an_error_message_reads_as_not_found(title):
    assert not_found_wording(title) == title


@pytest.mark.parametrize("title", ["How to fix a page not found error", "Peugeot 404", "Rooms: 404", "Lost and found"])
def test_a_mention_does_not_read_as_not_found(title):
    assert not_found_wording(title) is None
