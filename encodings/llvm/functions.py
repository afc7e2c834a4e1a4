"""`llvm.func`, and calling one."""

from __future__ import annotations

import re

from verifier.errors import Unsupported
from verifier.ir import (
    Attribute,
    DialectAttr,
    Function,
    IntegerAttr,
    Operation,
    SymbolRef,
    TypeAttr,
    TypeCheck,
    UnitAttr,
)
from verifier.semantics import CALL_ATTRIBUTES, Execution, Value, op, referenced, require_plain_call

from .arithmetic import NO_FASTMATH, require_defaults
from .descriptors import call_with_descriptors
from .library import LIBRARY
from .types import require_same, signature

C_CONVENTION = DialectAttr("llvm.cconv", "ccc")
EXTERNAL = DialectAttr("llvm.linkage", "external")
USUAL: dict[str, Attribute] = {"linkage": EXTERNAL, "unnamed_addr": IntegerAttr(0), "visibility_": IntegerAttr(0)}
_READ = frozenset(("sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs", "no_inline", "linkage"))
_NO_EFFECTS = re.compile(r"#llvm\.memory_effects<(\w+ ?= ?none,? ?){3,}>")
_FINAL_LINKAGES = ("external", "internal", "private")  # with any other, the linker may take another definition


def as_builtin_function(op: Operation) -> dict[str, Attribute]:
    """The attributes of the `func.func` that would be lowered to it."""
    usual = {**USUAL, "CConv": C_CONVENTION}
    found = {name: value for name, value in op.all_attributes.items() if usual.get(name) != value}
    if "linkage" in found:
        found["llvm.linkage"] = found.pop("linkage")
    if _NO_EFFECTS.fullmatch(str(found.get("memory_effects"))) and not any(each.blocks for each in op.regions):
        del found["memory_effects"]
        found["llvm.readnone"] = UnitAttr()
    type = found.get("function_type")
    if isinstance(type, TypeAttr) and (parts := signature(type.value)):
        found["function_type"] = TypeAttr(parts[0])
    return found


def _is_variadic(function: Function) -> bool:
    parts = signature(function.op.attr("function_type", TypeAttr).value)
    return parts is not None and parts[1]


def function_types(check: TypeCheck, op: Operation) -> None:
    check.require(signature(op.attr("function_type", TypeAttr).value) is not None, "needs a type !llvm.func")
    for name in sorted((op.attributes.keys() & op.interface.keys()) - _READ):
        raise Unsupported(f"the attribute {name} of {op.name} has no encoding", op.location, f"{op.name} {{{name}}}")
    if op.regions[0].blocks and _is_variadic(check.function):
        raise Unsupported("the definition of a variadic function", op.location, "variadic function")


@op(
    "llvm.func",
    results="",
    regions="body",
    attributes=" ".join([*sorted(_READ), *USUAL, "CConv"]),
    units="no_inline",
    types=function_types,
    interface=as_builtin_function,
    isolated=True,
)
def nested_function(run: Execution, op: Operation) -> None:
    raise Unsupported("a function inside a function", op.location, "nested llvm.func")


def return_types(check: TypeCheck, op: Operation) -> None:
    if check.parent is not check.function.op:
        raise Unsupported(f"{op.name} inside {check.parent.name}", op.location, op.name)
    wanted = check.function.type.results
    if check.parent.name != "llvm.func" and tuple(each.type for each in op.operands) != wanted:  # MLIR lets it pass
        raise Unsupported(f"{op.name} of other types than its {check.parent.name} has", op.location, op.name)
    check.require(len(op.operands) == len(wanted), "needs an operand just if its function has a result")
    for value, type in zip(op.operands, wanted, strict=True):
        require_same(check, value.type, type, "its operand and the function's result")


@op("llvm.return", operands="arg?", results="", types=return_types, terminator=True)
def return_(run: Execution, op: Operation, value: Value | None) -> list[Value]:
    return [] if value is None else [value]


def call_types(check: TypeCheck, op: Operation) -> None:
    if not op.has("callee"):
        return
    found = check.lookup(op.attr("callee", SymbolRef))
    if found is not None and found.name in ("llvm.mlir.ifunc", "llvm.mlir.alias"):
        raise Unsupported(f"a call of {found.name}", op.location, found.name)
    function = referenced(check, op.attr("callee", SymbolRef), "llvm.func")
    given, type = op.group("arguments"), function.type
    enough = len(given) >= len(type.inputs) if _is_variadic(function) else len(given) == len(type.inputs)
    check.require(enough and len(op.results) == len(type.results), "needs the callee's operands and results")
    for value, wanted in (*zip(given, type.inputs, strict=False), *zip(op.results, type.results, strict=True)):
        require_same(check, value.type, wanted, "its types and the callee's")


_PLAIN_CALL: dict[str, str | Attribute] = {
    "CConv": C_CONVENTION,
    "TailCallKind": "#llvm.tailcallkind<none>",
    "op_bundle_sizes": "array<i32>",
    "op_bundle_tags": "[]",
    **NO_FASTMATH,
}


@op(
    "llvm.call",
    operands="arguments*, bundles*",
    results="result?",
    attributes=f"callee, var_callee_type, {CALL_ATTRIBUTES}",
    units="no_inline",
    defaults=_PLAIN_CALL,
    types=call_types,
)
def call(run: Execution, op: Operation, arguments: list[Value], bundles: list[Value]) -> list[Value]:
    require_plain_call(op)
    require_defaults(run, op, *_PLAIN_CALL)
    if not op.has("callee") or bundles:
        raise Unsupported("an indirect call, or one with operand bundles", subject="indirect llvm.call")
    function = run.callee(op, "callee")
    if op.has("var_callee_type") and op.attributes["var_callee_type"] != function.op.attributes["function_type"]:
        raise Unsupported(f"a call of @{function.name} with another type", subject="llvm.call {var_callee_type}")
    if function.body and function.op.has("linkage") and function.op.keyword("linkage") not in _FINAL_LINKAGES:
        raise Unsupported(f"a call of @{function.name}, which the linker may replace", subject="llvm.func {linkage}")
    if _is_variadic(function):
        name = f"@{function.name} : ({', '.join(str(each.type) for each in op.operands)})"
        return run.outside.call(name, arguments, function.type.results)
    # A private declaration was lowered from a `func.func`. It is opaque there, and so it is here.
    known = None if function.body or function.private else LIBRARY.get((function.op.symbol, str(function.type)))
    results = known(run, *arguments) if known else None
    if results is None and function.body is None and function.name not in run.convention.callees:
        results = call_with_descriptors(run, function, arguments)
    return run.call(function, arguments) if results is None else results
