"""The solvers, spoken to in SMT-LIB."""

from __future__ import annotations

import re
import time
from functools import cache
from typing import Any, Protocol

from verifier.errors import InputError

Expression = str | list["Expression"]
LARGEST_LIMIT = (1 << 31) - 1  # a larger one is refused, or wraps
CONTEXT_SECONDS = 1.0


def _milliseconds(seconds: float) -> int:
    return int(min(max(seconds * 1000, 1), LARGEST_LIMIT))


class Backend(Protocol):
    def check(self, script: str, bit_vectors: bool, seconds: float, steps: int | None) -> str:
        """ "sat", "unsat" or "unknown"."""

    def command(self, text: str) -> str: ...


class Z3:
    def __init__(self) -> None:
        import z3

        z3.set_param("ctrl_c", False)
        self._z3, self._context = z3, z3.Context()
        self._age = 0.0  # the seconds that the context has worked

    def command(self, text: str) -> str:
        try:
            return str(self._z3.Z3_eval_smtlib2_string(self._context.ref(), text))
        except self._z3.Z3Exception as error:
            message = str(error)
            if "memory" in message:
                raise MemoryError from error
            if "canceled" in message or "resource" in message:
                return "unknown"
            raise

    def check(self, script: str, bit_vectors: bool, seconds: float, steps: int | None) -> str:
        # A context keeps the large tables of its hardest query, and every later one pays for them.
        if self._age > CONTEXT_SECONDS and not steps:
            self._context, self._age = self._z3.Context(), 0.0
        started = time.monotonic()
        try:
            return self._check(script, bit_vectors, seconds, steps)
        finally:
            self._age += time.monotonic() - started

    def _check(self, script: str, bit_vectors: bool, seconds: float, steps: int | None) -> str:
        limits = (
            f"(set-option :timeout {_milliseconds(seconds)})\n(set-option :rlimit {min(steps or 0, LARGEST_LIMIT)})"
        )
        if self.command(f"(reset)\n(set-option :timeout 0)(set-option :rlimit 0)\n{script}").strip():
            return "unknown"
        # On small integer queries, choosing a tactic takes longer than solving.
        return self.command(f"{limits}\n{'(check-sat)' if bit_vectors else '(check-sat-using smt)'}").strip()


class Cvc5:
    def __init__(self) -> None:
        try:
            import cvc5
        except ImportError as error:
            raise InputError(
                "cvc5 is not installed: install this package with its extra, as in pip install '.[cvc5]'"
            ) from error
        self._cvc5: Any = cvc5

    def command(self, text: str) -> str:
        parser = self._cvc5.InputParser(self._solver, self._symbols)
        parser.setStringInput(self._cvc5.InputLanguage.SMT_LIB_2_6, text, "query")
        output = []
        while not (command := parser.nextCommand()).isNull():
            output.append(command.invoke(self._solver, self._symbols))
        return "".join(output)

    def check(self, script: str, bit_vectors: bool, seconds: float, steps: int | None) -> str:
        manager = self._cvc5.TermManager()
        self._solver, self._symbols = self._cvc5.Solver(manager), self._cvc5.SymbolManager(manager)
        settings = {
            "produce-models": "true",
            "fp-exp": "true",
            "tlimit-per": _milliseconds(seconds),
            "rlimit-per": steps or 0,
        }
        for name, value in settings.items():
            self._solver.setOption(name, str(value))
        answer = self.command(f"(set-logic ALL)\n{script}\n(check-sat)").strip()
        return answer if answer in ("sat", "unsat") else "unknown"


@cache
def backend(name: str) -> Backend:
    return Z3() if name == "z3" else Cvc5()


def values(solver: Backend, names: list[str]) -> list[Expression] | None:
    """The model's value for each expression, or None if it cannot be had in time."""
    stack: list[list[Expression]] = [[]]
    for token in re.findall(r"\|[^|]*\||[()]|[^\s()]+", solver.command(f"(get-value ({' '.join(names)}))")):
        if token == "(":
            stack.append([])
        else:
            finished: Expression = stack.pop() if token == ")" else token
            stack[-1].append(finished)
    pairs = stack[0][0]
    return [pair[1] for pair in pairs] if isinstance(pairs, list) and len(pairs) == len(names) else None
