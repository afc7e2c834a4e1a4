"""What refutations have in common where they show one fault, and which passes are not meant to be exact.

A cause is made of the passes, the pattern, the kind, the needs, what went wrong in the target, and the ops that the
passes rewrote on the way to the difference. It holds no name, line or size, and depends on no other result of the run.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Sequence

from verifier.compilers.flags import reading_flags
from verifier.findings import Finding
from verifier.outline import op_names
from verifier.results import Kind, Need, Verdict

_ORDER = "leaves it to its caller that no dependence forbids the new order"
_SIZES = "leaves it to its caller that a size known only at run time suits it"
_TRUSTS = "trusts what the script asserts"
_INEXACT = "is approximate on purpose"

# By the name of a pass, of an option with its value, or of an op of the transform dialect.
CAVEATS = {
    "test-loop-permutation": _ORDER,
    "test-scf-pipelining": _ORDER,
    "transform.loop.pipeline": _ORDER,
    "transform.loop.fuse_sibling": _ORDER,
    "transform.structured.tile_using_forall": "leaves it to its caller that it tiles no reduction, by sizes above 0",
    "test-affine-parametric-tile": _SIZES,
    "transform.structured.multitile_sizes": _SIZES,
    "transform.structured.split": _SIZES,
    "transform.affine.simplify_bounded_affine_ops": _TRUSTS,
    "transform.scf.take_assumed_branch": _TRUSTS,
    "transform.func.cast_and_call": _TRUSTS,
    "transform.structured.hoist_redundant_vector_transfers": "leaves it to its caller that the loop runs, and that"
    " unknown ops leave the buffer alone",
    "emit-deallocs=false": "leaves it to its caller to free the old buffer",
    "test-scf-while-op-builder": "only exercises a builder",
    "test-math-polynomial-approximation": _INEXACT,
    "transform.structured.winograd_conv2d": _INEXACT,
}

# Ops that MLIR rewrites with one template or helper for both.
_TWINS = {
    "max": "min",
    "alloca": "alloc",
    "collapse_shape": "expand_shape",
    "transfer_write": "transfer_read",
    "index_castui": "index_cast",
}
# Needs that tell how a test or a counterexample was chosen. The others tell faults apart.
_OF_THE_EXAMPLE = (Need.HUGE_VALUE, Need.OPAQUE_OP, Need.UNPASSED_MEMORY, Need.UNDOCUMENTED_UB, Need.SPECULATED_PURE_OP)

_WORD = re.compile(r"[a-z][\w.-]*(?:=(?:true|false)\b)?")
_NUMERIC_OPTION = re.compile(r"(?<=[\s{=])[\w-]+=-?\d[\d,]*")
_PLUMBING = re.compile(r"pass-pipeline|p|builtin\.module|\w+\.func|any|test-convergence|verify-.*|mlir-.*|cse")
_HANDLING = re.compile(
    r"transform\.(structured\.match|yield|\w*sequence|get_\w+|cast|\w+_handles?|with_\w+|\w+only|consumed)"
)
_SCAFFOLDING = (".module", ".func", ".return", ".constant", ".yield")


def steps_of(finding: Finding) -> list[str]:
    """The passes that made the target, their switches, and the transforms of their script."""
    stages = finding.invocation.stages if finding.invocation else ()
    flags = [flag for stage in stages for flag in stage if flag not in reading_flags(stage)]
    text = finding.culprit.name if finding.culprit else " ".join(_NUMERIC_OPTION.sub("", flag) for flag in flags)
    words = [word for word in _WORD.findall(re.sub(r"[^\s=]*/\S*", "", text)) if not _PLUMBING.fullmatch(word)]
    if finding.programs and "transform-interpreter" in words:
        words += [name for name in op_names(finding.programs.before) if name.startswith("transform.")]
    return [word for word in dict.fromkeys(words) if not _HANDLING.fullmatch(word)] or flags


def pass_of(finding: Finding) -> str:
    """For people: the pass to blame, or else all that ran."""
    if finding.culprit or finding.pass_name or not finding.invocation:
        return finding.culprit.name if finding.culprit else finding.pass_name or ""
    from verifier.reproducer.lowering import passes_of

    names = passes_of(finding.invocation)
    return ", ".join(word for word in steps_of(finding) if word in names) or " ".join(steps_of(finding))


def caveat_of(finding: Finding) -> str:
    """Why a refutation may be no bug."""
    if finding.result.verdict is not Verdict.REFUTED or finding.result.kind in (Kind.CRASH, Kind.INVALID_IR):
        return ""
    return next((f"{step} {CAVEATS[step]}" for step in steps_of(finding) if step in CAVEATS), "")


def rewritten_ops(finding: Finding) -> list[str]:
    """Without an explanation to narrow them down, all the ops of the source."""
    if finding.explanation and finding.explanation.rewritten:
        return finding.explanation.rewritten
    names = op_names(finding.programs.before) if finding.programs else []
    return sorted({name for name in names if not name.endswith(_SCAFFOLDING) and not name.startswith("transform.")})


def cause_of(finding: Finding) -> str | None:
    """Of a refutation. Where no compiler made the target, nothing says that two have one cause."""
    result, key = finding.result, finding.key
    if result.verdict is not Verdict.REFUTED:
        return None
    parts: list[object] = [key.file, key.chunk, result.name]
    if finding.invocation:
        kind = Kind.WRONG_VALUE if result.kind is Kind.WRONG_MEMORY else result.kind
        needs = [str(need) for need in result.needs if need not in _OF_THE_EXAMPLE]
        ops = sorted({_untwinned(name) for name in rewritten_ops(finding)})
        parts = [steps_of(finding), finding.pattern, str(kind), needs, _untwinned(result.fault), ops]
        if caveat := caveat_of(finding):  # whatever the ops, it is the caller's condition that does not hold
            parts = [caveat, finding.pattern, str(kind), needs]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]


def _untwinned(text: str) -> str:
    return re.sub("|".join(rf"(?<=\.){name}" for name in _TWINS), lambda match: _TWINS[match[0]], text)


def by_cause(findings: Iterable[Finding]) -> list[Sequence[Finding]]:
    """In the order of their first members, each with its simplest first. What fails a run stands apart."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        key = cause_of(finding) or id(finding), finding.failing, finding.standing, finding.result.other_inputs
        groups.setdefault(key, []).append(finding)
    return [sorted(group, key=_size) for group in groups.values()]


def _size(finding: Finding) -> int:
    if explanation := finding.explanation:
        inputs = finding.result.counterexample.inputs if finding.result.counterexample else []
        lines = (*explanation.source.lines, *explanation.target.lines)
        return sum(len(line.text) for line in lines) + len(repr(inputs))
    return len(finding.programs.before) if finding.programs else 0
