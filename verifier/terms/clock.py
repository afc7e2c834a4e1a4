"""The work clock, by which every budget is measured, and the wall clock as its backstop.

Work is counted in nominal seconds: each term, op and solver step is charged about what it takes on an idle machine.
So a check takes the same course under any load, until the backstop strikes.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

# What a unit of work is charged. `benchmarks/work.py` compares the totals with processor time.
TERM, VISIT, ELEMENT, OP, COMPILED_OP = 7e-6, 2e-6, 8e-6, 36e-6, 4e-8
_UNITS_BETWEEN_CHECKS = 64


class OutOfTime(Exception):
    """A budget of work is spent, or the wall-clock limit has passed."""


@dataclass(slots=True)
class Meter:
    """The work done so far in one check, and its deadlines."""

    work: float = 0.0
    deadline: float = math.inf  # on the work clock
    backstop: float = math.inf  # on the wall clock
    struck: bool = False  # the wall clock has cut something short
    countdown: int = _UNITS_BETWEEN_CHECKS


_meter = Meter()


@contextmanager
def metered(work: float = math.inf, timeout: float = math.inf) -> Iterator[Meter]:
    """A fresh clock, which starts at zero whatever the process did before, and allows this much of each time."""
    global _meter
    outer, _meter = _meter, Meter(deadline=work, backstop=time.monotonic() + timeout)
    try:
        yield _meter
    finally:
        outer.work, outer.struck, _meter = outer.work + _meter.work, outer.struck or _meter.struck, outer


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Inside, work raises OutOfTime once it has used these seconds, or all of an outer budget."""
    meter, outer = _meter, _meter.deadline
    meter.deadline = min(outer, meter.work + seconds)
    try:
        yield
    finally:
        meter.deadline = outer


def now() -> float:
    return _meter.work


def left() -> float:
    """Of the innermost budget. Nothing is left once the backstop has passed."""
    return max(_meter.deadline - _meter.work, 0.0) if wall_left() > 0 else 0.0


def wall_left() -> float:
    seconds = _meter.backstop - time.monotonic()
    _meter.struck |= seconds <= 0
    return seconds


def strike() -> None:
    """Record that the wall clock stopped a step that its budget would have let go on."""
    _meter.struck = True


def charge(seconds: float) -> None:
    """Count work that is already done, and whose result is to be kept."""
    _meter.work += seconds


def spend(seconds: float) -> None:
    """Count one small unit of work. Now and then, this raises OutOfTime."""
    meter = _meter
    meter.work += seconds
    meter.countdown -= 1
    if not meter.countdown:
        meter.countdown = _UNITS_BETWEEN_CHECKS
        check_time()


def check_time() -> None:
    if _meter.work > _meter.deadline or wall_left() <= 0:
        raise OutOfTime
