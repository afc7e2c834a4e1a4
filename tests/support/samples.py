"""The sample functions of tests/ops/*.mlir, and their runs here and on mlir-runner.

Comment lines above a function: `// args: [1, [2, 3]]` adds those arguments, and `// not run: REASON` marks one that
MLIR cannot execute or gets wrong. A private function is only run by its callers.
"""

import json
import math
import os
import random
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from support.arguments import STYLES, draw_arguments, outside_values

from verifier.ir import Program
from verifier.options import Options
from verifier.outline import SPLIT_MARKER, split
from verifier.reproducer.assembly import Assembly, Body, NotRunnable
from verifier.reproducer.harness import NEXT_INPUT, Harness
from verifier.reproducer.lowering import lowering_for
from verifier.reproducer.observations import SEPARATOR
from verifier.reproducer.printing import flush, printf
from verifier.results import Unknown
from verifier.semantics.concrete import execute
from verifier.semantics.dialects import Dialects
from verifier.semantics.environment import CHOICES, Environment
from verifier.semantics.execution import GiveUp
from verifier.terms import FloatFormat
from verifier.terms.clock import OutOfTime
from verifier.terms.floats import status

FILES = sorted((Path(__file__).parents[1] / "ops").glob("*.mlir"))
SOAK = int(os.environ.get("SOAK", "1"))  # multiplies the number of inputs
SEED = os.environ.get("SEED", "0")
MOST_OPS = 3000  # an input that runs longer is passed over
NEXT_SAMPLE = "===="


@dataclass
class Sample:
    program: Program
    given: list
    not_run: str | None

    def __str__(self):
        return f"{self.program.function.location}: @{self.program.function.name}"


@dataclass
class Case:
    arguments: list
    outcome: object
    approximate: bool  # a library function was used, or a rounded result was free to differ
    any_zero: bool


@cache
def modules_of(file):
    chunks = split(file.read_text(), SPLIT_MARKER)
    return [Dialects.load().parse(chunk.text, file.name, first_line=chunk.line) for chunk in chunks]


def samples_of(file):
    lines, samples = file.read_text().splitlines(), []
    for module in modules_of(file):
        for function in module.functions.values():
            if function.body is None or function.private:
                continue
            above = re.search(r"(^\s*//.*\n)*\Z", "\n".join([*lines[: function.location.line - 1], ""])[-4000:], re.M)[
                0
            ]
            given = [json.loads(text) for text in re.findall(r"// args: (.*)", above)]
            reason = re.search(r"// not run: (\S.*)", above)
            samples.append(Sample(Program(module, function), given, reason and reason[1]))
    return samples


