"""The base of the integer and bit-vector encoders: the SMT-LIB script, and how booleans and floats are encoded."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import Enum, IntEnum

from verifier.terms import BOOL, INT, FloatFormat, Sort, Symbol, Term, format_of
from verifier.terms.core import BINDERS


class Logic(Enum):
    """The SMT theory in which a script is solved."""

    LINEAR = "linear integers"
    NONLINEAR = "nonlinear integers"
    BITS = "bit-vectors and floats"


class Floats(IntEnum):
    """How precisely floats are encoded, from uninterpreted functions to the full IEEE theory."""

    OPAQUE = 0  # only that equal operands give equal results
    COMPARED = 1  # signs, classes and order too
    IEEE = 2


_CHEAP = {
    "float_neg": "fp.neg",
    "float_abs": "fp.abs",
    "float_less": "fp.lt",
    "float_equal": "fp.eq",
    "is_nan": "fp.isNaN",
    "is_negative": "fp.isNegative",
}
ROUNDING = {
    "float_add": "fp.add RNE",
    "float_mul": "fp.mul RNE",
    "float_div": "fp.div RNE",
    "float_fma": "fp.fma RNE",
    "float_sqrt": "fp.sqrt RNE",
}
_COMMUTATIVE = {"float_add", "float_mul", "float_fma", "float_equal", "product", "bit_and", "bit_or", "bit_xor"}


class Script(ABC):
    """One query as SMT-LIB text. `abstracted` has the terms that it leaves uninterpreted."""

    def __init__(self, floats: Floats, logic: Logic) -> None:
        self.floats, self.logic = floats, logic
        self.abstracted: set[Term] = set()
        self.answer = ""
        self.lines: list[str] = []
        self.names: dict[Term, str] = {}
        self.applications: list[Term] = []  # of the symbols, whose values make a model
        self._declared: dict[object, str] = {}
        self._taken: set[str] = set()

    @property
    def exact(self) -> bool:
        """Whether no term was abstracted. If one was, only "unsat" can be trusted."""
        return not self.abstracted

    @abstractmethod
    def integer_sort(self, term: Term) -> str: ...

    @abstractmethod
    def integer_arguments(self, term: Term) -> list[tuple[str, str]] | None:
        """The sort and text of each argument of an unknown function; None if they cannot be written."""

    @abstractmethod
    def constrain_range(self, term: Term, name: str) -> None: ...

    @abstractmethod
    def arithmetic(self, term: Term) -> str | None:
        """An op that takes or gives integers, if this encoder knows it."""

    def sort(self, sort: Sort) -> str:
        if not isinstance(sort, FloatFormat):
            return "Bool"
        if self.floats:
            return f"(_ FloatingPoint {sort.exponent_bits} {sort.precision})"
        if sort not in self._declared:
            self._declared[sort] = sort.name
            self.lines.append(f"(declare-sort {sort.name} 0)")
        return sort.name

    def sort_of(self, term: Term) -> str:
        return self.integer_sort(term) if term.sort is INT else self.sort(term.sort)

    def declare(self, key: object, hint: str, arguments: Sequence[str], result: str) -> str:
        if key not in self._declared:
            name = re.sub(r"[^\w%@#.<>: -]", "_", hint, flags=re.ASCII)[:60]
            # A leading "?" keeps users' names apart from SMT-LIB's own, and from those of the definitions.
            name = name if name.startswith("%") else f"?{name}"
            unique = name if name not in self._taken else f"{name}!{len(self._taken)}"
            self._taken.add(unique)
            self._declared[key] = f"|{unique}|"
            self.lines.append(f"(declare-fun |{unique}| ({' '.join(arguments)}) {result})")
        return self._declared[key]

    def require(self, text: str) -> None:
        self.lines.append(f"(assert {text})")

    def read(self, term: Term) -> None:
        """Its arguments have been read."""
        text = self._known(term)
        unknown = text is None
        if text is None:
            text = self.unknown(term)
        if text.startswith("(") and not term.is_constant:
            name = f"t{len(self.names)}"
            self.lines.append(f"(define-fun {name} () {self.sort_of(term)} {text})")
            text = name
        self.names[term] = text
        if unknown and term.sort is INT:
            self.constrain_range(term, text)

    def _known(self, term: Term) -> str | None:
        op = term.op
        if op in ("apply", "library", "fastmath", "fence") or op in BINDERS:
            return None
        if term.sort is INT or any(arg.sort is INT for arg in term.args):
            return self.arithmetic(term)
        args = " ".join([self.names[arg] for arg in term.args])
        if op in ("not", "and", "ite", "same"):
            return f"({'=' if op == 'same' else op} {args})"
        if op == "constant" and term.sort is BOOL:
            return "true" if term.data else "false"
        if self.floats is Floats.OPAQUE:
            return None
        if op in _CHEAP:
            return f"({_CHEAP[op]} {args})"
        if op not in ROUNDING and op not in ("constant", "float_convert", "float_round"):
            return None
        format = format_of(term)
        if op == "constant":
            return f"({to_float(format)} (_ bv{format.to_bits(term.data)} {format.width}))"
        if op in ROUNDING:
            return f"({ROUNDING[op]} {args})" if self.floats is Floats.IEEE else None
        return f"({to_float(format) if op == 'float_convert' else 'fp.roundToIntegral'} {term.data.value} {args})"

    def unknown(self, term: Term) -> str:
        is_symbol = isinstance(term.data, Symbol)
        hint = term.data.name if term.op in ("apply", "library") else term.op
        arguments = None if term.op in BINDERS or term.is_constant else self.integer_arguments(term)
        if not is_symbol or arguments is None:
            self.abstracted.add(term)
        if arguments is None:
            return self.declare(term, repr(term.data) if term.is_constant else hint, (), self.sort_of(term))
        if is_symbol:
            self.applications.append(term)
        sorts, texts = [sort for sort, _ in arguments], [text for _, text in arguments]
        result = self.sort_of(term)
        name = self.declare((term.op, term.data, *sorts, result), hint, sorts, result)
        text = f"({name} {' '.join(texts)})" if texts else name
        if (term.data.name if term.op == "fastmath" else term.op) in _COMMUTATIVE and sorts[0] == sorts[1]:
            self.require(f"(= {text} ({name} {' '.join([texts[1], texts[0], *texts[2:]])}))")
        return text


def to_float(format: FloatFormat) -> str:
    return f"(_ to_fp {format.exponent_bits} {format.precision})"
