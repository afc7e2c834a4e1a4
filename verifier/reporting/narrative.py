"""What there is to say about one result."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from itertools import chain, repeat, zip_longest
from typing import TYPE_CHECKING

from verifier.findings import Finding, VariantRecord
from verifier.reporting.blocks import Block, Code, Facts, Folded, Grids, Listings, Paragraph, Table
from verifier.reporting.causes import caveat_of
from verifier.results import Counterexample, Json, Need, Verdict

if TYPE_CHECKING:
    from verifier.explaining import Explanation, Side

LONGEST_VALUE = 400  # characters; the JSON has the whole of it
BESIDE_A_GRID = 64

NEEDS = {
    Need.POISON_ARGUMENT: "an input is poison",
    Need.ALIASING: "two memref arguments or globals overlap",
    Need.HUGE_VALUE: "an input or a constant index is beyond 2^31",
    Need.BRANCH_ON_POISON: "control flow that depends on poison is undefined",
    Need.SPECULATED_PURE_OP: "an op that MLIR marks as pure can be undefined",
    Need.UNINITIALISED_MEMORY: "uninitialised elements are poison",
    Need.OPAQUE_OP: "an op without a model is observable, and may give anything",
    Need.UNDOCUMENTED_UB: "a case on which MLIR is silent is undefined",
    Need.NON_POSITIVE_STRIDE: "a stride of 0 or less is defined",
    Need.SIGNED_ZERO: "the sign of a zero counts",
    Need.LEAK: "a buffer that is no longer freed counts",
    Need.UNPASSED_MEMORY: "opaque code reads or writes an argument that it was not given",
}


def show(value: Json, longest: int = LONGEST_VALUE) -> str:
    if isinstance(value, dict) and value.keys() == {"shape", "first"}:
        return f"{'x'.join(map(str, value['shape']))} {show([*value['first'], '...'])}"
    if isinstance(value, dict) and "elsewhere" in value:
        value = _mostly(value["elsewhere"], value["exceptions"])
    text = value if isinstance(value, str) else json.dumps(value).replace('"', "")
    if len(text) > longest and isinstance(value, list):
        exceptions = [(index, x) for index, x in _elements(value) if repr(x) not in ("0", "0.0")]
        text = short if len(short := _mostly(0, exceptions)) <= longest else text
    return text if len(text) <= longest else text[:longest].rpartition(" ")[0] + " ..."


def _mostly(rest: Json, exceptions: list[Json]) -> str:
    usual = {0: "zeros", 1: "ones"}.get(rest) or f"{show(rest)} everywhere"
    listed = ", ".join(f"{index} = {show(value)}" for index, value in exceptions)
    return f"{usual}, but for {listed}" if exceptions else usual


def _elements(value: Json) -> list[tuple[list[int], Json]]:
    """Of nested lists, each with its index."""
    if not isinstance(value, list):
        return [([], value)]
    return [([at, *index], x) for at, inner in enumerate(value) for index, x in _elements(inner)]


def headline(finding: Finding) -> str:
    return (finding.explanation and finding.explanation.difference) or finding.result.reason


def has_details(finding: Finding) -> bool:
    """Whether there is more to say than fits in its row."""
    result = finding.result
    return result.verdict is Verdict.REFUTED or result.formula is not None or _has_passes(finding)


def _has_passes(finding: Finding) -> bool:
    """Where one pass made all the changes and is not refuted, the reason says all."""
    return finding.culprit is not None or sum(each.changed for each in finding.passes) > 1


def _passes(finding: Finding) -> Table:
    rows = []
    for number, each in enumerate(finding.passes, 1):
        if each.result is None or not each.changed:
            rows.append((str(number), each.name, "unchanged", ""))
        else:
            verdict = each.result.verdict.value + (f" ({each.result.kind})" if each.result.kind else "")
            rows.append((str(number), each.name, verdict, each.result.reason.partition("\n")[0]))
    marked = finding.passes.index(finding.culprit) if finding.culprit else None
    return Table("passes", ("", "pass", "verdict", "notes"), rows, marked)


def details(finding: Finding) -> list[Block]:
    explanation = finding.explanation
    blocks: list[Block] = [Paragraph(headline(finding))] if headline(finding) else []
    if facts := list(_facts(finding)):
        blocks.append(Facts(facts))
    if _has_passes(finding):
        blocks.append(_passes(finding))
    if explanation:
        blocks += _explained(explanation)
    return blocks + _formula(finding)


def _labelled(label: str, texts: Sequence[str]) -> list[tuple[str, str]]:
    return [("" if at else label, text) for at, text in enumerate(texts)]


def _facts(finding: Finding) -> Iterator[tuple[str, str]]:
    result, explanation = finding.result, finding.explanation
    if finding.variant:
        yield from _variant_facts(finding.variant)
    if example := result.counterexample:
        yield from _labelled("inputs", [f"{x.name}: {x.type} = {show(typed(x.value, x.type))}" for x in example.inputs])
    for name, results, side in _sides(example, explanation):
        if side and (fault := side.fault) and not (fault.condition in headline(finding) and name == "target"):
            yield name, f"{fault.what} at {fault.op}, line {fault.line}: {fault.condition}"
        if results:
            texts = [
                show(value, BESIDE_A_GRID if explanation and explanation.grids else LONGEST_VALUE) for value in results
            ]
            apart = len(texts) > 1 and any(isinstance(value, list | dict) for value in results)
            lines = [f"result {at} = {text}" for at, text in enumerate(texts)] if apart else [", ".join(texts)]
            yield from _labelled(f"{name} gives", lines)
    yield from _labelled("needs", [f"{need}: {NEEDS[need]}" for need in result.needs])
    is_in_row = result.verdict is Verdict.PROVED and bool(finding.passes)
    yield from _labelled("assumes", [] if is_in_row else result.assumptions)
    yield from _labelled("proved by", result.strategies)
    command = finding.invocation and finding.invocation.command(finding.key.file)
    made = {"pass": finding.pass_name, "pattern": finding.pattern, "caveat": caveat_of(finding), "command": command}
    for label, text in made.items():
        if text and result.verdict is Verdict.REFUTED:
            yield label, text
    if finding.reproducer:
        yield "reproducer", finding.reproducer.shows


def _sides(
    example: Counterexample | None, explanation: Explanation | None
) -> Iterator[tuple[str, list[Json], Side | None]]:
    yield "source", results_of(example, "source"), explanation.source if explanation else None
    yield "target", results_of(example, "target"), explanation.target if explanation else None


def results_of(example: Counterexample | None, side: str) -> list[Json]:
    values = getattr(example, side, [])
    return (
        [typed(value, type) for value, type in zip(values, chain(example.types, repeat("")), strict=False)]
        if example
        else []
    )


def typed(value: Json, type: str) -> Json:
    from verifier.semantics.small_floats import as_numbers  # slow to import, and only refutations need it

    return as_numbers(value, type)


def _variant_facts(variant: VariantRecord) -> Iterator[tuple[str, str]]:
    yield "instances", variant.counts
    if variant.parameters:
        yield "this one", ", ".join(f"{name} = {value}" for name, value in variant.parameters.items())
    if found := variant.suggested:
        values = [*found.parameters.items(), *((each["name"], show(each["value"])) for each in found.inputs)]
        yield "suggested", str(found)
        yield "which admits", ", ".join(f"{name} = {value}" for name, value in values)
    if variant.confirmed is not None:
        yield "real pass", "shows this counterexample too" if variant.confirmed else "does not show this counterexample"


def _explained(explanation: Explanation) -> list[Block]:
    source, target = explanation.source, explanation.target
    blocks: list[Block] = [Listings(source, target), *map(Grids, explanation.grids)]
    if source.calls or target.calls:
        pairs = list(zip_longest(source.calls, target.calls))
        rows = [(str((a or b).number), a.text if a else "no call", b.text if b else "no call") for a, b in pairs]
        marked = next((at for at, (a, b) in enumerate(pairs) if (a or b).differs), None)
        cut = max(source.call_count, target.call_count) > len(rows)
        ours, theirs = ("at least " * side.abridged + str(side.call_count) for side in (source, target))
        title = "opaque calls" + f" (the source makes {ours}, the target {theirs})" * cut
        blocks.append(Table(title, ("call", "source", "target"), rows, marked))
    for name, side in (("source", source), ("target", target)):
        blocks += [Table(f"{name}: {loop.op} on line {loop.line}", loop.columns, loop.rows) for loop in side.loops]
    return blocks


def _formula(finding: Finding) -> list[Block]:
    if (formula := finding.result.formula) is None:
        return []
    parts = {
        "precondition": formula.precondition or ("true",),
        "postcondition": formula.postcondition or ("true",),
        "where": formula.definitions,
    }
    whole: list[Block] = [Code(title, "\n".join(lines)) for title, lines in parts.items() if lines]
    when = [f"when   {', '.join(finding.variant.when)}"] if finding.variant and finding.variant.when else []
    short = "\n".join([*when, *formula.summary])
    return [Code("formula", short), Folded("the full formula", whole)] if formula.summary else whole
