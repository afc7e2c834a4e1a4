"""The files that show a refutation to someone who does not trust us."""

from __future__ import annotations

import os
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from verifier.compilers.compiler import Compiler
from verifier.errors import LocatedError
from verifier.findings import Finding, Reproducer
from verifier.ir import Program
from verifier.loading import pair_of
from verifier.options import Options
from verifier.proving import Pair
from verifier.proving.counterexamples.replay import replay
from verifier.reproducer import pair_files, script
from verifier.reproducer.assembly import Assembly, NotRunnable
from verifier.reproducer.harness import Harness
from verifier.reproducer.lit_test import executed_test, negative_test
from verifier.reproducer.lowering import Lowering, lowering_for, passes_of
from verifier.reproducer.observations import Line
from verifier.reproducer.subject import INPUT_OPS
from verifier.results import Kind, Need
from verifier.semantics.entry import Outcome
from verifier.semantics.execution import GiveUp
from verifier.semantics.records import Ending
from verifier.terms.clock import OutOfTime

_RUNS = "run.sh lowers both programs with stock mlir-opt and runs them with mlir-runner"
_SHOWS = {
    Kind.WRONG_VALUE: f"{_RUNS}; their results should differ.",
    Kind.WRONG_MEMORY: f"{_RUNS}; they should leave different memory.",
    Kind.WRONG_EFFECTS: f"{_RUNS}; their opaque calls should differ.",
    Kind.NON_TERMINATION: f"{_RUNS}. No run can show that the target never ends, only that it outlasts a time limit.",
    Kind.INTRODUCES_UB: f"{_RUNS}, with run-time checks. Undefined behaviour shows only if a check or the processor"
    " catches it, so the two may print the same.",
    Kind.MORE_POISON: f"{_RUNS}. Poison is some ordinary value at run time, so the two may print the same.",
}


@dataclass(frozen=True)
class Confirmation:
    confirmed: bool | None  # None where the script cannot tell
    output: str


def reproduce(finding: Finding, options: Options) -> Reproducer:
    """The reproducer of a refuted finding that has its programs. Making it runs no tool."""
    programs, invocation, kind = finding.programs, finding.invocation, finding.result.kind
    assert programs is not None
    files = pair_files.sides(programs)
    if invocation and kind in (Kind.CRASH, Kind.INVALID_IR):
        fault = "crashes" if kind is Kind.CRASH else "makes IR that fails verification"
        shows = f"There is nothing to execute: run.sh runs the compiler on before.mlir, where it {fault}."
        test = pair_files.compiler_test(files["before.mlir"], invocation)
        return Reproducer(files | {"run.sh": script.compiling(shows, invocation), "test.mlir": test}, shows)
    try:
        pair = pair_of(programs, programs.source_name, options)
        if not invocation:
            files["test.mlir"] = pair_files.pair_test(pair.before, pair.after, options)
        if kind is Kind.INVALID_IR:
            shows = (
                "There is nothing to execute: run.sh shows that mlir-opt accepts before.mlir and rejects after.mlir."
            )
            return Reproducer(files | {"run.sh": script.verifying(shows)}, shows)
        runs = _executing(finding, pair, options)
        return replace(runs, files=files | runs.files)
    except (NotRunnable, LocatedError, GiveUp, OutOfTime) as error:
        shows = f"The pair cannot be executed: {str(error) or 'its replay ran out of time'}. run.sh lists the changes."
        return Reproducer(files | {"run.sh": script.listing(shows)}, shows)


def with_lit_test(reproducer: Reproducer, finding: Finding, compiler: Compiler) -> Reproducer:
    """Adds the test of a wrong output, which takes runs of the compiler to write."""
    files, invocation = reproducer.files, finding.invocation
    if invocation is None or "test.mlir" in files:
        return reproducer
    # Where the source prints something undefined, its output is nothing to expect.
    is_definite = "run-before.mlir" in files and not script.ignores_lines(files["run.sh"])
    shows_values = finding.result.kind in (Kind.WRONG_VALUE, Kind.WRONG_MEMORY, Kind.WRONG_EFFECTS)
    test = executed_test(files["run-before.mlir"], compiler, invocation) if is_definite and shows_values else None
    test = test or negative_test(files["before.mlir"], compiler, invocation)
    return replace(reproducer, files=files | {"test.mlir": test}) if test else reproducer


