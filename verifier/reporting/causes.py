"""What refutations have in common where they show one fault, and which passes are not meant to be exact.

A cause is made of the passes, the pattern, the kind, the needs, what went wrong in the target, and the ops that the
passes rewrote on the way to the difference. It holds no name, line or size, and depends on no other result of the run.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Sequence

from verifier.compilers.flags import name_of, reading_flags
from verifier.compilers.pipelines import written_out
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

# Passes and transforms that are two ways into one implementation.
_SAME_CODE = {
    "transform.loop.pipeline": "test-scf-pipelining",
    "transform.loop.coalesce": "affine-loop-coalescing",
    "transform.structured.tile_reduction_using_forall": "transform.structured.tile_reduction_using_for",
}
# These count only where nothing else ran.
_AUXILIARY = (
    "canonicalize",
    "transform-interpreter",
    "transform.apply_patterns",
    "transform.apply_patterns.canonicalization",
    "transform.apply_cse",
)
# Ops that MLIR rewrites with one template or helper for both.
_TWINS = {
    "max": "min",
    "alloca": "alloc",
    "collapse_shape": "expand_shape",
    "collapsed": "expanded",
    "store": "load",
    "transfer_write": "transfer_read",
    "uitofp": "extui",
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
    """The passes to blame for the target, their options, and the transforms of their script."""
    stages = finding.invocation.stages if finding.invocation else ()
    flags = [flag for stage in stages for flag in stage if flag not in reading_flags(stage)]
    passes = [each for flag in flags for each in written_out(flag) or [(name_of(flag), flag)]]
    texts = [text for _, text in passes]
    if culprit := finding.culprit:
        texts = [text for name, text in passes if name == culprit.name] or [culprit.name]
    text = re.sub(r"[^\s=]*/\S*", "", " ".join(_NUMERIC_OPTION.sub("", each) for each in texts))
    words = [word for word in _WORD.findall(text) if not _PLUMBING.fullmatch(word)]
    if finding.programs and "transform-interpreter" in words:
        words += [name for name in op_names(finding.programs.before) if name.startswith("transform.")]
    return [word for word in dict.fromkeys(words) if not _HANDLING.fullmatch(word)] or flags


def passes_to_blame(finding: Finding) -> list[str]:
    """For people: the wrong pass, or else all that ran. A script that is at hand goes by its transforms."""
    steps = steps_of(finding)
    if finding.culprit or finding.pass_name or not finding.invocation:
        names = [finding.culprit.name if finding.culprit else finding.pass_name or ""]
    else:
        from verifier.reproducer.lowering import passes_of

        ran = passes_of(finding.invocation)
        names = [step for step in steps if step in ran] or [" ".join(steps)]
    script = [step for step in steps if step.startswith("transform.") and step not in _AUXILIARY]
    return [
        each for name in names if name for each in (script if script and name == "transform-interpreter" else [name])
    ]


def caveat_of(finding: Finding) -> str:
    """Why a refutation may be no bug."""
    return f"{step} {CAVEATS[step]}" if (step := _step_with_caveat(finding)) else ""


def _step_with_caveat(finding: Finding) -> str | None:
    if finding.result.verdict is not Verdict.REFUTED or finding.result.kind in (Kind.CRASH, Kind.INVALID_IR):
        return None
    return next((step for step in steps_of(finding) if step in CAVEATS), None)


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
        needs = [str(need) for need in result.needs if need not in _OF_THE_EXAMPLE]
        kind, fault, ops = _symptom(finding)
        steps = steps_of(finding)
        if caveat := _step_with_caveat(finding):  # whatever the ops, it is the caller's condition that does not hold
            steps, fault, ops = [caveat], "", []
        parts = [_code_of(steps), finding.pattern, kind, needs, _untwinned(fault), sorted(set(map(_untwinned, ops)))]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]


def _code_of(steps: list[str]) -> list[str]:
    """The implementations that ran. A switch only varies one, so the ops and the symptom must tell its faults apart."""
    chief = [step for step in steps if step not in _AUXILIARY and not step.endswith(("=true", "=false"))]
    return [_SAME_CODE.get(step, step) for step in chief or steps]


def _symptom(finding: Finding) -> tuple[str, str, list[str]]:
    """The kind, the condition that the target broke, and the rewritten ops."""
    result, explanation, ops = finding.result, finding.explanation, rewritten_ops(finding)
    kind = str(Kind.WRONG_VALUE if result.kind is Kind.WRONG_MEMORY else result.kind)
    if explanation is None or not (loops := explanation.empty_loops):
        return kind, result.fault, ops
    fault = explanation.target.fault
    own = [line for line in explanation.source.lines if fault and fault.op in line.text and fault.op not in loops]
    if fault is None or any(line.number == fault.line for line in own):
        # The loop gains trips. Whether that shows in a value, a call or a fault is up to its body.
        return "more trips", "", ops
    # The condition of a new kind of op names the fault by itself, whether or not the example has trips.
    return kind, result.fault, ops if own else loops


def _untwinned(text: str) -> str:
    return re.sub("|".join(rf"(?<=[. ]){name}" for name in _TWINS), lambda match: _TWINS[match[0]], text)


def by_cause(findings: Iterable[Finding]) -> list[Sequence[Finding]]:
    """In the order of their first members, each with its plainest first. What fails a run stands apart."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        key = cause_of(finding) or id(finding), finding.failing, finding.standing, finding.result.other_inputs
        groups.setdefault(key, []).append(finding)
    return [sorted(group, key=lambda each: (doubt(each), _size(each))) for group in groups.values()]


def doubt(finding: Finding) -> tuple[bool, bool]:
    """A key that puts first the refutations which nobody disputes."""
    return bool(caveat_of(finding)), bool(finding.result.needs)


def _size(finding: Finding) -> int:
    if explanation := finding.explanation:
        inputs = finding.result.counterexample.inputs if finding.result.counterexample else []
        lines = (*explanation.source.lines, *explanation.target.lines)
        return sum(len(line.text) for line in lines) + len(repr(inputs))
    return len(finding.programs.before) if finding.programs else 0
