import pkgutil
from importlib import import_module

import pytest

import tests.rules
from seoaudit.rules.registry import load_rules

RULES = {name: rule for name, rule in load_rules().items() if rule.check.__module__.startswith("seoaudit.")}


def test_every_rule_has_an_example_and_a_near_miss():
    names = [module.name for module in pkgutil.iter_modules(tests.rules.__path__)]
    examples = [e for name in names for e in getattr(import_module(f"tests.rules.{name}"), "EXAMPLES", [])]
    assert RULES.keys() - {example.rule for example in examples if example.fires and example.spares} == set()


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_every_rule_says_why_and_how_to_fix(rule):
    assert rule.title != rule.id and rule.why and rule.fix
