"""`gpu.module`, `gpu.func` and `gpu.return`. A function is checked as one thread runs it."""

from __future__ import annotations

from verifier.errors import Unsupported
from verifier.ir import FUNCTION_ATTRIBUTES, Operation, OpParser, UnitAttr, function_signature
from verifier.semantics import Execution, op

from .._functions import define_return


def _function_syntax(p: OpParser) -> None:
    arguments = function_signature(p)
    for memory in ("workgroup", "private"):
        if p.accept(memory) and p.delimited("(", p.typed_argument):
            raise Unsupported(f"{memory} memory of a gpu.func", p.op.location, "gpu.func with attributions")
    if p.accept("kernel"):
        p.op.discardable["gpu.kernel"] = UnitAttr()
    p.attr_dict(keyword=True)
    p.region(arguments)


def _nested(run: Execution, op: Operation) -> None:
    raise Unsupported(f"a {op.name} inside a function", op.location, f"nested {op.name}")


op(
    "gpu.func",
    results="",
    regions="body",
    attributes=f"{FUNCTION_ATTRIBUTES}, known_block_size, known_grid_size, known_cluster_size",
    syntax=_function_syntax,
    isolated=True,
)(_nested)

op(
    "gpu.module",
    results="",
    regions="body",
    syntax="symbol($sym_name) (< $offloadingHandler >)? ($targets)? attr-dict-with-keyword $body",
    isolated=True,
    no_terminator=True,
)(_nested)

define_return("gpu")
