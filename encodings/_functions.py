"""The function, return and call ops, which several dialects define alike."""

from __future__ import annotations

from verifier.errors import Unsupported
from verifier.ir import FUNCTION_ATTRIBUTES, Function, Operation, SymbolRef, TypeCheck, function_syntax
from verifier.semantics import Execution, Value, op

CALL_ATTRIBUTES = "arg_attrs, res_attrs"


def referenced(check: TypeCheck, symbol: SymbolRef, kind: str) -> Function:
    """For a type rule: the function that a symbol refers to, which must be an op of this kind."""
    function = check.module.function_of(check.lookup(symbol))
    if function is None or function.op.name != kind:
        check.fail(f"refers to {symbol}, which is no '{kind}'")
    return function


def require_plain_call(op: Operation) -> None:
    """Refuses attributes on a call's operands and results, which make promises or change the calling convention."""
    for name in op.argument_attribute_names:
        raise Unsupported(f"the attribute {name} of {op.name} has no encoding", op.location, f"{op.name} {{{name}}}")


def define_return(dialect: str) -> None:
    """Register the dialect's `return`."""
    func = f"{dialect}.func"

    def return_types(check: TypeCheck, op: Operation) -> None:
        check.require(check.parent.name == func, f"must stand directly in a '{func}'")
        if check.parent is check.function.op:
            check.same(op.operands, check.function.type.results, "its operands and the function's results")

    @op(
        f"{dialect}.return",
        operands="values*",
        results="",
        syntax="attr-dict ($values : type($values))?",
        types=return_types,
        terminator=True,
    )
    def return_(run: Execution, op: Operation, values: list[Value]) -> list[Value]:
        return values


def define_functions(dialect: str) -> None:
    """Register the dialect's `func`, `return` and `call`."""
    func = f"{dialect}.func"

    def function_types(check: TypeCheck, op: Operation) -> None:
        check.require(
            bool(op.regions[0].blocks) or op.visibility != "public", "is a declaration, which cannot be public"
        )

    @op(
        func,
        results="",
        regions="body",
        attributes=FUNCTION_ATTRIBUTES,
        units="no_inline",
        syntax=function_syntax,
        types=function_types,
        isolated=True,
    )
    def nested_function(run: Execution, op: Operation) -> None:
        raise Unsupported("a function inside a function", op.location, f"nested {func}")

    define_return(dialect)

    def call_types(check: TypeCheck, op: Operation) -> None:
        type = referenced(check, op.attr("callee", SymbolRef), func).type
        check.same(op.operands, type.inputs, "its operands and the callee's arguments")
        check.same(op.results, type.results, "its results and the callee's")

    @op(
        f"{dialect}.call",
        operands="arguments*",
        results="outputs*",
        attributes=CALL_ATTRIBUTES,
        units="no_inline",
        syntax="$callee `(` $arguments `)` attr-dict : functional-type(operands, results)",
        types=call_types,
    )
    def call(run: Execution, op: Operation, arguments: list[Value]) -> list[Value]:
        require_plain_call(op)
        return run.call(run.callee(op, "callee"), arguments)
