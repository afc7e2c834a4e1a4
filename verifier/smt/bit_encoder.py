"""Bit-vector encoding of terms. Each integer is computed on just the low bits that its users need."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.smt.script import Floats, Logic, Script, to_float
from verifier.terms import INT, Term, format_of, linear_parts, outside_binders, postorder
from verifier.terms.bits import is_bounded, signed_width
from verifier.terms.core import BINDERS
from verifier.terms.integers import linear

# The low bits of these depend only on the low bits of their operands.
_MODULAR = {"product": "bvmul", "bit_and": "bvand", "bit_or": "bvor", "bit_xor": "bvxor", "sum": "bvadd"}
_DIVISIONS = {"div": "bvudiv", "mod": "bvurem", "quot": "bvsdiv", "rem": "bvsrem"}


def _literal(value: float, width: int) -> str:
    return f"(_ bv{int(value) % (1 << width)} {width})"


def _power_of_two(term: Term) -> int | None:
    divisor = term.args[1].known if term.op in ("div", "mod") else None
    return divisor.bit_length() - 1 if divisor and divisor & (divisor - 1) == 0 else None


class BitScript(Script):
    """A query in the theory of bit-vectors."""

    def __init__(self, assertions: Sequence[Term], floats: Floats) -> None:
        super().__init__(floats, Logic.BITS)
        self._sides: dict[Term, tuple[Term, ...]] = {}
        self._widths: dict[Term, int] = {}
        self._argument_widths: dict[tuple[object, int], int] = {}
        order = list(postorder(assertions, self._operands))
        for term in reversed(order):
            self._plan(term)
        for term in order:
            self.read(term)
        for term in assertions:
            self.require(self.names[term])

    def _operands(self, term: Term) -> tuple[Term, ...]:
        """A comparison has two sides again, so that no subtraction is built."""
        if term.op not in ("non_negative", "is_zero"):
            return outside_binders(term)
        if term not in self._sides:
            offset, parts = linear_parts(term.args[0])
            left = linear(0, {atom: n for atom, n in parts.items() if n > 0})
            self._sides[term] = (left, linear(-offset, {atom: -n for atom, n in parts.items() if n < 0}))
        return self._sides[term]

    def _plan(self, term: Term) -> None:
        width, shift = self._widths.get(term, 1), _power_of_two(term)
        for at, arg in enumerate(self._operands(term)):
            if arg.sort is not INT:
                continue
            whole = signed_width(arg) if is_bounded(arg) else None
            if term.op in _MODULAR or term.op in ("ite", "wrap") or (term.op == "shift_left" and at == 0):
                needed = width
            elif shift is not None:
                needed = min(width, shift) if term.op == "mod" else width + shift
            else:
                needed = whole or 1
                key = (term.data if term.op == "apply" else term.op, at)
                self._argument_widths[key] = max(self._argument_widths.get(key, 1), needed)
            # An unknown is read whole: its range is part of what is known of it.
            needed = whole if whole and arg.op in ("apply", "fastmath", *BINDERS) else min(needed, whole or needed)
            self._widths[arg] = max(self._widths.get(arg, 1), needed)

    def _bits(self, term: Term, width: int) -> str:
        if term.is_constant:
            return _literal(term.data, width)
        assert width <= self._widths[term] or self._widths[term] == signed_width(term)
        return _resized(self.names[term], self._widths[term], width)

    def integer_sort(self, term: Term) -> str:
        return f"(_ BitVec {self._widths[term]})"

    def integer_arguments(self, term: Term) -> list[tuple[str, str]] | None:
        if term.op != "apply" and (term.sort is INT or term in self._sides):
            return None
        if any(arg.sort is INT and not is_bounded(arg) for arg in (term, *term.args)):
            return None
        arguments = []
        for at, arg in enumerate(term.args):
            width = self._argument_widths[term.data if term.op == "apply" else term.op, at] if arg.sort is INT else 0
            arguments.append(
                (f"(_ BitVec {width})", self._bits(arg, width)) if width else (self.sort_of(arg), self.names[arg])
            )
        return arguments

    def constrain_range(self, term: Term, name: str) -> None:
        width = self._widths[term]
        if is_bounded(term) and width == signed_width(term):
            if term.low > -(1 << (width - 1)):
                self.require(f"(bvsge {name} {_literal(term.low, width)})")
            if term.high < (1 << (width - 1)) - 1:
                self.require(f"(bvsle {name} {_literal(term.high, width)})")

    def arithmetic(self, term: Term) -> str | None:
        op, args, width = term.op, self._operands(term), self._widths.get(term, 1)
        if op == "constant":
            return _literal(term.data, width)
        if op == "sum":
            parts = [_scaled(self._bits(arg, width), n, width) for arg, n in zip(args, term.data[1:], strict=True)]
            return f"(bvadd {_literal(term.data[0], width)} {' '.join(parts)})"
        if op in _MODULAR:
            return f"({_MODULAR[op]} {' '.join(self._bits(arg, width) for arg in args)})"
        if op == "ite":
            return f"(ite {self.names[args[0]]} {self._bits(args[1], width)} {self._bits(args[2], width)})"
        if op == "wrap":
            return self._bits(args[0], width)
        if (shift := _power_of_two(term)) is not None:
            if op == "div":
                return f"((_ extract {width + shift - 1} {shift}) {self._bits(args[0], width + shift)})"
            return f"((_ zero_extend {max(width - shift, 0)}) {self._bits(args[0], min(width, shift))})"
        if op == "shift_left":
            wide = max(width, signed_width(args[1]))
            shifted = f"(bvshl {_resized(self._bits(args[0], width), width, wide)} {self._bits(args[1], wide)})"
            return _resized(shifted, wide, width)
        if not all(is_bounded(arg) for arg in args if arg.sort is INT):
            return None
        return self._conversion(term, width) if op.startswith("float_") else self._on_whole_values(term, args, width)

    def _on_whole_values(self, term: Term, args: tuple[Term, ...], width: int) -> str:
        op = term.op
        if op in _DIVISIONS:
            return self._division(term, width)
        wide = signed_width(*args)
        a, b = (self._bits(arg, wide) for arg in args)
        if op in ("non_negative", "is_zero"):
            return f"({'bvsge' if op == 'non_negative' else '='} {a} {b})"
        text = (
            f"(bvashr {a} {b})"
            if op == "shift_right"
            else f"(ite ({'bvsle' if op == 'min' else 'bvsge'} {a} {b}) {a} {b})"
        )
        return _resized(text, wide, width)

    def _division(self, term: Term, width: int) -> str:
        op, natural = term.op, all(arg.low >= 0 for arg in term.args)
        wide = signed_width(term, *term.args) if not natural else max(signed_width(*term.args) - 1, 1)
        a, b = (self._bits(arg, wide) for arg in term.args)
        zero = _literal(0, wide)
        text = f"({_DIVISIONS[op]} {a} {b})"
        if not natural and op == "mod":
            text = f"(bvsmod {a} {b})"
        elif not natural and op == "div":
            rounded_up = f"(and (distinct (bvsrem {a} {b}) {zero}) (xor (bvslt {a} {zero}) (bvslt {b} {zero})))"
            text = f"(bvsub (bvsdiv {a} {b}) (ite {rounded_up} {_literal(1, wide)} {zero}))"
        if op in ("div", "quot") and term.args[1].low <= 0 <= term.args[1].high:
            text = f"(ite (= {b} {zero}) {zero} {text})"
        return _resized(f"((_ zero_extend 1) {text})", wide + 1, width) if natural else _resized(text, wide, width)

    def _conversion(self, term: Term, width: int) -> str | None:
        op, (arg,) = term.op, term.args
        if self.floats is Floats.OPAQUE:
            return None
        if op == "float_from_integer":
            return f"({to_float(format_of(term))} RNE {self._bits(arg, signed_width(arg))})"
        if op == "float_from_bits":
            return f"({to_float(format_of(term))} {self._bits(arg, format_of(term).width)})"
        format, value = format_of(arg), self.names[arg]
        if op == "float_to_bits":
            bits = self.declare(term, "bits", (), f"(_ BitVec {format.width})")
            quiet = _literal(format.to_bits(float("nan")), format.width)
            self.require(f"(ite (fp.isNaN {value}) (= {bits} {quiet}) (= ({to_float(format)} {bits}) {value}))")
            return _resized(f"((_ zero_extend 1) {bits})", format.width + 1, width)
        whole = f"(fp.roundToIntegral RTZ {value})"
        limit = f"({to_float(format)} RNE {_literal(1 << (term.data - 1), term.data + 1)})"
        fits = f"(and (not (fp.isInfinite {value})) (fp.leq (fp.neg {limit}) {whole}) (fp.lt {whole} {limit}))"
        return _resized(
            f"(ite {fits} ((_ fp.to_sbv {term.data}) RTZ {value}) {_literal(0, term.data)})", term.data, width
        )


def _resized(text: str, width: int, wanted: int) -> str:
    if wanted == width:
        return text
    return f"((_ extract {wanted - 1} 0) {text})" if wanted < width else f"((_ sign_extend {wanted - width}) {text})"


def _scaled(text: str, factor: int, width: int) -> str:
    if factor < 0:
        return f"(bvneg {_scaled(text, -factor, width)})"
    return text if factor == 1 else f"(bvmul {_literal(factor, width)} {text})"
