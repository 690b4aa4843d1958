from tests.rules.examples import OnSite, rule_test
from tests.rules.test_robots import HOSTS, SOUND

EXAMPLES = [
    OnSite("ai-search-bot-blocked", HOSTS, ["/"], SOUND, "agents: OAI-SearchBot;"),
    OnSite("ai-token-retired", HOSTS, ["/"], SOUND, "anthropic-ai"),
    OnSite("llms-txt-invalid", HOSTS, ["/"], SOUND, "dead links: 1"),
]
test_rule = rule_test(EXAMPLES)
