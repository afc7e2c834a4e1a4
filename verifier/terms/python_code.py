"""Terms as Python statements over plain numbers, for evaluating the same terms millions of times."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence
from functools import lru_cache
from types import CodeType
from typing import Any

from verifier.terms.core import Constant, Symbol, Term, constant, postorder
from verifier.terms.floats import status
from verifier.terms.ieee import F32, F64
from verifier.terms.substitution import rebuild

Lookup = Callable[[tuple[Constant, ...]], Constant]

_FORMS = {
    "not": "not {0}",
    "ite": "{1} if {0} else {2}",
    "non_negative": "{0} >= 0",
    "is_zero": "{0} == 0",
    "min": "{0} if {0} < {1} else {1}",
    "max": "{0} if {0} > {1} else {1}",
    "div": "{0} // {1} if {1} else 0",
    "mod": "{0} % {1} if {1} else {0}",
    "quot": "({0} // {1} if {0} * {1} >= 0 else -(-{0} // {1})) if {1} else 0",
    "rem": "({0} % abs({1}) if {0} >= 0 else -(-{0} % abs({1}))) if {1} else {0}",
    "bit_and": "{0} & {1}",
    "bit_or": "{0} | {1}",
    "bit_xor": "{0} ^ {1}",
    "shift_left": "{0} << {1}",
    "shift_right": "{0} >> {1}",
    "float_neg": "-{0}",
    "float_abs": "abs({0})",
    "float_less": "{0} < {1}",
    "float_equal": "{0} == {1}",
    "is_nan": "{0} != {0}",
}
# Computed in doubles. Rounding that to a single gives what rounding the exact result would.
_ROUNDED_FORMS = {
    "float_add": "{0} + {1}",
    "float_mul": "{0} * {1}",
    "float_div": "{0} / {1} if {1} else {slowly}",
    "float_from_integer": "float({0}) if abs({0}) < 1 << 53 else {slowly}",
}


class PythonCode:
    """A generator of Python code for terms that hold no binder.

    Constants are passed by name, so that terms of one structure compile only once.
    """

    def __init__(self, variables: dict[Term, str], lookup: Callable[[Term], Lookup]) -> None:
        """`lookup` gives the function for an application of a symbol that is no variable."""
        self._names, self._lookup = dict(variables), lookup
        self._globals: dict[str, Any] = {"single": array("f", [0])}
        self._functions: dict[Symbol, str] = {}

    def __getitem__(self, term: Term) -> str:
        return self._names[term]

    def name(self, value: object) -> str:
        """A name by which the code can refer to any object."""
        name = f"g{len(self._globals)}"
        self._globals[name] = value
        return name

    def statements(self, terms: Sequence[Term]) -> list[str]:
        """Those that compute the terms, beyond what earlier statements have computed."""
        lines = []
        for term in postorder(terms, lambda term: () if term in self._names else term.args):
            if term.is_constant and term not in self._names:
                self._names[term] = self.name(term.data)
            elif term not in self._names:
                args = [self._names[arg] for arg in term.args]
                name = self._names[term] = f"t{len(self._names)}"
                if term.op in _ROUNDED_FORMS and term.sort in (F32, F64):
                    status.inexact = True  # for all that is known
                    value = _ROUNDED_FORMS[term.op].format(*args, slowly=self._slowly(term, args))
                    lines.append(
                        f"{name} = {value}" if term.sort is F64 else f"single[0] = {value}; {name} = single[0]"
                    )
                else:
                    lines.append(f"{name} = {self._expression(term, args)}")
        return lines

    def function(self, parameters: Sequence[str], body: Sequence[str]) -> Callable[..., Any]:
        source = "\n ".join([f"def function({', '.join(parameters)}):", *body])
        exec(_compiled(source), self._globals)
        made: Callable[..., Any] = self._globals.pop("function")
        return made

    def _expression(self, term: Term, args: list[str]) -> str:
        match term.op:
            case "sum":
                offset, *factors = term.data
                parts = [
                    x if factor == 1 else f"{self.name(factor)} * {x}" for factor, x in zip(factors, args, strict=True)
                ]
                return " + ".join([*parts, self.name(offset)] if offset else parts)
            case "product" | "and":
                return (" * " if term.op == "product" else " and ").join(args)
            case "wrap":
                x, half = args[0], 1 << term.data - 1
                return f"{x} if {-half} <= {x} < {half} else ({x} + {half} & {2 * half - 1}) - {half}"
            case "apply":
                if term.data not in self._functions:
                    self._functions[term.data] = self.name(self._lookup(term))
                return f"{self._functions[term.data]}({tuple_of(args)})"
        return _FORMS[term.op].format(*args) if term.op in _FORMS else self._slowly(term, args)

    def _slowly(self, term: Term, args: list[str]) -> str:
        def fold(*values: Constant) -> Any:
            return rebuild(term, [constant(value, arg.sort) for value, arg in zip(values, term.args, strict=True)]).data

        return f"{self.name(fold)}({', '.join(args)})"


def tuple_of(names: Sequence[str]) -> str:
    return f"({''.join(f'{name}, ' for name in names)})"


@lru_cache(maxsize=64)
def _compiled(source: str) -> CodeType:
    return compile(source, "<terms>", "exec")
