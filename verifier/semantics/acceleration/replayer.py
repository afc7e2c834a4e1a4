"""Loops in a run on constants. A long one is interpreted only at its start, its end, and wherever something happens."""

from __future__ import annotations

import math

from verifier.semantics.acceleration.calls import PassedCall
from verifier.semantics.acceleration.compiled import compile_summary
from verifier.semantics.acceleration.extrapolation import SAMPLES, Extrapolation, State
from verifier.semantics.acceleration.iteration_summary import MOST_OPS, IterationSummary, summarise_iteration
from verifier.semantics.acceleration.overlays import overlaid
from verifier.semantics.execution import Execution, GiveUp
from verifier.semantics.records import CLOCK, Ending, Stopped, term_in
from verifier.semantics.unrolling import LoopBody, Shortcut, Unroller
from verifier.semantics.values import Scalar
from verifier.semantics.views import Value
from verifier.terms import INT, TRUE, clock, constant

INNER_BOUND = 64  # for a loop inside a large tensor's element, whose trip count depends on the index
SMALLEST_BUDGET = 10_000  # ops; a run with less is a glance, which looks no further than for a target that hangs
INTERPRETED_OPS = 1500
INTERPRETED_CALLS = 500
INTERPRETED_PASSES = 4  # at each end of a loop, for its table in an explanation
WORTHWHILE = 32  # iterations
CHUNK = 2048
WORTH_A_SOLVER = 50_000  # iterations
MOST_RECORDS = 1 << 22  # calls and cells; each takes about 150 bytes
ENDLESS = 1 << 130


class Replayer(Unroller):
    """The call whose number is `watched` is interpreted, and with `every_call`, all are.

    A loop is left once the run has made more than `most_calls`.
    """

    def __init__(self, *, watched: int | None = None, most_calls: float = math.inf, every_call: bool = False) -> None:
        super().__init__(INNER_BOUND)
        self.watched, self.most_calls, self.every_call = watched, most_calls, every_call

    def shortcut(self, run: Execution, iteration: LoopBody, trips: int | None) -> Shortcut | None:
        may_hang = trips is None and run.side == "target"
        if (run.budget < SMALLEST_BUDGET and not may_hang) or run.guard is not TRUE or run.scope or run.parallel:
            return None
        return _Loop(self, run, iteration, trips).pass_over


