"""Settings of the interpreter that suit a short command, and not a process that only calls into the package."""

import atexit
import dataclasses
import gc
from collections.abc import Callable
from functools import cache
from typing import Any

Method = Callable[..., Any]


def tune_interpreter() -> None:
    # Nearly all that is made, from modules to terms, stays in use and is part of no cycle.
    gc.set_threshold(1_000_000, 20, 20)
    atexit.register(gc.freeze)
    # Before 3.13, Python compiles each method of each dataclass by itself, which is a third of the start-up time.
    if compile_method := getattr(dataclasses, "_create_fn", None):
        vars(dataclasses)["_create_fn"] = lambda name, *rest, **named: _on_first_call(
            name, cache(lambda: compile_method(name, *rest, **named))
        )


def _on_first_call(name: str, compiled: Callable[[], Method]) -> Method:
    def stand_in(self: object, /, *args: object, **named: object) -> Any:
        for owner in type(self).__mro__:
            if vars(owner).get(name) is stand_in:
                setattr(owner, name, compiled())
        return compiled()(self, *args, **named)

    stand_in.__name__ = name
    return stand_in
