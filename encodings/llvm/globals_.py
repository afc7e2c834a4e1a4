"""Globals. One that holds a number, or nested arrays of numbers, is a `memref.global` of that shape."""

from __future__ import annotations

from verifier.errors import Unsupported
from verifier.ir import (
    I32,
    Attribute,
    DenseElements,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    MemRefType,
    Operation,
    StringAttr,
    SymbolRef,
    TensorType,
    TypeAttr,
    TypeCheck,
    UnitAttr,
    canonical_text,
)
from verifier.semantics import Execution, Pointer, Tensor, op

from ..memref.alignment import alignment_of
from ..memref.allocation import global_name
from .arithmetic import require_defaults, unsupported_attribute
from .functions import USUAL
from .types import dimensions, layout, require_memory, require_pointers
from .values import elements_of

_USUAL: dict[str, Attribute] = {**USUAL, "addr_space": IntegerAttr(0, I32)}


def _memref_type(op: Operation) -> MemRefType:
    return MemRefType(*dimensions(op.attr("global_type", TypeAttr).value))


def _initial_value(op: Operation) -> Attribute | None:
    """As `memref.global` has it: a unit for one that is uninitialised. A region that computes more is its text."""
    value, type = op.attributes.get("value"), _memref_type(op)
    if isinstance(value, IntegerAttr | FloatAttr) and not type.shape:
        return DenseElements((value,), TensorType((), value.type))
    if isinstance(value, StringAttr):
        text = value.value.encode(errors="surrogateescape")
        byte = IntegerType(8)
        return DenseElements(tuple(IntegerAttr(each, byte) for each in text), TensorType((len(text),), byte))
    match [each for region in op.regions for block in region.blocks for each in block.operations]:
        case []:
            return value
        case [Operation(name="llvm.mlir.undef") as only, Operation(name="llvm.return") as end] if (
            end.operands == only.results and value is None
        ):
            return UnitAttr()
    return StringAttr(canonical_text(op))


def as_memref_global(op: Operation) -> dict[str, Attribute]:
    """The attributes of the `memref.global` that would be lowered to it."""
    found = {name: value for name, value in op.all_attributes.items() if _USUAL.get(name) != value}
    if not isinstance(found.get("global_type"), TypeAttr):
        return found
    found.pop("sym_visibility", None)  # to LLVM only the linkage counts
    if str(found.get("linkage")) == "#llvm.linkage<private>":
        del found["linkage"]
        found["sym_visibility"] = StringAttr("private")
    del found["global_type"]
    found.pop("value", None)
    initial = _initial_value(op)
    return {**found, "type": TypeAttr(_memref_type(op)), **({} if initial is None else {"initial_value": initial})}


@op(
    "llvm.mlir.global",
    results="",
    regions="initializer",
    attributes="sym_name, sym_visibility, global_type, value, alignment",
    units="constant, dso_local",
    defaults=_USUAL,
    interface=as_memref_global,
)
def global_(run: Execution, op: Operation) -> None:
    """Run once, on entry. Earlier code may have written a mutable global, so its initial value says nothing."""
    require_defaults(run, op, "addr_space", "unnamed_addr")
    if op.keyword("linkage") not in ("external", "internal", "private"):
        raise unsupported_attribute(op, "linkage")
    type, name, initial = _memref_type(op), global_name(op), _initial_value(op)
    if not isinstance(type.element, IntegerType | FloatType) or isinstance(initial, StringAttr):
        raise Unsupported(f"a global that holds {type.element}, or that a region computes", subject=op.name)
    if op.has("alignment") and 0 < op.int("alignment") < layout(run, type.element).size:
        raise unsupported_attribute(op, "alignment")  # a buffer has at least the alignment of its elements
    shape = tuple(dim.data for dim in run.shape(type))
    if not op.has("constant"):
        contents = None
    elif initial is None:
        contents = run.outside.arbitrary(f"constant {name}", TensorType(shape, type.element))
    elif isinstance(initial, UnitAttr):
        contents = Tensor.splat(shape, run.uninitialised(type.element))
    else:
        contents = elements_of(run, initial, shape, type.element)
    assert contents is None or isinstance(contents, Tensor)
    run.outside.global_(name, type, contents, alignment_of(op))


def addressof_types(check: TypeCheck, op: Operation) -> None:
    require_pointers(check, op.type)
    found = check.lookup(op.attr("global_name", SymbolRef))
    check.require(found is not None and found.name.startswith("llvm."), "needs a global or a function of its dialect")


@op("llvm.mlir.addressof", attributes="global_name", types=addressof_types)
def addressof(run: Execution, op: Operation) -> Pointer:
    require_memory(run, op.type)
    if (view := run.memory.globals.get(f"@{op.attr('global_name', SymbolRef).name}")) is None:
        raise Unsupported("the address of a function", subject="address of a function")
    return run.memory.pointers.aligned(view)
