"""Refute a wrong sign in networks of real sizes, and prove rewrites beside large constants.

Fails unless each gets its verdict in its time, and ten times the layers take at most 12 times the time and memory.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from tabulate import tabulate

TOKENS, FEATURES = 128, 768
X, W, VECTOR, ROWS = (
    f"tensor<{shape}xf32>" for shape in (f"{TOKENS}x{FEATURES}", f"{FEATURES}x{FEATURES}", FEATURES, TOKENS)
)
MAPS = {X: "affine_map<(i, j) -> (i, j)>", VECTOR: "affine_map<(i, j) -> (j)>", ROWS: "affine_map<(i, j) -> (i)>"}


def generic(name: str, inputs: dict[str, str], result: str, body: str) -> str:
    """The payload makes %r from %a0, %a1, ... and %o. A result with one element for each row is a reduction."""
    maps = ", ".join(MAPS[type] for type in (*inputs.values(), result))
    inner, start = ("reduction", "%rows") if result == ROWS else ("parallel", "%zeros")
    arguments = "".join(f"%a{at}: f32, " for at in range(len(inputs)))
    return f"""{name} = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "{inner}"]}}
      ins({", ".join(inputs)} : {", ".join(inputs.values())}) outs({start} : {result}) {{
    ^bb0({arguments}%o: f32):
      {body}
      linalg.yield %r : f32
    }} -> {result}\n"""


def layer(n: int, residual: str) -> str:
    """A dense layer with a bias, ReLU, a residual connection and an RMS norm."""
    activation = f"""%b = arith.addf %a0, %a1 : f32
      %m = arith.maximumf %b, %zero : f32
      %r = arith.{residual} %a2, %m : f32"""
    scaling = """%mean = arith.divf %a1, %count : f32
      %e = arith.addf %mean, %epsilon : f32
      %s = math.rsqrt %e : f32
      %u = arith.mulf %a0, %s : f32
      %r = arith.mulf %u, %a2 : f32"""
    return (
        f"%d{n} = linalg.matmul ins(%x{n}, %w{n} : {X}, {W}) outs(%zeros : {X}) -> {X}\n"
        + generic(f"%h{n}", {f"%d{n}": X, f"%b{n}": VECTOR, f"%x{n}": X}, X, activation)
        + generic(f"%q{n}", {f"%h{n}": X}, ROWS, "%p = arith.mulf %a0, %a0 : f32\n%r = arith.addf %o, %p : f32")
        + generic(f"%x{n + 1}", {f"%h{n}": X, f"%q{n}": ROWS, f"%g{n}": VECTOR}, X, scaling)
    )


def network(name: str, layers: int, wrong: int | None = None) -> str:
    weights = "".join(f", %w{n}: {W}, %b{n}: {VECTOR}, %g{n}: {VECTOR}" for n in range(layers))
    return f"""func.func @{name}(%x0: {X}{weights}) -> {X} {{
    %zero = arith.constant 0.0 : f32
    %count = arith.constant {FEATURES}.0 : f32
    %epsilon = arith.constant 1.0e-5 : f32
    %zeros = arith.constant dense<0.0> : {X}
    %rows = arith.constant dense<0.0> : {ROWS}
    {"".join(layer(n, "subf" if n == wrong else "addf") for n in range(layers))}
    return %x{layers} : {X}\n}}\n"""


def wrong_network(layers: int, wrong: int) -> str:
    return network("src", layers) + network("tgt", layers, wrong)


def chain(name: str, first: str) -> str:
    steps = "".join(f"%v{n + 1} = arith.{('xori', 'addi')[n % 2]} %v{n}, %{'ab'[n % 2]} : i32\n" for n in range(2000))
    body = f"%v0 = arith.{first} %a, %b : i32\n{steps}return %v2000 : i32"
    return f"func.func @{name}(%a: i32, %b: i32) -> i32 {{\n{body}\n}}\n"


def lookup(name: str, count: int, op: str, by: int) -> str:
    """Scales an element of a constant twice."""
    return f"""func.func @{name}(%i: index) -> (i32, i32) {{
    %w = arith.constant dense<"0x{random.Random(0).randbytes(4 * count).hex()}"> : tensor<{count}xi32>
    %x = tensor.extract %w[%i] : tensor<{count}xi32>
    %c = arith.constant {by} : i32
    %a = arith.{op} %x, %c : i32
    %b = arith.{op} %x, %c : i32
    return %a, %b : i32, i32\n}}\n"""


def measured(text: str, passes: list[str]) -> tuple[str, float, int]:
    """The verdict, the processor time with that of the workers, and the largest process in MiB."""
    with tempfile.TemporaryDirectory() as folder:
        file, report = Path(folder, "input.mlir"), Path(folder, "report.json")
        file.write_text(text, encoding="utf-8")
        words = ["opt" if passes else "check", str(file), "--jobs=1", "--timeout=60", "--format=json"]
        command = [sys.executable, "-m", "verifier", *words, f"--output={report}", *(["--", *passes] if passes else [])]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
            usage = os.wait4(child.pid, 0)[2]
        [result] = json.loads(report.read_text(encoding="utf-8"))["results"]
    return result["verdict"], usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


def main() -> int:
    works = [
        ("A wrong sign in the last of 4 layers", lambda: wrong_network(4, 3), [], "refuted", 10),
        ("A wrong sign in the last of 40 layers", lambda: wrong_network(40, 39), [], "refuted", 60),
        ("A wrong sign in the first of 12 layers", lambda: wrong_network(12, 0), [], "refuted", 60),
        ("A wrong op before 2,000 others", lambda: chain("src", "addi") + chain("tgt", "subi"), [], "refuted", 10),
        (
            "muli to shli, on 100,000 elements",
            lambda: lookup("src", 10**5, "muli", 8) + lookup("tgt", 10**5, "shli", 3),
            [],
            "proved",
            10,
        ),
        ("--cse beside 25 MB", lambda: lookup("f", 6_250_000, "muli", 8), ["--cse"], "proved", 20),
    ]
    rows = []
    for name, text, passes, expected, most in works:
        verdict, seconds, memory = measured(text(), passes)
        rows.append((name, verdict, seconds, memory, verdict == expected and seconds <= most and memory <= 2048))
    print(tabulate(rows, ("Work", "Verdict", "Seconds", "MiB", "Goal met"), floatfmt=".1f"))
    growth = [rows[1][at] / rows[0][at] for at in (2, 3)]
    print(f"Ten times the layers take {growth[0]:.1f} times the time and {growth[1]:.1f} times the memory.")
    return 0 if all(row[-1] for row in rows) and max(growth) <= 12 else 1


if __name__ == "__main__":
    sys.exit(main())
