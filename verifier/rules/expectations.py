"""From the verdicts of a variant's instances to its own, and to whether that is what the rule expects."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping

from verifier.ir import IntegerType
from verifier.results import Kind, Result, Verdict
from verifier.rules.instances import Instance

Results = Mapping[Instance, Result]

UNDECIDED = (Verdict.UNSUPPORTED, Verdict.UNKNOWN, Verdict.BOUNDED)
# A variant has the first of these that one of its instances has.
_PRECEDENCE = (Verdict.REFUTED, *UNDECIDED, Verdict.PROVED, Verdict.VACUOUS)
_EVERYDAY_WIDTHS = (8, 16, 32, 64)


def verdict_of(results: Results) -> Verdict:
    verdicts = {result.verdict for result in results.values()}
    return next((verdict for verdict in _PRECEDENCE if verdict in verdicts), Verdict.VACUOUS)


def meets(expected: Kind | None, results: Results) -> bool | None:
    """None where the results leave it open."""
    verdict = verdict_of(results)
    if expected is None:
        return {Verdict.PROVED: True, Verdict.REFUTED: False}.get(verdict)
    if any(result.kind is expected for result in results.values()):
        return True
    is_open = verdict is Verdict.VACUOUS or any(result.verdict in UNDECIDED for result in results.values())
    return None if is_open else False


def representatives(expected: Kind | None, results: Results) -> list[Instance]:
    """The instances that show the variant's verdict best; two, where it takes shrinking to tell which does."""
    verdict = verdict_of(results)
    fitting = [instance for instance, result in results.items() if result.verdict is verdict]
    if not fitting:
        return []
    if verdict is not Verdict.REFUTED:
        # Sets grow, so the last proof is the most general. The first that is undecided is the easiest to study.
        order = reversed(fitting) if verdict is Verdict.PROVED else fitting
        return [
            min(order, key=lambda each: (not results[each].changed, verdict is Verdict.PROVED and _plainness(each)))
        ]
    ranks = {each: readability(expected, each, results[each]) for each in fitting}
    first, smallest = min(fitting, key=lambda each: ranks[each][:-1]), min(fitting, key=ranks.__getitem__)
    return list(dict.fromkeys([first, smallest]))


def readability(expected: Kind | None, instance: Instance, refutation: Result) -> tuple[int, ...]:
    """Less is better: the expected or a telling kind, no need, everyday types, elements, distinct parameters."""
    kind = -1 if refutation.kind is expected else list(Kind).index(refutation.kind or Kind.CRASH)
    inputs = [each.value for each in refutation.counterexample.inputs] if refutation.counterexample else []
    digits = max(map(len, re.findall(r"\d+", json.dumps(inputs))), default=0)
    return (
        kind,
        len(refutation.needs),
        is_odd(instance),
        "[]" in json.dumps(inputs),
        _plainness(instance)[1],
        digits,
    )


def _plainness(instance: Instance) -> tuple[bool, int]:
    """Less is better. Parameters that coincide make a special case, which hides what a rule is about."""
    values = [str(value) for value in instance.chosen.values()]
    return is_odd(instance), len(values) - len(set(values))


def is_odd(instance: Instance) -> bool:
    """Whether it has an integer type that few programs have."""
    return any(isinstance(type, IntegerType) and type.width not in _EVERYDAY_WIDTHS for _, type in instance.aliases)
