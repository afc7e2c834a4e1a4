"""Slips in a rule that would leave its proof with fewer instances than its author meant."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from verifier.errors import InputError
from verifier.rules.evaluation import Definitions, Scope, suggestion
from verifier.rules.instances import Choice
from verifier.rules.syntax import Node, Rule, Variant
from verifier.rules.values import is_fixed, show


def unknown_values(rule: Rule, variant: Variant, choices: Sequence[Choice], index_width: int) -> Iterator[str]:
    """Where a `when` compares a parameter with a value that is not in its set."""
    without_parameters = Definitions(rule.file, index_width, variant.lets, rule.lines, variant.name)
    for name, sign, other in _comparisons(variant):
        members = [chosen[name] for chosen in choices if name in chosen]
        if not members or not all(map(is_fixed, members)):
            continue
        known = dict.fromkeys(map(show, members))
        with suppress(InputError):  # the other side depends on a parameter too
            value = Scope(without_parameters, {}).value(other)
            for each in value if sign.endswith("in") else [value]:
                if show(each) not in known and each not in members:
                    hint = suggestion(show(each), known)
                    yield f"{rule.file.location(other.start)}: {name} is never `{show(each)}`{hint}"


def _comparisons(variant: Variant) -> Iterator[tuple[str, str, Node]]:
    """A name, a test for equality or membership, and its other side; in `when` and the definitions that it uses."""
    reached = list(variant.when)
    for root in reached:
        for node in root.walk():
            if node.kind == "name" and node.data in variant.lets and variant.lets[node.data] not in reached:
                reached.append(variant.lets[node.data])
            if node.kind == "comparison":
                for sign, left, right in zip(node.data, node.children, node.children[1:], strict=False):
                    sides = [(left, right)] * sign.endswith("in") + [(left, right), (right, left)] * (
                        sign in ("==", "!=")
                    )
                    yield from ((one.data, sign, other) for one, other in sides if one.kind in ("name", "type"))
