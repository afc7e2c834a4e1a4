"""The function, return, call and global ops, which several dialects define alike."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from hashlib import sha256

from verifier.errors import Unsupported
from verifier.ir import (
    FUNCTION_ATTRIBUTES,
    ArrayAttr,
    Attribute,
    DialectAttr,
    DictAttr,
    Function,
    Module,
    Operation,
    OpParser,
    SymbolRef,
    TypeAttr,
    TypeCheck,
    UnitAttr,
    function_syntax,
    visibility_syntax,
)
from verifier.semantics.dialects import op
from verifier.semantics.execution import Execution
from verifier.semantics.views import Value
from verifier.terms import TRUE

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


def _without(names: str) -> Callable[[Operation], dict[str, Attribute]]:
    return lambda op: {name: value for name, value in op.all_attributes.items() if name not in names.split()}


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


def define_functions(
    dialect: str, *, hints: str = "", promises: str = "", normalise: Callable[[Operation], None] | None = None
) -> None:
    """Register the dialect's `func`, `return` and `call`, which mean what those of `func` do.

    `hints` names the attributes of a function that change no behaviour. `promises` names those that tell passes about
    its calls, which are then `unsupported`. `normalise` sees each function and each call.
    """
    func = f"{dialect}.func"

    def function_types(check: TypeCheck, op: Operation) -> None:
        check.require(
            bool(op.regions[0].blocks) or op.visibility != "public", "is a declaration, which cannot be public"
        )

    @op(
        func,
        results="",
        regions="body",
        attributes=f"{FUNCTION_ATTRIBUTES} {hints}",
        units="no_inline",
        syntax=function_syntax,
        types=function_types,
        normalise=normalise,
        interface=_without(hints) if hints else None,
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
        normalise=normalise,
    )
    def call(run: Execution, op: Operation, arguments: list[Value]) -> list[Value]:
        require_plain_call(op)
        callee = run.callee(op, "callee")
        for name in filter(callee.op.all_attributes.__contains__, promises.split()):
            message = f"the attribute {name} of the callee @{callee.name} has no encoding"
            raise Unsupported(message, op.location, f"{func} {{{name}}}")
        return run.call(callee, arguments)


def _global_syntax(p: OpParser) -> None:
    """`: type`, `= value`, or both."""
    attributes = p.op.attributes
    if p.accept(":"):
        attributes["type"] = TypeAttr(p.type())
    if p.accept("="):
        attributes["initial_value"] = value = p.attribute()
        if type := getattr(value, "type", None):
            attributes.setdefault("type", TypeAttr(type))


def _reference_syntax(p: OpParser) -> None:
    p.op.attributes["global"] = p.symbol_ref()


@lru_cache(maxsize=8)
def _not_only_loaded(module: Module, load: str) -> frozenset[str]:
    """The names that something other than a load mentions. An initializer may so replace an initial value."""
    users = (op for op in module.op.walk() if op.name != load)
    texts = (
        text
        for op in users
        for text in (op.unread.text if op.unread else "", *map(_mention, op.all_attributes.values()))
    )
    return frozenset(name for text in texts for name in re.findall(r'@(?:"(?:[^"\\]|\\.)*"|[\w$.-]+)', text))


def _mention(attribute: Attribute) -> str:
    return str(attribute) if isinstance(attribute, SymbolRef | ArrayAttr | DictAttr | DialectAttr) else ""


def _unread_value(run: Execution, definition: Operation) -> Value:
    """Any value, but the same one where the global, the initializers and all that they reach are the same."""
    name = f"@{definition.symbol}"
    digest = sha256(run.module.fingerprint_of([definition]).encode(errors="surrogateescape")).hexdigest()
    run.note(f"{name} holds the same value on both sides, as its definition and the initializers are the same")
    run.approximate_if(TRUE, f"the value of {name} comes from an initializer or from outside, and is not computed")
    return run.outside.arbitrary(f"{name} ({digest[:32]})", run.op.type)


def define_globals(dialect: str, *, hints: str = "") -> None:
    """Register the dialect's `global`, `global.load` and `global.store`.

    A store is `unsupported`, and so is the load of a global that has `is_mutable`.
    """
    kind = f"{dialect}.global"

    def as_memref_global(op: Operation) -> dict[str, Attribute]:
        is_computed = not op.has("is_mutable") and not isinstance(op.attributes.get("initial_value"), DialectAttr)
        return _without(hints)(op) | ({"constant": UnitAttr()} if is_computed else {})

    @op(
        kind,
        results="",
        attributes=f"sym_visibility, type, initial_value {hints}",
        syntax=(visibility_syntax, "(mutable unit($is_mutable))? symbol($sym_name) attr-dict", _global_syntax),
        interface=as_memref_global,
    )
    def global_(run: Execution, op: Operation) -> None:
        """Its loads read it."""

    def load_types(check: TypeCheck, op: Operation) -> None:
        definition = check.lookup(op.attr("global", SymbolRef))
        if definition is None or definition.name != kind:
            raise Unsupported(f"{op.attributes['global']} is no {kind} of the nearest module", op.location, op.name)
        if definition.attr("type", TypeAttr).value != op.type:
            raise Unsupported("a load with another type than its global's", op.location, op.name)

    @op(
        f"{kind}.load",
        attributes="global",
        syntax=("(immutable unit($is_immutable))?", _reference_syntax, "attr-dict : type($result)"),
        types=load_types,
    )
    def load(run: Execution, op: Operation) -> Value:
        definition = run.module.lookup(op.attr("global", SymbolRef), run.calls[-1])
        assert definition
        if definition.has("is_mutable"):
            raise Unsupported(f"@{definition.symbol} is mutable", op.location, f"mutable {kind}")
        value = definition.attributes.get("initial_value")
        if (
            value is None
            or isinstance(value, DialectAttr)
            or str(op.attributes["global"]) in _not_only_loaded(run.module, op.name)
        ):
            return _unread_value(run, definition)
        if getattr(value, "type", None) != op.type:
            raise Unsupported("an initial value with another type than its global's", definition.location, kind)
        constant = run.env.dialects.encoding("arith.constant")
        assert constant
        result: Value = constant.meaning(run, replace(op, attributes={"value": value}))
        return result

    @op(
        f"{kind}.store",
        operands="value",
        results="",
        attributes="global",
        syntax=("$value,", _reference_syntax, "attr-dict : type($value)"),
    )
    def store(run: Execution, op: Operation, value: Value) -> None:
        """As opaque code it would leave loads alone, but a function that initializers call may write any global."""
        raise Unsupported(f"{op.name} writes a global", op.location, f"mutable {kind}")
