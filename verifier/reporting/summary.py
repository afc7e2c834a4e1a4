"""What a whole run comes to, and one row for each result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from verifier.errors import Location
from verifier.findings import Finding, Run
from verifier.reporting.blocks import Block, Table
from verifier.reporting.causes import cause_of, caveat_of
from verifier.results import Verdict

UNCHANGED, UNOBSERVABLE = "unchanged", "unobservable"
GROUPS = (*(verdict.value for verdict in Verdict if verdict is not Verdict.PROVED), "proved", UNOBSERVABLE, UNCHANGED)

_ROWS_WITH_UNCHANGED = 20
_QUOTED_SKIPS = 5  # for each reason
_MOST_SUBJECTS = 20


def group_of(finding: Finding) -> str:
    """The verdict, with the proofs that say little apart."""
    result = finding.result
    if result.verdict is not Verdict.PROVED:
        return result.verdict.value
    return UNCHANGED if not result.changed else result.verdict.value if result.observable else UNOBSERVABLE


def counts(run: Run) -> dict[str, int]:
    found = Counter(map(group_of, run.findings))
    return {group: found[group] for group in GROUPS if found[group]}


def conclusion(run: Run) -> str:
    words = {UNOBSERVABLE: "proved with nothing to observe"}
    parts = [f"{count} {words.get(group, group)}" for group, count in counts(run).items()] or ["nothing was checked"]
    if (causes := len(set(map(cause_of, run.findings)) - {None})) < counts(run).get(Verdict.REFUTED, 0):
        parts[0] += f" ({causes} cause{'s' * (causes > 1)})"
    if run.skipped:
        parts.append(f"{len(run.skipped)} skipped")
    clauses = [", ".join(parts)]
    proofs = [each.result for each in run.findings if each.result.verdict is Verdict.PROVED and each.result.changed]
    if run.options.cross_check and proofs:
        clauses.append(f"{sum(proof.cross_checked > 0 for proof in proofs)} of {len(proofs)} proofs cross-checked")
    if variants := [finding.variant for finding in run.findings if finding.variant]:
        clauses.append(f"{sum(bool(variant.meets) for variant in variants)} of {len(variants)} as expected")
    if standings := Counter(finding.standing for finding in run.findings if finding.standing):
        clauses.append(", ".join(f"{count} {standing}" for standing, count in standings.items()))
    return "; ".join(clauses + ["interrupted"] * run.interrupted)


def listed(run: Run) -> list[Finding]:
    """A long run's unchanged functions are only counted."""
    everything = len(run.findings) <= _ROWS_WITH_UNCHANGED
    return [each for each in run.findings if everything or each.result.changed or each.standing or each.variant]


def title_of(finding: Finding) -> str:
    return finding.result.name + (f" after {finding.pass_name}" if finding.pass_name else "")


def place_of(finding: Finding) -> Location:
    """In the user's files."""
    return finding.result.location or Location(finding.key.file, finding.key.run_line or 1)


def verdict_of(finding: Finding) -> str:
    kind = finding.result.kind
    return group_of(finding).replace(UNOBSERVABLE, "proved") + (f" ({kind})" if kind else "")


def expectation_of(finding: Finding) -> str:
    if (variant := finding.variant) is None:
        return ""
    return "as expected" if variant.meets else f"EXPECTED {variant.expected}"


