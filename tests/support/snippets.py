"""One-function programs from a line or two of text. The arguments are %a, %b, ..., %o is 0, and %r is returned."""

import re

from verifier.ir import Program, verify
from verifier.options import Options
from verifier.semantics import Dialects
from verifier.semantics.concrete import execute
from verifier.semantics.entry import run_program
from verifier.semantics.environment import Environment
from verifier.semantics.unrolling import Unroller


def function(arguments, body, result=None):
    """`v<...>` is a vector and `m<...>` a memref. The arguments are %a, %b, ..., and the result is %r."""
    named = ", ".join(f"%{name}: {type}" for name, type in zip("abcdef", arguments.split(), strict=False))
    arrow, returned = (f"-> {result}", f"%r : {result}") if result else ("", "")
    text = f"func.func @f({named}) {arrow} {{\n%o = arith.constant 0 : index\n{body}\nreturn {returned}\n}}\n"
    text = re.sub(r"\b([ABC])<(.*?)>", r'!gpu.mma_matrix<\2, "\1Op">', text)
    return re.sub(r"\bm<", "memref<", re.sub(r"\bv<", "vector<", text))


def parsed(text):
    module = Dialects.load().parse(text, "sample.mlir")
    return module, verify(module, module.functions["f"], Dialects.load().spec)


def outcome(text, arguments):
    """The result, the first memref if there is no result, or "undefined"."""
    module, violations = parsed(text)
    assert not violations
    finished = execute(Program(module, module.functions["f"]), arguments, Options())
    return finished.hazard.ending.value if finished.hazard else [*finished.results, *finished.memory.values()][0]


def run_as(side, text):
    module, _ = parsed(text)
    return run_program(
        Environment(Options(), Dialects.load()), Program(module, module.functions["f"]), Unroller(2), side=side
    ).run