def _executing(finding: Finding, pair: Pair, options: Options) -> Reproducer:
    result = finding.result
    if result.counterexample is None or result.kind not in _SHOWS:
        raise NotRunnable("it has no counterexample")
    programs = pair.before, pair.after
    needs_trace = bool(options.pure) or any(op.name in INPUT_OPS for side in programs for op in side.operations())
    runs = replay(pair, result.counterexample.witness, options, needs_trace)
    hazard = runs.source_hazard
    # What the source does after its last call permits anything, so both sides stop there.
    aborts = hazard is not None and hazard.ending is Ending.ABORTED
    last_call = int(hazard.time.data) - 1 if hazard and not aborts else None
    focus = runs.difference.index if runs.difference else None

    def runnable(program: Program, outcome: Outcome) -> tuple[Lowering, list[Line]]:
        assembly = Assembly()
        [lines] = Harness(assembly, "@main", program, [outcome], last_call).expected(focus)
        checked = result.kind is Kind.INTRODUCES_UB
        lowering = lowering_for(assembly.text(), passes_of(finding.invocation), checked=checked)
        if lowering.unavoidable:
            raise NotRunnable(f"lowering it takes the code under test ({', '.join(lowering.unavoidable)})")
        return lowering, lines

    after, actual = runnable(pair.after, runs.target)
    seconds = script.NETWORK_SECONDS if result.counterexample.witness.on_arrays else script.RUN_SECONDS
    try:
        before, expected = runnable(pair.before, runs.source)
    except NotRunnable as error:
        shows = f"The source cannot be executed: {error}. run.sh only prints what the target gives."
        return Reproducer({"run-after.mlir": after.text, "run.sh": script.printing(shows, after.flags, seconds)}, shows)
    sentences = [_SHOWS[result.kind]]
    if Need.POISON_ARGUMENT in result.needs:
        sentences.append("Zero stands in for a poison argument, which may hide the fault.")
    shows = " ".join(sentences)
    undefined = _undefined(expected, actual)
    fails = runs.target_hazard is not None
    run = script.executing(shows, before.flags, after.flags, undefined, aborts=aborts, fails=fails, seconds=seconds)
    return Reproducer({"run-before.mlir": before.text, "run-after.mlir": after.text, "run.sh": run}, shows)


def _undefined(expected: list[Line], actual: list[Line]) -> list[str]:
    """The labels of what may differ. Memory that only the source frees may not."""
    live = {line.label for line in actual if line.is_defined}
    free = dict.fromkeys(x.label for x in expected if not (x.is_defined or (x.is_freed and x.label in live)))
    defined = (line.label for line in expected if line.is_defined)
    return [*free, *(f"but {label}" for label in defined if label.rpartition("[")[0] in free)]


def confirm(reproducer: Reproducer, seconds: float = script.RUN_SECONDS) -> Confirmation:
    """Whether the real tools show the fault. `seconds` limits the processor time of each of the two runs."""
    with tempfile.TemporaryDirectory(prefix="mlir-verify-") as folder:
        for name, text in reproducer.files.items():
            Path(folder, name).write_text(text, encoding="utf-8", errors="backslashreplace")
        environment = {name: value for name, value in os.environ.items() if name != "MLIR_OPT"}
        try:
            ran = subprocess.run(
                ["sh", str(Path(folder, "run.sh"))],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                env=environment | {"RUN_SECONDS": str(seconds), "TMPDIR": folder},
                timeout=8 * seconds + 60,
            )
        except subprocess.TimeoutExpired:
            return Confirmation(None, "run.sh did not end in time")
    return Confirmation({0: False, script.SHOWN: True}.get(ran.returncode), ran.stdout)
