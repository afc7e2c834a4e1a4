"""`vector.print`."""

from __future__ import annotations

from verifier.ir import FloatType, IndexType, IntegerType, Operation, TypeCheck, VectorType
from verifier.semantics import Execution, Value, op


def _print_types(check: TypeCheck, op: Operation) -> None:
    for value in op.operands:
        check.require(isinstance(value.type, VectorType | IntegerType | IndexType | FloatType), "cannot print that")
    if op.has("stringLiteral"):
        check.require(not op.operands and op.keyword("punctuation") == "newline", "prints a string alone")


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
    what = [op.name, *(str(value.type) for value in op.operands)]
    if op.has("stringLiteral"):
        what.append(str(op.attributes["stringLiteral"]))
    if op.keyword("punctuation") != "newline":
        # Pieces of a line may add up to what one print of a vector gives, so they are no ground for a refutation.
        run.unmodelled.setdefault(op.name, op)
        what.append(op.keyword("punctuation"))
    run.outside.observe(" ".join(what), [] if source is None else [source], sees_memory=True)