def notes_of(finding: Finding) -> list[str]:
    """What stands beside a verdict: for a proof its assumptions, and otherwise the reason."""
    result, variant = finding.result, finding.variant
    notes = [] if variant is None or variant.meets else [expectation_of(finding)]
    if result.verdict is Verdict.REFUTED and finding.culprit:
        notes.append(f"first wrong: pass {finding.passes.index(finding.culprit) + 1}, {finding.culprit.name}")
    if result.verdict is not Verdict.PROVED:
        where = f" (line {result.location.line})" if result.verdict is Verdict.UNSUPPORTED and result.location else ""
        notes.append(result.reason.partition("\n")[0] + where)
    elif result.changed:
        notes += [result.reason] * bool(finding.passes)
        notes += ["nothing to observe"] * (not result.observable)
        if result.cross_checked:
            notes.append(f"cross-checked on {result.cross_checked} input{'s' * (result.cross_checked > 1)}")
        if result.not_cross_checked:
            notes.append(f"not cross-checked: {result.not_cross_checked}")
    if result.verdict in (Verdict.PROVED, Verdict.BOUNDED, Verdict.VACUOUS):
        notes += [f"assumes {assumption}" for assumption in result.assumptions]
    if variant and variant.counts and result.verdict is not Verdict.REFUTED:
        notes += [f"instances: {variant.counts}", variant.covers and f"covers {variant.covers}"]
    if variant:
        notes += [f"warning: {text}" for text in variant.warnings]
        notes += [f"proved with `{variant.suggested}`"] * bool(variant.suggested)
    if variant and variant.equivalent is not None:
        notes.append("equivalent" if variant.equivalent else "refines one way only")
    if variant and (agreement := variant.agreement):
        total = agreement.agrees + agreement.differs + agreement.undecided + agreement.idle
        undecided = f" ({agreement.undecided} undecided)" if agreement.undecided else ""
        if agreement.idle < total:
            notes.append(f"the real pass agrees on {agreement.agrees} of {total} instances{undecided}")
        if agreement.idle:
            notes.append(f"the real pass did nothing on {agreement.idle} of {total} instances")
    if result.needs:
        notes.append(f"needs {', '.join(result.needs)}")
    if result.other_inputs:
        notes.append(f"a need is tolerated; without it: {result.other_inputs}")
    notes.append(caveat_of(finding))
    if finding.standing:
        notes.append(finding.standing.value)
    return list(filter(None, notes))


def entry_notes(group: Sequence[Finding]) -> list[str]:
    """Of the results with one cause."""
    return notes_of(group[0]) + [f"and {len(group) - 1} more with this cause"] * (len(group) > 1)


def others_of(group: Sequence[Finding], *, whole: bool = False) -> list[Block]:
    """The results that the first of a cause stands for. Unless `whole`, only the first few."""
    others = group[1:] if whole else group[1 : 1 + _MOST_SUBJECTS]
    rows = [(title_of(each), f"{place_of(each).file}:{place_of(each).line}") for each in others]
    rows += [(f"and {len(group) - 1 - len(rows)} more", "")] * (len(group) - 1 > len(rows))
    return [Table("with the same cause", ("name", "where"), rows)] if rows else []


def is_excused(finding: Finding) -> bool:
    """By the baseline, --base-opt, --fail-on or --tolerate."""
    return not finding.failing and finding.judged_as is not Verdict.PROVED


def leftovers(run: Run, *, whole: bool = False) -> list[Block]:
    """What was skipped, and what has no model. Unless `whole`, only the first few."""
    blocks: list[Block] = []
    reasons = Counter(skipped.reason for skipped in run.skipped)
    for reason, count in reasons.most_common():
        group = [skipped for skipped in run.skipped if skipped.reason == reason]
        shown = group if whole or group[0].bad_input else group[:_QUOTED_SKIPS]
        rows = [(str(each.location), ": ".join(filter(None, (each.function, each.detail)))) for each in shown]
        more = [(f"and {count - len(shown)} more", "")] * (count > len(shown))
        blocks.append(Table(f"Skipped, {count}: {reason}", ("where", "what"), rows + more))
    if subjects := run.unsupported_subjects():
        counted = [tuple(map(str, row)) for row in (subjects if whole else subjects[:_MOST_SUBJECTS])]
        counted += [(f"and {len(subjects) - len(counted)} more", "", "")] * (len(subjects) > len(counted))
        title = "Unsupported, by the functions that each would unlock"
        blocks.append(Table(title, ("op, type or attribute", "unlocks", "blocks"), counted))
    return blocks
