"""reports/ against the rules. The catalogue's own test shows that each variant gets the verdict that it expects."""

import re
from pathlib import Path

import pytest

from verifier.rules.catalogue import select

REPORTS = Path(__file__).parents[2] / "reports"
RULES = select([])
STALE = "reports/ is stale: run `make reports`"


def test_there_is_a_page_for_each_rule_and_no_other():
    assert {path.stem for path in REPORTS.glob("*.md")} == {"README", *(rule.name for rule in RULES)}, STALE


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_page_has_todays_rule_and_verdicts(rule):
    page, index = ((REPORTS / f"{name}.md").read_text(encoding="utf-8") for name in (rule.name, "README"))
    assert rule.file.text.strip() in page, STALE
    for variant in rule.variants:
        verdict = f"refuted ({variant.expected})" if variant.expected else "proved"
        row = f"| `{variant.name or rule.name}` | {variant.expected or 'proved'} | {verdict} |"
        assert row in page and row in index, STALE


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_formula_starts_with_a_few_lines_in_the_programs_names(rule):
    page = (REPORTS / f"{rule.name}.md").read_text(encoding="utf-8")
    formulas = re.findall(r"^formula:\n\n```text\n(.*?)\n```", page, re.DOTALL | re.MULTILINE)
    assert len(formulas) == page.count("\nprecondition:\n"), STALE
    assert all(len(each.splitlines()) <= 12 and not re.search(r"cell\.\d|\.poison", each) for each in formulas)
