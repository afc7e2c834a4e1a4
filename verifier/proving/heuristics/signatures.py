"""A hash of terms that is the same for most pairs of equal values, however they are indexed, inlined or regrouped.

It is a run in a toy model: every cell of an input holds the same, only the first cell is computed, each reduction makes
one step, and floats are the integers modulo a prime.
"""

from __future__ import annotations

import math
import random
import zlib

from verifier.proving.kernel.definitions import Definitions
from verifier.results import Role
from verifier.terms import BOOL, INT, TRUE, Symbol, Term, integer, outside_binders, postorder
from verifier.terms.core import BINDERS
from verifier.terms.substitution import instantiate, rebuild

PRIME = (1 << 61) - 1
USUAL_SIZE = 64
Signature = Term | int  # a constant, for what is computed from indices and scalar arguments


class Signatures:
    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._terms: dict[Term, Signature] = {}
        self._symbols: dict[Symbol, Signature] = {}
        self._dice = random.Random(0)

    def of(self, term: Term) -> int:
        return _number(self._signature(term))

    def _signature(self, root: Term) -> Signature:
        known = self._terms
        for term in postorder([root], lambda t: () if t in known or t.op == "apply" else outside_binders(t)):
            if term not in known:
                known[term] = self._of_symbol(term) if term.op == "apply" else self._of_operation(term)
        return known[root]

    def _of_symbol(self, term: Term) -> Signature:
        symbol = term.data
        if symbol not in self._symbols:
            self._symbols[symbol] = self._made_up(symbol, bool(term.args))
        return self._symbols[symbol]

    def _made_up(self, symbol: Symbol, is_function: bool) -> Signature:
        if symbol in self._definitions:
            return self._signature(self._definitions[symbol].body)
        if is_function or symbol.sort is not INT:
            return self._dice.randrange(PRIME)
        if symbol.local or symbol.role in (Role.SIZE, Role.STRIDE, Role.OFFSET, Role.BASE):
            return integer(int(min(USUAL_SIZE * (symbol.role is Role.SIZE), symbol.high)))
        return integer(self._dice.randint(int(max(symbol.low, min(symbol.high, 0))), int(min(symbol.high, PRIME))))

    def _of_operation(self, term: Term) -> Signature:
        op = term.op
        if op == "constant":
            return term if term.sort in (INT, BOOL) else _of_float(term.data)
        if op in BINDERS:
            return self._signature(instantiate(term, [integer(0), *term.args[1 : len(term.data)]])[0])
        args = [self._terms[arg] for arg in term.args]
        if op in ("fastmath", "fence"):
            return args[-1]
        if op == "ite" and isinstance(args[0], Term):
            taken, other = (1, 2) if args[0] is TRUE else (2, 1)
            # The first cell is often padding, which says little.
            return args[other if isinstance(args[other], int) and term.args[taken].is_constant else taken]
        constants = [arg for arg in args if isinstance(arg, Term)]
        if len(constants) == len(args) and term.sort in (INT, BOOL):
            return rebuild(term, constants)
        return _combined(term, list(map(_number, args))) % PRIME


def _number(signature: Signature) -> int:
    return signature if isinstance(signature, int) else int(signature.data) % PRIME


def _of_float(value: float) -> int:
    if not math.isfinite(value):
        return zlib.crc32(repr(value).encode())
    numerator, denominator = value.as_integer_ratio()
    return numerator * pow(denominator, -1, PRIME) % PRIME


def _combined(term: Term, args: list[int]) -> int:
    match term.op:
        case "sum":
            return int(term.data[0] + sum(factor * arg for factor, arg in zip(term.data[1:], args, strict=True)))
        case "float_add":
            return sum(args)
        case "float_mul" | "product":
            return math.prod(args)
        case "float_fma":
            return args[0] * args[1] + args[2]
        case "float_div" if args[1]:
            return args[0] * pow(args[1], -1, PRIME)
        case "float_neg":
            return -args[0]
        case "wrap":
            return args[0]
    name = term.data.name if term.op == "library" else term.op
    return hash((zlib.crc32(name.encode()), *(args if term.op == "ite" else sorted(args))))
