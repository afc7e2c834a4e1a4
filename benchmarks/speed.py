"""Start-up time, time on the pairs of mlir-tv, and growth with the size of the input.

usage: python benchmarks/speed.py [CORPORA] [--only start|pairs|growth]

CORPORA holds mlir-tv/, with a folder for each pair: before.mlir, and right.mlir or wrong.mlir.
Times are by the clock, so the machine must be idle. F is that of `python -c "import z3, lark"`, in the same run.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tabulate import tabulate

PRODUCT = [str(Path(sys.executable).with_name("mlir-verify"))]
YARDSTICK = [sys.executable, "-c", "import z3, lark"]
REPEATS = 9


@dataclass
class Cost:
    seconds: float
    megabytes: float
    output: str

    @property
    def verdicts(self):
        return Counter(result["verdict"] for result in json.loads(self.output)["results"])


def cost(command):
    started = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return Cost(time.monotonic() - started, usage.ru_maxrss / 1024, output)


def check(*words):
    return [*PRODUCT, "check", *map(str, words)]


def in_f(command, repeats=REPEATS):
    cost(command)
    return statistics.median(cost(command).seconds / cost(YARDSTICK).seconds for _ in range(repeats))


def chain(name, ops, changed):
    """A function of about this many ops. With `changed`, the one in its middle is computed another way."""
    lines = ["%one = arith.constant 1 : i32", "%two = arith.constant 2 : i32", "%v0 = arith.addi %a, %b : i32"]
    for at in range(1, ops + 1):
        op, operand = ("addi", "xori", "muli", "subi")[at % 4], "%a" if at % 3 else "%b"
        if at == ops // 2 and ops < 100:
            op, operand = ("shli", "%one") if changed else ("muli", "%two")
        elif at == ops // 2 and changed:  # this one needs the solver
            lines += [f"%{name} = arith.{name}i %v{at - 1}, %a : i32" for name in ("or", "and")]
            lines.append(f"%v{at} = arith.subi %or, %and : i32")
            continue
        elif at == ops // 2:
            op, operand = "xori", "%a"
        lines.append(f"%v{at} = arith.{op} %v{at - 1}, {operand} : i32")
    return "\n  ".join([f"func.func @{name}(%a: i32, %b: i32) -> i32 {{", *lines, f"return %v{ops} : i32\n}}\n"])


def start(scratch, _corpora):
    file = scratch / "same.mlir"
    file.write_text(chain("f", 10, False))
    yield "--help", f"{in_f([*PRODUCT, '--help']):.2f} F", "1 F"
    yield "check of two identical files", f"{in_f(check(file, file)):.2f} F", "1 F"


def pairs(scratch, corpora):
    if corpora is None:
        return
    spent, yardsticks, verdicts = [], [], Counter()
    for at, before in enumerate(sorted(corpora.glob("mlir-tv/*/before.mlir"))):
        (after,) = (file for file in before.parent.glob("*.mlir") if file != before)
        for side, file in (("before", before), ("after", after)):
            (scratch / side).mkdir(exist_ok=True)
            shutil.copy(file, scratch / side / f"{before.parent.name}.mlir")
        one = cost(check(before, after, "--format", "json"))
        spent.append(one.seconds)
        verdicts += one.verdicts
        if at % 5 == 0:
            yardsticks.append(cost(YARDSTICK).seconds)
    f = statistics.mean(yardsticks)
    yield "mlir-tv, mean of one process a pair", f"{statistics.mean(spent) / f:.2f} F {dict(verdicts)}", "2 F"
    whole = cost(check(scratch / "before", scratch / "after", "--format", "json"))
    yield "mlir-tv, as two folders", f"{whole.seconds / f:.1f} F {dict(whole.verdicts)}", "40 F"


def growth(scratch, _corpora):
    def checked(functions, ops):
        files = [scratch / "source.mlir", scratch / "target.mlir"]
        for changed, file in enumerate(files):
            file.write_text("".join(chain(f"f{at}", ops, changed) for at in range(functions)))
        return cost(check(*files, "--format", "json", "--timeout", 60))

    for title, small, large in (
        ("2,000 functions against 200", checked(200, 10), checked(2000, 10)),
        ("20,000 ops against 2,000", checked(1, 2000), checked(1, 20_000)),
    ):
        time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
        yield title, f"time x{time:.1f} ({large.seconds:.1f} s), memory x{memory:.1f} {dict(large.verdicts)}", "x12"


def main():
    parts = {part.__name__: part for part in (start, pairs, growth)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="?", type=Path)
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled already
    with tempfile.TemporaryDirectory() as scratch:
        chosen = [parts[arguments.only]] if arguments.only else parts.values()
        rows = [row for part in chosen for row in part(Path(scratch), arguments.corpora)]
    print(tabulate(rows, ("work", "measured", "goal")))


if __name__ == "__main__":
    main()
