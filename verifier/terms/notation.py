"""Terms in readable notation."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from verifier.terms.core import BINDERS, Term, postorder
from verifier.terms.integers import linear_parts

_INFIX = {
    "product": "*",
    "and": "and",
    "same": "==",
    "div": "floordiv",
    "mod": "mod",
    "bit_and": "&",
    "bit_or": "|",
    "bit_xor": "^",
    "shift_left": "<<",
    "shift_right": ">>",
    "float_add": "+.",
    "float_mul": "*.",
    "float_div": "/.",
    "float_less": "<.",
    "float_equal": "==.",
}
_COMPOUND = {*_INFIX, "sum", "ite", "not", "non_negative", "is_zero", "exists"}
NAMED_FROM = 40  # a shared subterm of this many characters gets a name
LONGEST = 400  # and so does any subterm of this many


def number(value: int) -> str:
    for near, suffix in ((abs(value), ""), (abs(value) + 1, " - 1")):
        if near >= 1 << 15 and near & (near - 1) == 0:
            power = f"2^{near.bit_length() - 1}"
            return ("-" if value < 0 else "") + (f"({power}{suffix})" if suffix else power)
    return str(value)


class Notation:
    """A pretty-printer for several terms at once. Long shared parts are named, and listed in `definitions`."""

    def __init__(
        self, terms: Sequence[Term], names: dict[Term, str] | None = None, longest: int | None = LONGEST
    ) -> None:
        """With no `longest`, nothing is named that has fewer characters than a page."""
        self.definitions: list[str] = []
        self._text: dict[Term, str] = {}
        self._named: set[Term] = set()
        order = list(postorder(terms))
        uses = Counter(arg for term in order for arg in term.args)
        for term in order:
            text = self._spell(term)
            closed = not any(variable.level for variable in term.locals)
            given = (names or {}).get(term) if term.args else None
            limit = longest or 10 * LONGEST
            long = len(text) > (NAMED_FROM if uses[term] > 1 and longest else limit) and uses[term] > 0
            if given or (long and (closed or len(text) > limit)):
                name = given or f"t{len(self.definitions) + 1}"
                self.definitions.append(f"{name} = {text}")
                self._named.add(term)
                text = name
            self._text[term] = text

    def __getitem__(self, term: Term) -> str:
        return self._text[term]

    def _operand(self, term: Term) -> str:
        return f"({self[term]})" if term.op in _COMPOUND and term not in self._named else self[term]

    def _sum(self, offset: int, parts: dict[Term, int]) -> str:
        pieces = [
            (factor, self[atom] if atom.op == "product" else self._operand(atom)) for atom, factor in parts.items()
        ]
        signed = [
            (n, text if abs(n) == 1 else f"{number(abs(n))}*{text}")
            for n, text in sorted(pieces, key=lambda p: p[0] < 0)
        ]
        if offset or not signed:
            signed.append((offset, number(abs(offset))))
        text = " ".join(f"{'-' if n < 0 else '+'} {piece}" for n, piece in signed)
        return text[2:] if text[0] == "+" else "-" + text[2:]

    def _relation(self, term: Term, relation: str) -> str:
        offset, parts = linear_parts(term.args[0])
        left = {atom: factor for atom, factor in parts.items() if factor > 0}
        right = {atom: -factor for atom, factor in parts.items() if factor < 0}
        if offset == -1 and relation in (">=", "<"):
            offset, relation = 0, {">=": ">", "<": "<="}[relation]
        return f"{self._sum(0, left)} {relation} {self._sum(-offset, right)}"

    def _denial(self, term: Term) -> str:
        if term not in self._named:
            if term.op in ("non_negative", "is_zero"):
                return self._relation(term, "<" if term.op == "non_negative" else "!=")
            if term.op == "and":
                return " or ".join(self._denied_part(part) for part in term.args)
        return f"not {self._operand(term)}"

    def _denied_part(self, part: Term) -> str:
        return self._condition(part.args[0]) if part.op == "not" else self._denial(part)

    def _condition(self, term: Term) -> str:
        loose = term.op in ("and", "ite", "exists") or (term.op == "not" and term.args[0].op == "and")
        return self._operand(term) if loose else self[term]

    def _variable(self, name: str) -> str:
        return name

    def _binder(self, term: Term) -> str:
        index, *accumulators = (self._variable(variable.name) for variable in term.data)
        span = f"{index} in [0, {self[term.args[0]]})"
        if term.op == "exists":
            return f"exists {span}: {self[term.args[1]]}"
        parts = zip(accumulators, term.args[1:], term.args[len(term.data) :], strict=False)
        return (
            f"fold({span}; "
            + "; ".join(f"{name} = {self[first]} then {self[step]}" for name, first, step in parts)
            + ")"
        )

    def _spell(self, term: Term) -> str:
        op, args = term.op, term.args
        if op == "constant":
            return number(term.data) if term.known is not None else str(term.data).lower()
        if op == "sum":
            return self._sum(term.data[0], dict(zip(args, term.data[1:], strict=True)))
        if op in ("non_negative", "is_zero"):
            return self._relation(term, ">=" if op == "non_negative" else "==")
        if op == "not":
            return self._denial(args[0])
        if op == "ite":
            return f"{self._operand(args[1])} if {self._condition(args[0])} else {self._operand(args[2])}"
        if op in _INFIX:
            return f" {_INFIX[op]} ".join(map(self._condition if op == "and" else self._operand, args))
        if op in BINDERS:
            return self._binder(term)
        name = term.data.name if op in ("apply", "library") else f"wrap{term.data}" if op == "wrap" else op
        return f"{name}({', '.join(self[arg] for arg in args)})" if args else name


def show(term: Term) -> str:
    notation = Notation([term])
    return notation[term] + (f" where {'; '.join(notation.definitions)}" if notation.definitions else "")