class _Loop:
    def __init__(self, settings: Replayer, run: Execution, iteration: LoopBody, trips: int | None) -> None:
        self._settings, self._run, self._iteration, self._trips = settings, run, iteration, trips
        self._end = ENDLESS if trips is None else trips - INTERPRETED_PASSES
        self._next_try, self._pause = INTERPRETED_PASSES, INTERPRETED_PASSES
        self._since = 0, run.executed, self._calls()  # the iteration after the last stretch, with the counts then

    def _calls(self) -> int:
        return int(term_in(self._run.state, CLOCK).low)

    def pass_over(self, k: int, carried: list[Value]) -> tuple[int, list[Value]]:
        run, calls = self._run, self._calls()
        if calls > self._settings.most_calls:
            raise GiveUp("the run has made more calls than there are to compare")
        first, executed, calls_then = self._since
        if k < self._next_try or run.executed < min(INTERPRETED_OPS, run.budget / 2) or self._end - k < WORTHWHILE:
            return k, carried
        if calls_then < calls < INTERPRETED_CALLS:
            return k, carried
        cost, reached = (run.executed - executed) // (k - first) + 1, k
        ways = (True, False) if calls > calls_then and not self._settings.every_call else (False,)
        for with_calls in ways if cost < MOST_OPS // 3 else ():
            if found := summarise_iteration(run, carried, self._iteration, self._end, with_calls):
                reached, carried = self._follow(found, k, carried, cost)
                break
        if reached == k and self._pause > WORTHWHILE and self._trips is not None and not run.passed_over:
            _require_hope(run, (self._trips - k) * cost, clock.OP)
        self._pause = INTERPRETED_PASSES if reached - k >= WORTHWHILE else 4 * self._pause
        self._next_try, self._since = reached + self._pause, (reached, run.executed, self._calls())
        return reached, carried

    def _follow(self, found: IterationSummary, k: int, carried: list[Value], cost: int) -> tuple[int, list[Value]]:
        run = self._run
        values = [*carried, *run.state.values()]
        start = tuple([getattr(values[variable.place], "bits").data for variable in found.variables])  # noqa: B009
        try:
            stretch = _Stretch(run, found, cost, self._trips is None)
        except GiveUp:
            return k, carried
        end = min(self._end, k + self._before_watched(len(found.events)))
        most_calls = self._settings.most_calls - self._calls()
        reached, state = stretch.run(k, end, start, most_calls)
        if run.trace is not None and reached < end:  # again, so that the trace shows what led to the stop
            stretch.forget()
            reached, state = stretch.run(k, max(reached - INTERPRETED_PASSES, k), start, most_calls)
        for variable, value in zip(found.variables, state, strict=True):
            old = values[variable.place]
            assert isinstance(old, Scalar)
            values[variable.place] = Scalar(constant(value, old.bits.sort), old.poison)
        for place, memory in found.memory.items():
            if memory.writes:
                values[place] = overlaid(memory.start.base, memory.start.cells)
        run.state = dict(zip(run.state, values[len(carried) :], strict=True))  # type: ignore[arg-type]
        run.passed_over += reached - k
        if stretch.calls:
            run.passed_calls.append((len(run.events), stretch.calls))
        return reached, values[: len(carried)]

    def _before_watched(self, sites: int) -> int:
        """How many iterations are sure to stay short of the watched call."""
        watched, calls = self._settings.watched, self._calls()
        if watched is None or not sites or calls > watched + INTERPRETED_PASSES:
            return ENDLESS
        return max((watched - calls - 2 * INTERPRETED_PASSES) // sites, 0)


def _require_hope(run: Execution, ops: int, price: float) -> None:
    """Spares a search the time for a loop of the source's that it could not finish."""
    if run.side == "source" and run.budget < math.inf and ops > min(clock.left() / price, run.budget):
        raise GiveUp("a loop has too many trips")


class _Stretch:
    """Iterations in a row that follow one summary."""

    def __init__(self, run: Execution, found: IterationSummary, cost: int, may_be_endless: bool) -> None:
        self._run, self._summary, self._cost = run, found, cost
        self.calls: list[PassedCall] = []
        self._advance = compile_summary(found, run.env, self.calls)
        self._written = [memory.start.cells for memory in found.memory.values() if memory.writes]
        self._is_counted = not may_be_endless
        self._may_spin = may_be_endless and not found.events

    def forget(self) -> None:
        self.calls.clear()
        for cells in self._written:
            cells.clear()

    def run(self, k: int, end: int, state: State, most_calls: float) -> tuple[int, State]:
        run, first = self._run, k
        # Brent's cycle search. Floats are left out, as their two zeros are equal.
        repeats = self._may_spin and not self._written and all(v.symbol.sort is INT for v in self._summary.variables)
        landmark, next_landmark, next_try, chunks = None, 0, 1, 0
        while k < end and len(self.calls) <= most_calls:
            if repeats and chunks == next_landmark:
                landmark, next_landmark = state, 2 * chunks + 1
            goal = min(k + CHUNK, end)
            reached, state = self._advance(k, goal, landmark, state)
            if reached > k and state == landmark:
                self._spin("the loop comes back to the same state")
            run.executed += (reached - k) * self._cost
            clock.charge((reached - k) * self._cost * clock.COMPILED_OP)
            k, chunks = reached, chunks + 1
            if k < goal:
                break
            if chunks == next_try and end - k > WORTH_A_SOLVER and not self._summary.events:
                (k, state), next_try = self._extrapolate(k, end, state), 32 * chunks
                landmark, next_landmark = None, chunks
            elif self._is_counted and chunks > 1:
                _require_hope(run, (end - k) * self._cost, clock.COMPILED_OP)
            clock.check_time()
            if run.executed > run.budget or sum(map(len, (self.calls, *self._written))) > MOST_RECORDS:
                raise GiveUp(f"a loop was left after {k - first} more iterations")
        return k, state

    def _extrapolate(self, k: int, end: int, state: State) -> tuple[int, State]:
        if self._written and not self._may_spin:
            return k, state
        states = [state]
        for at in range(k, k + SAMPLES - 1):
            reached, following = self._advance(at, at + 1, None, states[-1])
            if reached == at:
                return at, following
            states.append(following)
        extrapolation = Extrapolation(self._summary, self._run.env, k, states)
        if self._may_spin and extrapolation.never_stops():
            self._spin(f"no iteration from number {k} on can leave the loop")
        count, state = extrapolation.furthest(end - k)
        return (k + count, state) if count >= SAMPLES else (k + SAMPLES - 1, states[-1])

    def _spin(self, reason: str) -> None:
        self._run.end_if(Ending.SPINS, TRUE, reason)
        raise Stopped
