"""The func dialect. A value of function type is a token, which stands for a symbol's name."""

from __future__ import annotations

from hashlib import sha256

from verifier.ir import FunctionType, Operation, OpParser, SymbolRef, TypeCheck
from verifier.semantics import (
    CALL_ATTRIBUTES,
    Execution,
    Scalar,
    Value,
    define_functions,
    op,
    referenced,
    require_plain_call,
)
from verifier.terms import Term, integer

define_functions("func")


def token_of(name: str) -> int:
    """The integer that stands for the address of a function."""
    return int.from_bytes(sha256(name.encode(errors="surrogateescape")).digest()[:8], signed=True)


def constant_types(check: TypeCheck, op: Operation) -> None:
    function = referenced(check, op.attr("value", SymbolRef), "func.func")
    check.same(op.type, function.type, "its result and the function's type")


def constant_syntax(p: OpParser) -> None:
    p.attr_dict()
    p.op.attributes["value"] = p.symbol_ref()


@op("func.constant", attributes="value", syntax=(constant_syntax, ": type($result)"), types=constant_types)
def constant(run: Execution, op: Operation) -> Scalar:
    function = run.callee(op, "value")
    if function.body:
        run.note(f"@{function.name}, whose address is taken, is checked on its own")
    return Scalar(integer(token_of(function.name)))


def signature_syntax(p: OpParser) -> None:
    type = p.function_type()
    p.typed(p.draft.operands["function"], type)
    p.typed(p.draft.operands.get("arguments", []), type.inputs)
    p.results(type.results)


def call_indirect_types(check: TypeCheck, op: Operation) -> None:
    type = check.expect(op.operand("function"), FunctionType)
    check.same(op.group("arguments"), type.inputs, "its operands and the callee's arguments")
    check.same(op.results, type.results, "its results and the callee's")


@op(
    "func.call_indirect",
    operands="function, arguments*",
    results="outputs*",
    attributes=CALL_ATTRIBUTES,
    syntax=("$function `(` $arguments `)` attr-dict :", signature_syntax),
    types=call_indirect_types,
)
def call_indirect(run: Execution, op: Operation, function: Scalar, arguments: list[Value]) -> list[Value]:
    """A call of a function value. It is opaque unless the value is evidently a `func.constant` of this module."""
    require_plain_call(op)
    type = op.operand("function").type
    known = {token_of(name): each for name, each in run.module.functions.items() if each.type == type}

    def call(token: Term) -> list[Value]:
        if token.op == "ite":
            condition, then, otherwise = token.args
            return run.branch(condition, lambda: call(then), lambda: call(otherwise))
        if token.known is not None and token.known in known:
            return run.call(known[token.known], arguments)
        run.note("a function that is passed as a value is opaque where it is called")
        return run.outside.call(f"{op.name} : {type}", [Scalar(token), *arguments], [each.type for each in op.results])

    return call(run.defined(function, "the callee"))
