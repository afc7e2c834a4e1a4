"""Check what the affine passes of `mlir-opt` make of the kernels in polybench/, and count the verdicts.

Fails unless each pass has its share of changed kernels decided.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
from collections import Counter
from pathlib import Path

from tabulate import tabulate

KERNELS = Path(__file__).with_suffix("")
STATIC_SIZE = 100
SHARES = {
    "lower-affine": 1,
    "affine-loop-unroll": 1,
    "affine-loop-tile": 0.5,
    "affine-loop-fusion": 0.5,
    "affine-scalrep": 0.5,
}
NEEDS_STATIC_SIZES = ("affine-loop-fusion",)


def with_static_sizes(kernel: str) -> str:
    """Sizes are the arguments of type index. Loop bounds name them, alone or as the symbol of a map."""
    kernel = re.sub(r"%\w+: index, |(?<=alloc\()[^)]*", "", kernel)
    kernel = re.sub(r"\[\w+\] -> \(\w+(.*?)\)>\(\)\[%\w+\]", r" -> (?\1)>()", kernel)
    return re.sub(r"\?|(?<= to )%\w+", str(STATIC_SIZE), kernel)


def changed_results(name: str, flags: list[str]) -> list[dict]:
    kernels = [path.read_text(encoding="utf-8") for path in sorted(KERNELS.glob("*.mlir"))]
    text = "".join(map(with_static_sizes, kernels) if name in NEEDS_STATIC_SIZES else kernels)
    command = [sys.executable, "-m", "verifier", "opt", "-", "--format=json", "--distinct-memrefs", "--timeout=10"]
    pipeline = f"--pass-pipeline=builtin.module(func.func({name}))"
    done = subprocess.run([*command, *flags, "--", pipeline], input=text, capture_output=True, text=True)
    if done.returncode not in (0, 1, 3):
        sys.exit(f"{name}: the run broke, with status {done.returncode}:\n{done.stderr}")
    return [result for result in json.loads(done.stdout)["results"] if result["changed"]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to `mlir-verify opt`.")
    parser.add_argument("--passes", nargs="+", default=list(SHARES), metavar="PASS")
    arguments, flags = parser.parse_known_args()
    rows, missed = [], False
    for name in arguments.passes:
        results = changed_results(name, flags)
        verdicts = Counter(result["verdict"] for result in results)
        missed |= verdicts["proved"] + verdicts["refuted"] < SHARES.get(name, 0) * max(len(results), 1)
        seconds = statistics.median([result["seconds"] for result in results] or [0])
        others = ", ".join(f"{each['name']} ({each['verdict']})" for each in results if each["verdict"] != "proved")
        rows.append((name, len(results), verdicts["proved"], verdicts["refuted"], round(seconds, 2), others))
    print(tabulate(rows, headers=("pass", "changed", "proved", "refuted", "median seconds", "not proved")))
    return missed


if __name__ == "__main__":
    sys.exit(main())
