"""Limits of time and work that hold wherever terms are being built, however deep in an encoding or a reader that is."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

TICK = 256  # requests for a term between two looks at the limits

_deadline = ContextVar("deadline", default=math.inf)
_allowance: ContextVar[list[float] | None] = ContextVar("allowance", default=None)


class OutOfTime(Exception):
    pass


class OutOfWork(OutOfTime):
    pass


@contextmanager
def until(deadline: float) -> Iterator[None]:
    """Inside, building terms raises OutOfTime once `time.monotonic()` passes the deadline."""
    token = _deadline.set(min(deadline, _deadline.get()))
    try:
        yield
    finally:
        _deadline.reset(token)


@contextmanager
def at_most(terms: float) -> Iterator[None]:
    """Inside, building about this many terms raises OutOfWork, on a machine of any speed."""
    token = _allowance.set([terms])
    try:
        yield
    finally:
        _allowance.reset(token)


def check_time() -> None:
    if time.monotonic() > _deadline.get():
        raise OutOfTime


def tick() -> None:
    check_time()
    if allowance := _allowance.get():
        allowance[0] -= TICK
        if allowance[0] < 0:
            raise OutOfWork
