from hypothesis import given
from hypothesis import strategies as st

from seoaudit.analysis.score import scores
from seoaudit.rules.registry import load_rules
from tests.support.server import html

RULES = load_rules()
ISSUE = st.fixed_dictionaries(
    {
        "rule": st.sampled_from(sorted(name for name, rule in RULES.items() if not rule.baseline)),
        "severity": st.sampled_from(["error", "warning", "notice"]),
        "category": st.sampled_from(["links", "content"]),
        "urls": st.integers(1, 120),
    }
)


@given(st.lists(ISSUE, max_size=8), ISSUE)
def test_one_more_finding_never_raises_a_score(issues, more):
    before, categories = scores([*issues, more], RULES, 100)
    for worse in ([*issues, more | {"urls": more["urls"] + 1}], [*issues, more, more | {"rule": "another"}]):
        after, after_categories = scores(worse, RULES, 100)
        assert 0 <= after <= before <= 100 and all(after_categories[name] <= categories[name] for name in categories)


@given(st.lists(ISSUE, max_size=8))
def test_the_size_of_a_site_does_not_matter(issues):
    larger = [issue | {"urls": issue["urls"] * 1024} for issue in issues]
    assert scores(larger, RULES, 102_400) == scores(issues, RULES, 100)


@given(st.lists(ISSUE, max_size=8), ISSUE)
def test_a_change_since_the_baseline_costs_nothing(issues, change):
    assert scores([*issues, change | {"rule": "became-broken"}], RULES, 100) == scores(issues, RULES, 100)


@given(st.lists(ISSUE, max_size=8))
def test_only_errors_and_warnings_cost_points(issues):
    assert (scores(issues, RULES, 10**6)[0] == 100) == all(issue["severity"] == "notice" for issue in issues)


def test_a_site_that_is_wholly_noindex_scores_badly(work, serve):
    head = "<meta name=robots content=noindex>"
    site = serve({"/": html("/a", "/b", head=head), "/a": html("/", head=head), "/b": html("/", head=head)})
    assert work.crawl(site).summary["score"] <= 25
