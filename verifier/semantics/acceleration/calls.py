"""The opaque calls of the iterations that were passed over, at a tuple each."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from verifier.semantics.execution import Execution
from verifier.semantics.records import Event
from verifier.semantics.values import Scalar
from verifier.terms import TRUE, constant, integer

PassedCall = tuple[Any, ...]  # its site, then each operand as a number, or None for poison


class Site(str):
    """Equal to another, and as quickly as any string, where the callee and the operands' types are the same."""

    model: Event

    @staticmethod
    def of(model: Event) -> Site:
        site = Site(" ".join([model.callee, *(str(operand.type) for operand in model.op.operands)]))
        site.model = model
        return site


def every_call(run: Execution) -> list[Event | PassedCall]:
    """Of a run on constants, in order."""
    calls: list[Event | PassedCall] = []
    taken = 0
    for position, passed in run.passed_calls:
        calls += run.events[taken:position]
        calls += passed
        taken = position
    return calls + run.events[taken:]


def as_event(call: Event | PassedCall, time: int) -> Event:
    if isinstance(call, Event):
        return call
    site, *values = call
    sorts = [operand.bits.sort for operand in site.model.operands]
    operands = [
        Scalar.poisoned(sort) if value is None else Scalar(constant(value, sort))
        for value, sort in zip(values, sorts, strict=True)
    ]
    event: Event = replace(site.model, when=TRUE, time=integer(time), operands=tuple(operands), results=())
    return event
