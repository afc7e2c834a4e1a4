"""`gpu.module`, `gpu.func` and `gpu.return`. A function is checked as one thread runs it."""

from __future__ import annotations

from verifier.errors import Unsupported
from verifier.ir import FUNCTION_ATTRIBUTES, Operation, OpParser, TypeCheck, UnitAttr, function_signature
from verifier.semantics import Execution, define_return, op


def _attributions(op: Operation) -> Unsupported:
    return Unsupported("the workgroup or private memory of a gpu.func", op.location, "gpu.func with attributions")


def _function_syntax(p: OpParser) -> None:
    arguments = function_signature(p)
    for memory in ("workgroup", "private"):
        if p.accept(memory) and p.delimited("(", p.typed_argument):
            raise _attributions(p.op)
    if p.accept("kernel"):
        p.op.discardable["gpu.kernel"] = UnitAttr()
    p.attr_dict(keyword=True)
    p.region(arguments)


def _function_types(check: TypeCheck, op: Operation) -> None:
    check.require(check.parent.name == "gpu.module" and bool(op.regions[0].blocks), "needs a body, and a 'gpu.module'")
    if len(op.regions[0].blocks[0].arguments) > len(check.function.type.inputs):
        raise _attributions(op)


def _nested(run: Execution, op: Operation) -> None:
    raise Unsupported(f"a {op.name} inside a function", op.location, f"nested {op.name}")


op(
    "gpu.func",
    results="",
    regions="body",
    attributes=f"{FUNCTION_ATTRIBUTES}, known_block_size, known_grid_size, known_cluster_size",
    defaults={"workgroup_attributions": "0 : i64"},
    syntax=_function_syntax,
    types=_function_types,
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
