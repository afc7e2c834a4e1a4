"""Picks the passes that take a module to the LLVM dialect: as few as will do, as each may have faults of its own."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

from verifier.compilers.flags import name_of
from verifier.compilers.pipelines import leaves
from verifier.findings import Invocation

_LOWERED = re.compile(
    r"(affine|arith|bufferization|builtin|cf|complex|func|index|linalg|math|memref|scf|ub)\."
    r"|vector\.(?!vscale)|tensor\.(?!gather|scatter|bitcast)|llvm\.(?!intr\.vscale)\w"
)
_SMALL_FLOAT = r"\bf[468]E\d|x(f[468]E\d)"
_SMALL_FLOAT_OP = rf'"arith\.(?!constant|bitcast|select).*({_SMALL_FLOAT})'
_ONLY_IN_LIBM = r"math\.(erf|cbrt|a(sin|cos|tan)h|expm1|log1p)"
_BUFFERIZE = (
    "one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
    " allow-return-allocs-from-loops allow-unknown-ops"
)
_TO_LLVM = "convert-to-llvm"
_PART_OF_TO_LLVM = re.compile(r"(?:convert|finalize)-(\w+)-to-llvm")  # it has the patterns of each such pass

# No pass lowers these ops.
_ANY_OP = "!transform.any_op"
_SCRIPT = """\
module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%root: !any {{transform.readonly}}) {{
{}
    transform.yield
  }}
}}
"""
_TRANSFORMS = {
    "linalg.pack": """\
    %packs = transform.structured.match ops{["linalg.pack"]} in %root : (!any) -> !op<"linalg.pack">
    %packed:3 = transform.structured.lower_pack %packs
      : (!op<"linalg.pack">) -> (!op<"tensor.pad">, !op<"tensor.expand_shape">, !op<"linalg.transpose">)""",
    "linalg.unpack": """\
    %unpacks = transform.structured.match ops{["linalg.unpack"]} in %root : (!any) -> !op<"linalg.unpack">
    %unpacked:4 = transform.structured.lower_unpack %unpacks : (!op<"linalg.unpack">)
      -> (!op<"tensor.empty">, !op<"linalg.transpose">, !op<"tensor.collapse_shape">, !op<"tensor.extract_slice">)""",
    "linalg.softmax": """\
    %softmaxes = transform.structured.match ops{["linalg.softmax"]} in %root : (!any) -> !any
    %decomposed = transform.structured.decompose_interface %softmaxes : (!any) -> !any""",
}


@dataclass(frozen=True)
class _Step:
    needed_by: str  # a pattern over the module's text, and over what earlier steps leave
    ways: tuple[str, ...]  # passes of which one will do, the best first
    leaves: str = ""


_STEPS = (
    _Step(r"vector\.mask\b", ("lower-vector-mask",)),
    _Step(r"vector\.multi_reduction", ("lower-vector-multi-reduction",)),
    _Step(r"vector\.scan", ("test-vector-scan-lowering",)),
    _Step(r'"(arith|math)\.(?!constant).*tensor<', ("convert-elementwise-to-linalg",), "linalg."),
    _Step(r"tensor<(?!.*> *\}> *: \(\) -> (memref|\(\)))", (_BUFFERIZE,)),
    _Step(r"tensor\.(pad|generate|splat)", (), "linalg."),
    _Step(r"tensor\.\w*(slice|shape|pad|concat)", (), "memref.subview"),
    _Step(r"bufferization\.(clone|dealloc)", ("convert-bufferization-to-memref",)),
    _Step(r"linalg\.", ("convert-linalg-to-loops", "convert-linalg-to-parallel-loops"), "affine.apply"),
    _Step(r'"complex\.', ("convert-complex-to-standard",)),
    _Step(r"vector\.transfer_", ("convert-vector-to-scf=full-unroll",), "affine.apply"),
    _Step(r"memref\.realloc", ("expand-realloc",), "memref.subview"),
    _Step(r"(memref|tensor)\.reshape", ("memref-expand",)),
    _Step(r"memref\.(subview|expand_shape|collapse_shape)", ("expand-strided-metadata",), "affine.apply"),
    _Step(r"affine\.", ("lower-affine",), "scf."),
    _Step(r"arith\.scaling_", ("arith-expand=include-f8e8m0",)),
    # The lowering of small floats takes all of arith's float ops, and fails on f64.
    _Step(rf"\A(?=(?s:.*)arith\..*f64)(?s:.*){_SMALL_FLOAT_OP}", ("convert-arith-to-llvm",)),
    _Step(_SMALL_FLOAT_OP, ("convert-arith-to-apfloat",)),
    _Step(r"math\.(ipowi)", ("convert-math-to-funcs",), "vector."),
    _Step(r"math\.(clampf)", ("math-expand-ops=ops=clampf",)),
    _Step(rf"(?s)\A(?=.*math\.rsqrt).*{_ONLY_IN_LIBM}", ("math-expand-ops=ops=rsqrt",)),  # libm has no rsqrt
    _Step(_ONLY_IN_LIBM, ("convert-math-to-libm",), "vector."),
    _Step(r"scf\.", ("convert-scf-to-cf",)),
    _Step(r"vector\.", ("convert-vector-to-llvm=force-32bit-vector-indices=false",)),
    _Step("", (_TO_LLVM,)),
    _Step(r"memref\.extract_strided_metadata", ("convert-arith-to-llvm",)),  # its folder leaves constants behind
    _Step("", ("reconcile-unrealized-casts",)),
)


@dataclass(frozen=True)
class Lowering:
    text: str  # the module, and the transform script that it needs
    flags: tuple[str, ...]
    unavoidable: tuple[str, ...]  # the passes to avoid whose code it uses, as there is no other way


def has_lowering(op: str) -> bool:
    return _LOWERED.match(op) is not None


def passes_of(invocation: Invocation | None) -> set[str]:
    """The names of the passes under test."""
    flags = [flag for stage in invocation.stages for flag in stage] if invocation else []
    pipelines = [flag.partition("=")[2] for flag in flags if name_of(flag) in ("pass-pipeline", "p")]
    return {*map(name_of, flags), *(name for pipeline in pipelines for name, _ in leaves(pipeline))}


def lowering_for(text: str, avoid: Collection[str] = (), *, checked: bool = False) -> Lowering:
    """`avoid` holds names of passes. With `checked`, what MLIR can check of undefined behaviour aborts the run."""
    chosen: list[str] = []
    module = text
    if transforms := [each for name, each in _TRANSFORMS.items() if f'"{name}"' in text]:
        module += _SCRIPT.format("\n".join(transforms)).replace("!op", "!transform.op").replace("!any", _ANY_OP)
        chosen, text = ["transform-interpreter", "test-transform-dialect-erase-schedule"], f"{text}\ntensor.pad"
    if checked:
        if re.search(r"affine\.(load|store)", text):  # only those of memref have checks
            chosen.append("lower-affine")
        chosen, text = [*chosen, "generate-runtime-verification"], f"{text}\naffine.apply"
    for step in _STEPS:
        if re.search(step.needed_by, text):
            chosen += sorted(step.ways, key=lambda way: _name(way) in avoid)[:1]
            text += f"\n{step.leaves}"
    parts = [name for name in avoid if (part := _PART_OF_TO_LLVM.fullmatch(name)) and f"{part[1]}." in text]
    unavoidable = {*parts, *(name for name in map(_name, chosen) if name in avoid)}
    return Lowering(module, tuple(f"--{each}" for each in chosen), tuple(sorted(unavoidable)))


def _name(flag: str) -> str:
    return flag.partition("=")[0]
