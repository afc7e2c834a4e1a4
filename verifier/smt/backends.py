"""The SMT solvers Z3 and cvc5, behind one interface that takes SMT-LIB text."""

from __future__ import annotations

import re
from typing import Any, Protocol

from verifier.errors import InputError
from verifier.smt.script import Logic
from verifier.smt.watchdog import watched

Expression = str | list["Expression"]
LARGEST_LIMIT = (1 << 31) - 1  # a larger one is refused, or wraps
RUNAWAY = 5  # times the price of its steps: Z3 is then at work on something that it does not count
CONTEXT_STEPS = 2_000_000
_Z3_PRICES = {Logic.LINEAR: 3.5e-7, Logic.NONLINEAR: 8e-7, Logic.BITS: 4e-7}


def _milliseconds(seconds: float) -> int:
    return int(min(max(seconds * 1000, 1), LARGEST_LIMIT))


class Backend(Protocol):
    """An SMT solver that can be limited by a count of its own steps, which does not depend on the load."""

    def price(self, logic: Logic) -> float:
        """The seconds of work that one step is charged."""

    def check(self, script: str, logic: Logic, steps: int, timeout: float) -> tuple[str, int]:
        """The answer, which is sat, unsat, unknown or timeout, and the steps that it took."""

    def command(self, text: str) -> str: ...


class Z3:
    """The Z3 backend, with a context of its own."""

    def __init__(self) -> None:
        import z3

        z3.set_param("ctrl_c", False)
        self._z3, self._context = z3, z3.Context()
        self._steps = 0  # that the context has taken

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

    def price(self, logic: Logic) -> float:
        return _Z3_PRICES[logic]

    def check(self, script: str, logic: Logic, steps: int, timeout: float) -> tuple[str, int]:
        # A context keeps the large tables of its hardest query, and every later one pays for them.
        if self._steps > CONTEXT_STEPS:
            self._context, self._steps = self._z3.Context(), 0
        if self.command(f"(reset)\n(set-option :rlimit 0)\n{script}").strip():
            return "unknown", 0
        before = self._count()
        # On small integer queries, choosing a tactic takes longer than solving.
        check = "(check-sat)" if logic is Logic.BITS else "(check-sat-using smt)"
        with watched(self._context.interrupt, timeout, RUNAWAY * steps * self.price(logic) + 0.5) as interrupted:
            answer = self.command(f"(set-option :rlimit {steps}){check}").strip()
        if interrupted.is_set():
            self._context, self._steps = self._z3.Context(), 0
            return "timeout", steps
        self.command("(set-option :rlimit 0)")
        taken = self._count() - before
        self._steps += taken
        return answer, taken

    def _count(self) -> int:
        return int(self.command("(get-info :rlimit)").split()[1].rstrip(")"))


class Cvc5:
    """The cvc5 backend, which is an optional extra."""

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

    def price(self, logic: Logic) -> float:
        return 4e-6

    def check(self, script: str, logic: Logic, steps: int, timeout: float) -> tuple[str, int]:
        manager = self._cvc5.TermManager()
        self._solver, self._symbols = self._cvc5.Solver(manager), self._cvc5.SymbolManager(manager)
        settings = {
            "produce-models": "true",
            "fp-exp": "true",
            "tlimit-per": _milliseconds(timeout),
            "rlimit-per": steps,
        }
        for name, value in settings.items():
            self._solver.setOption(name, str(value))
        answer = self.command(f"(set-logic ALL)\n{script}\n(check-sat)").strip()
        taken = int(self._solver.getStatistics()["resource::resourceUnitsUsed"]["value"])
        if answer in ("sat", "unsat"):
            return answer, taken
        return "timeout" if "timeout" in self.command("(get-info :reason-unknown)") else "unknown", taken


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
