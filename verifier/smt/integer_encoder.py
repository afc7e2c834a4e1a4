"""Integer encoding of terms. Bitwise ops are uninterpreted functions, and so are products unless `nonlinear`.

A `coarse` script has fewer lemmas and looser wraps, and is much quicker where that is enough.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from verifier.smt.lemmas import is_nonlinear, nonlinear_lemmas
from verifier.smt.script import Floats, Logic, Script
from verifier.terms import TRUE, Term, outside_binders, postorder

MACHINE_MODULUS = 16


def _number(value: float) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


class IntegerScript(Script):
    """A query in the theory of unbounded integers."""

    def __init__(
        self, assertions: Sequence[Term], floats: Floats, coarse: bool = False, nonlinear: bool = False
    ) -> None:
        super().__init__(floats, Logic.NONLINEAR if nonlinear else Logic.LINEAR)
        self._coarse, self._nonlinear = coarse, nonlinear
        everything = [*assertions, *nonlinear_lemmas(assertions, coarse)]
        for term in postorder(everything, outside_binders):
            self.read(term)
        if coarse and any(map(is_nonlinear, self.names)):
            self.abstracted.add(TRUE)  # stands for the lemmas that were left out
        for term in everything:
            self.require(self.names[term])

    def integer_sort(self, term: Term) -> str:
        return "Int"

    def integer_arguments(self, term: Term) -> list[tuple[str, str]]:
        return [(self.sort_of(arg), self.names[arg]) for arg in term.args]

    def constrain_range(self, term: Term, name: str) -> None:
        if term.low != -math.inf:
            self.require(f"(>= {name} {_number(term.low)})")
        if term.high != math.inf:
            self.require(f"(<= {name} {_number(term.high)})")

    def arithmetic(self, term: Term) -> str | None:
        op, args = term.op, [self.names[arg] for arg in term.args]
        divisor = term.args[1].known if op in ("div", "mod", "quot", "rem") else None
        match op:
            case "constant":
                return _number(term.data)
            case "sum":
                scaled = [
                    arg if n == 1 else f"(* {_number(n)} {arg})" for n, arg in zip(term.data[1:], args, strict=True)
                ]
                return f"(+ {_number(term.data[0])} {' '.join(scaled)})"
            case "product" if self._nonlinear:
                return f"(* {' '.join(args)})"
            case "non_negative":
                return f"(>= {args[0]} 0)"
            case "is_zero":
                return f"(= {args[0]} 0)"
            case "ite":
                return f"(ite {' '.join(args)})"
            case "min" | "max":
                return f"(ite ({'<=' if op == 'min' else '>='} {args[0]} {args[1]}) {args[0]} {args[1]})"
            case "wrap":
                return self._into_window(term, int(term.low), 1 << term.data)
            case "mod" if divisor:
                return self._into_window(term, 0, divisor)
            case "div" if divisor:
                return f"(div {args[0]} {divisor})"
            case "quot" | "rem" if divisor:
                floor = "div" if op == "quot" else "mod"
                return f"(ite (>= {args[0]} 0) ({floor} {args[0]} {divisor}) (- ({floor} (- {args[0]}) {divisor})))"
        return None

    def _into_window(self, term: Term, low: int, modulus: int) -> str:
        """One comparison with each end where that is enough, as it is for a sum of two."""
        value, high = term.args[0], low + modulus
        text = name = self.names[value]
        if value.high >= high:
            text = f"(ite (>= {name} {_number(high)}) (- {name} {modulus}) {text})"
        if value.low < low:
            text = f"(ite (< {name} {_number(low)}) (+ {name} {modulus}) {text})"
        if value.low >= low - modulus and value.high < high + modulus:
            return text
        if not self._coarse or modulus < MACHINE_MODULUS:
            return f"(- {name} (* {modulus} (div (- {name} {_number(low)}) {modulus})))"
        # Few proofs care what a value becomes when it wraps twice, and a huge modulus slows the solver.
        far = self.unknown(term)
        self.constrain_range(term, far)
        return f"(ite (and (>= {name} {_number(low - modulus)}) (< {name} {high + modulus})) {text} {far})"
