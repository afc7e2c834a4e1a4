"""The syntax that `func.func` and its kin share.

    OpSpec("func.func", results="", regions="body", attributes=FUNCTION_ATTRIBUTES, syntax=function_syntax,
           isolated=True)

An op with more to say, such as `gpu.func`, calls `function_signature`, reads its own clauses, and ends with
`function_body`.
"""

from collections.abc import Sequence

from verifier.ir.attributes import ArrayAttr, DictAttr, StringAttr, TypeAttr
from verifier.ir.operations import SSAValue
from verifier.ir.parsing.op_parser import OpParser
from verifier.ir.types import FunctionType, Type

FUNCTION_ATTRIBUTES = "sym_name, function_type, sym_visibility, arg_attrs, res_attrs"


def function_syntax(p: OpParser) -> None:
    function_body(p, function_signature(p))


def visibility_syntax(p: OpParser) -> None:
    if p.at("private", "public", "nested"):
        p.op.attributes["sym_visibility"] = StringAttr(p.take())


def function_signature(p: OpParser) -> list[SSAValue]:
    """`private @name(%a: i32 {attrs}) -> (f32 {attrs})`. Gives the arguments that have names."""
    attributes = p.op.attributes
    visibility_syntax(p)
    attributes["sym_name"] = StringAttr(p.symbol())
    named = p.peek(1)[0] == "%"
    arguments: list[SSAValue] = []

    def read_entry(with_name: bool) -> tuple[Type, DictAttr]:
        if with_name:
            arguments.append(p.typed_argument())
        entry = arguments[-1].type if with_name else p.type(), DictAttr.of(p.dictionary() if p.at("{") else {})
        p.trailing_location()
        return entry

    inputs, results = p.delimited("(", lambda: read_entry(named)), []
    if p.accept("->"):
        results = p.delimited("(", lambda: read_entry(False)) if p.at("(") else [(p.type(), DictAttr(()))]
    attributes["function_type"] = TypeAttr(FunctionType(tuple(t for t, _ in inputs), tuple(t for t, _ in results)))
    for name, entries in (("arg_attrs", inputs), ("res_attrs", results)):
        if any(extra.entries for _, extra in entries):
            attributes[name] = ArrayAttr(tuple(extra for _, extra in entries))
    return arguments


def function_body(p: OpParser, arguments: Sequence[SSAValue]) -> None:
    """`attributes {...} { ... }`; both parts may be left out."""
    p.attr_dict(keyword=True)
    if p.at("{"):
        p.region(arguments)
