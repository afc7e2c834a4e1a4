"""How the time of a proof grows with a network's layers, for each step of a pipeline, and with a chain of calls.

usage: python benchmarks/size.py [--layers 4 40] [--tokens 128] [--only PASS...] [--mlir-opt mlir-opt-22]

Times are processor times of `check`, start-up included. With `--tokens ?` the batch is dynamic.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from speed import check, cost
from tabulate import tabulate

PASSES = [
    "linalg-generalize-named-ops",
    "linalg-fuse-elementwise-ops",
    "one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map",
    "canonicalize",
    "convert-linalg-to-affine-loops",
    "lower-affine",
    "cse",
    "convert-scf-to-cf",
]
MAPS = {"each": "(i, j)", "row": "(i)", "column": "(j)"}
CALLS_PER_LAYER = 25


def network(layers, tokens):
    """Each layer is a dense one with a bias and a ReLU, then a residual that is divided by the sum of its row."""
    matrix, row = f"tensor<{tokens}x64xf32>", f"tensor<{tokens}xf32>"
    types = {"each": matrix, "row": row, "column": "tensor<64xf32>"}
    size = "%tokens" if tokens == "?" else ""

    def generic(result, name, inputs, output="each", start="%matrix"):
        maps = ", ".join(f"affine_map<(i, j) -> {MAPS[kind]}>" for kind in (*inputs.values(), output))
        inner = "parallel" if output == "each" else "reduction"
        other = "%b" if len(inputs) == 2 else "%zero" if output == "each" else "%o"
        return f"""  {result} = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "{inner}"]}}
      ins({", ".join(inputs)} : {", ".join(types[kind] for kind in inputs.values())}) outs({start} : {types[output]}) {{
  ^bb0(%a: f32, {"%b: f32, " * (len(inputs) - 1)}%o: f32):
    %r = arith.{name} %a, {other} : f32
    linalg.yield %r : f32
  }} -> {types[output]}
"""

    def layer(n):
        return f"""  %m{n} = linalg.matmul ins(%x{n}, %w{n} : {matrix}, tensor<64x64xf32>)
      outs(%zeros : {matrix}) -> {matrix}
{generic(f"%h{n}", "addf", {f"%m{n}": "each", f"%b{n}": "column"})}\
{generic(f"%p{n}", "maximumf", {f"%h{n}": "each"})}\
{generic(f"%s{n}", "addf", {f"%p{n}": "each", f"%x{n}": "each"})}\
{generic(f"%t{n}", "addf", {f"%s{n}": "each"}, "row", "%row_of_zeros")}\
{generic(f"%x{n + 1}", "divf", {f"%s{n}": "each", f"%t{n}": "row"})}"""

    weights = "".join(f", %w{n}: tensor<64x64xf32>, %b{n}: tensor<64xf32>" for n in range(layers))
    return f"""func.func @network(%x0: {matrix}{weights}) -> {matrix} {{
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %tokens = tensor.dim %x0, %c0 : {matrix}
  %matrix = tensor.empty({size}) : {matrix}
  %row = tensor.empty({size}) : {row}
  %zeros = linalg.fill ins(%zero : f32) outs(%matrix : {matrix}) -> {matrix}
  %row_of_zeros = linalg.fill ins(%zero : f32) outs(%row : {row}) -> {row}
{"".join(map(layer, range(layers)))}  return %x{layers} : {matrix}
}}
"""


def chain(calls, last):
    """Each function calls the next, and only the last differs."""
    head = "func.func @f{}(%a: i32) -> i32 {{\n"
    links = (
        f"{head.format(n)}  %r = func.call @f{n + 1}(%a) : (i32) -> i32\n"
        "  %s = arith.xori %r, %a : i32\n  return %s : i32\n}\n"
        for n in range(calls)
    )
    return f"{''.join(links)}{head.format(calls)}  {last}\n  return %r : i32\n}}\n"


def pairs(layers, options):
    before = network(layers, options.tokens)
    for name in PASSES:
        after = subprocess.check_output([options.mlir_opt, f"--{name}"], input=before, text=True)
        yield name.partition("=")[0], before, after
        before = after
    lasts = "%r = arith.addi %a, %a : i32", "%two = arith.constant 2 : i32\n  %r = arith.muli %a, %two : i32"
    yield "calls", *(chain(CALLS_PER_LAYER * layers, last) for last in lasts)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--layers", type=int, nargs="+", default=[4, 40])
    parser.add_argument("--tokens", default="128")
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    options, rows = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "before.mlir"), Path(folder, "after.mlir")
        for layers in options.layers:
            for name, *texts in pairs(layers, options):
                if not options.only or name in options.only:
                    for file, text in zip(files, texts, strict=True):
                        file.write_text(text)
                    spent = cost(check(*files, "--format", "json", "--jobs", 1, "--timeout", 60))
                    entry = f"{'/'.join(spent.verdicts)} in {spent.seconds:.1f} s, {spent.megabytes:.0f} MB"
                    rows.setdefault(name, [name]).append(entry)
    print(tabulate(rows.values(), ["", *[f"{layers} layers" for layers in options.layers]], "github"))


if __name__ == "__main__":
    main()
