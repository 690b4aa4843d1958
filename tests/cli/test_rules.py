from seoaudit.rules.registry import load_rules
from tests.support.server import html

CONFIG = """
[thresholds]
title_max_chars = 5
title_min_chars = 0
[rules]
h1-missing = { severity = "error" }
title-duplicate = { enabled = false }
[[overrides]]
urls = ["/old/*"]
thresholds.title_max_chars = 50
rules.h1-missing = { enabled = false }
rules.title-duplicate = { enabled = true }
"""


def test_rules_are_listed_and_explained(work):
    listed = {line.split()[0] for line in work.seoaudit("rules").stdout.splitlines()}
    explained = work.seoaudit("rules", "content-thin").stdout

    assert listed >= {name for name, rule in load_rules().items() if rule.check.__module__.startswith("seoaudit.")}
    assert load_rules()["content-thin"].fix in explained and "content_min_words = 200" in explained
    assert "did you mean 'content-thin'" in work.seoaudit("rules", "content-thn").stderr


def test_analyse_applies_a_config_without_a_request(work, serve):
    site = serve({"/": html("/old/a"), "/old/a": html("/")})
    before = work.crawl(site, out="out")
    score, too_long, requests = before.summary["score"], before.found("title-too-long"), len(site.seen)
    work.write("audit.toml", CONFIG)
    after = work.seoaudit("analyse", 1, "--config", "audit.toml", origin=site.origin)

    assert (too_long, after.found("title-too-long"), after.found("title-duplicate")) == (set(), {"/"}, {"/old/a"})
    assert [(x["url"], x["severity"]) for x in after.issues if x["rule"] == "h1-missing"] == [("/", "error")]
    assert after.summary["score"] < score and len(site.seen) == requests
