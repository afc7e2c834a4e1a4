"""A solver's model, as the values of the symbols at the points where a query applies them."""

from __future__ import annotations

import math

from verifier.smt.backends import Backend, Expression, values
from verifier.smt.script import Script
from verifier.terms import BOOL, INT, Constant, Symbol, Term, format_of

Model = dict[Symbol, list[tuple[tuple[Constant, ...], Constant]]]
_SPECIAL = {"+zero": 0.0, "-zero": -0.0, "+oo": math.inf, "-oo": -math.inf, "NaN": math.nan}


def read_model(solver: Backend, script: Script) -> Model:
    """Opaque floats have no values, so they are left out."""
    applications = [a for a in script.applications if script.floats or all(t.sort in (INT, BOOL) for t in (a, *a.args))]
    asked = list(dict.fromkeys(term for a in applications for term in (a, *a.args) if not term.is_constant))
    answers = values(solver, [script.names[term] for term in asked]) if asked else None
    known = {term: _constant(answer, term) for term, answer in zip(asked, answers or (), strict=False)}
    model: Model = {}
    for application in applications:
        found = [term.data if term.is_constant else known.get(term) for term in (application, *application.args)]
        value, *args = (each for each in found if each is not None) if None not in found else (None,)
        if value is not None:
            model.setdefault(application.data, []).append((tuple(args), value))
    return model


def _bits(text: Expression) -> tuple[int, int]:
    """The unsigned value and the width."""
    if isinstance(text, list):
        return int(str(text[1])[2:]), int(str(text[2]))
    return (int(text[2:], 2), len(text) - 2) if text.startswith("#b") else (int(text[2:], 16), 4 * (len(text) - 2))


def _constant(answer: Expression, term: Term) -> Constant | None:
    if term.sort is BOOL:
        return answer == "true" if answer in ("true", "false") else None
    try:
        if term.sort is not INT:
            if answer[0] == "_":
                return _SPECIAL[str(answer[1])]
            pattern = 0
            for value, width in map(_bits, answer[1:]):
                pattern = pattern << width | value
            return format_of(term).from_bits(pattern)
        if answer[0] in ("#", "_"):
            value, width = _bits(answer)
            return value - (value >> (width - 1) << width)
        return int("".join(map(str, answer)))  # a numeral, or (- numeral)
    except (ValueError, KeyError, IndexError):
        return None  # the solver left an expression, as it may for a partial function