def cases_of(sample):
    """Inputs on which our run is defined."""
    function, env = sample.program.function, Environment(Options(), Dialects.load())
    types = [env.model(type) for type in function.type.inputs]
    rng = random.Random(f"{SEED} {function.name}")
    elements = sum(math.prod(dim or 3 for dim in getattr(type, "shape", ())) for type in types)
    wanted = SOAK * max(3, min(30, 120 // max(elements, 1)))
    cases = [_case(sample, arguments, "given") for arguments in sample.given]
    tried, drawn = set(), []
    for attempt in range(4 * wanted + 20):
        style = STYLES[attempt % len(STYLES)]
        arguments = draw_arguments(types, style, rng, env.model)
        if repr(arguments) not in tried:
            tried.add(repr(arguments))
            drawn += filter(None, [_case(sample, arguments, style)])
        if len(drawn) == wanted:
            break
    return [*filter(None, cases), *drawn]


def _case(sample, arguments, style):
    status.clear()
    try:
        budget = math.inf if style == "given" else MOST_OPS
        finished = execute(
            sample.program,
            arguments,
            Options(),
            budget=budget,
            filler=outside_values(repr(arguments)),
        )
    except (GiveUp, OutOfTime):
        return None
    outcome, run = finished.outcome, finished.outcome.run
    shown = [*finished.results, *finished.memory.values()]
    text = json.dumps(shown)
    if finished.hazard or outcome.results is None or ('"first"' in text and style != "given"):
        return None
    if '"poison"' in text and not re.search(r"\d|true|false|nan|inf", text):
        return None
    if any("lowerings of complex" in why for why in run.approximations):
        return None
    free = bool(run.fastmath.flags_used) and status.inexact
    if free and style in ("edge", "random"):
        return None  # cancellation and overflow leave no bound on the difference
    chose = any(name.role in CHOICES for name in run.env.witness.tables)
    return Case(arguments, outcome, status.approximate or free, chose or bool(run.fastmath.flags_used))


def disagreements(toolchain, batch):
    """Runs (sample, cases) pairs in one process. A batch that fails is halved, to find who is at fault."""
    try:
        return _run_batch(toolchain, batch) if batch else []
    except NotRunnable as error:
        if len(batch) == 1:
            return [f"{batch[0][0]}: {error}"]
    middle = len(batch) // 2
    return disagreements(toolchain, batch[:middle]) + disagreements(toolchain, batch[middle:])


def _run_batch(toolchain, batch):
    assembly, expected = Assembly(), []
    main = Body(assembly)
    for sample, cases in batch:
        symbol = assembly.fresh("run")
        expected.append(Harness(assembly, symbol, sample.program, [case.outcome for case in cases]).expected())
        printf(main, main.string(NEXT_SAMPLE + "\n"))
        flush(main)
        main.do(f"func.call {symbol}() : () -> ()")
    lowering = lowering_for(assembly.text() + main.function("@main") + "\n")
    outputs = toolchain.execute(lowering.text, lowering.flags, 120).split(NEXT_SAMPLE + "\n")[1:]
    if len(outputs) != len(batch):
        raise NotRunnable("the real run ended early")
    found = []
    for (sample, cases), predictions, output in zip(batch, expected, outputs, strict=True):
        runs = output.removeprefix(NEXT_INPUT + "\n").split(NEXT_INPUT + "\n")
        wrong = filter(None, (_difference(*each) for each in zip(cases, predictions, runs, strict=True)))
        found += [f"{sample} {first}" for first in [next(wrong, None)] if first]
    return found


def _difference(case, lines, output):
    printed = {label: text for label, _, text in (line.partition(SEPARATOR) for line in output.splitlines())}
    for line in lines:
        text = printed.get(line.label)
        if line.is_defined and (text is None or not _agrees(case, line, text)):
            ours = line.text or line.value.bits.data
            return f"on {json.dumps(case.arguments)}: {line.label} is {ours} here, and {text} on mlir-runner"
    extra = printed.keys() - {line.label for line in lines}
    if call := next((label for label in sorted(extra) if re.fullmatch(r"call \d+", label)), None):
        return f"on {json.dumps(case.arguments)}: only mlir-runner makes {call}, to {printed[call]}"
    return None


def _agrees(case, line, text):
    if line.text is not None:
        return text == line.text
    ours, theirs, format = line.value.bits.data, line.read(text), line.value.bits.sort
    if not isinstance(format, FloatFormat):
        return ours == theirs
    if repr(ours) == repr(theirs) or (case.any_zero and ours == theirs == 0):
        return True
    slack = 2.0 ** (3 - format.precision)
    if case.outcome.run.fastmath.flags_used:
        return case.approximate and math.isclose(ours, theirs, rel_tol=8 * slack, abs_tol=8 * slack)
    if (
        Unknown("the lowering of complex functions") in case.outcome.run.env.unknowns
    ):  # the error of one part is relative to the whole number
        return math.isclose(ours, theirs, rel_tol=64 * slack, abs_tol=64 * slack)
    close = math.isclose(ours, theirs, rel_tol=slack, abs_tol=4 * format.smallest)
    return case.approximate and close and not ours == theirs == 0
