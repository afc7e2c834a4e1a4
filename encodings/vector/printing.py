"""`vector.print`."""

from __future__ import annotations

from verifier.errors import Unsupported
from verifier.ir import I64, FloatType, IndexType, IntegerType, Operation, TypeCheck, VectorType
from verifier.semantics import Execution, Scalar, Value, op
from verifier.terms import signed, unsigned


def _print_types(check: TypeCheck, op: Operation) -> None:
    for value in op.operands:
        check.require(isinstance(value.type, VectorType | IntegerType | IndexType | FloatType), "cannot print that")
    if op.has("stringLiteral"):
        check.require(not op.operands and op.keyword("punctuation") == "newline", "prints a string alone")


_PUNCTUATION = {"newline": "Newline", "comma": "Comma", "open": "Open", "close": "Close"}


def _call_library(run: Execution, op: Operation, source: Value | None) -> None:
    """The calls that print the same text."""
    type = op.operands[0].type if op.operands else None
    if isinstance(source, Scalar) and str(type) in ("f32", "f64"):
        assert type
        run.convention.print(run, str(type).upper(), (type, source))
    elif isinstance(source, Scalar) and isinstance(type, IntegerType | IndexType) and run.width(type) <= 64:
        is_unsigned = str(type).startswith(("ui", "index"))
        bits = unsigned(source.bits, run.width(type)) if is_unsigned or str(type) == "i1" else source.bits
        run.convention.print(run, "U64" if is_unsigned else "I64", (I64, Scalar(signed(bits, 64), source.poison)))
    elif type or op.has("stringLiteral"):
        raise Unsupported(f"the lowering of a print of {type or 'a string'}", subject="lowered vector.print")
    if mark := _PUNCTUATION.get(op.keyword("punctuation")):
        run.convention.print(run, mark)


@op(
    "vector.print",
    operands="source?",
    results="",
    defaults={"punctuation": "#vector.punctuation<newline>"},
    syntax="($source : type($source))? "
    "oilist(str $stringLiteral | punctuation angled($punctuation, #vector.punctuation)) attr-dict",
    types=_print_types,
)
def print_(run: Execution, op: Operation, source: Value | None) -> None:
    if run.convention.lowers_prints:
        _call_library(run, op, source)
        return
    what = [op.name, *(str(value.type) for value in op.operands)]
    if op.has("stringLiteral"):
        what.append(str(op.attributes["stringLiteral"]))
    if op.keyword("punctuation") != "newline":
        # Pieces of a line may add up to what one print of a vector gives, so they are no ground for a refutation.
        run.unmodelled.setdefault(op.name, op)
        what.append(op.keyword("punctuation"))
    run.outside.observe(" ".join(what), [] if source is None else [source], sees_memory=True)
