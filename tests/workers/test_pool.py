import faulthandler
import os
import resource
import signal
import time
from contextlib import closing
from dataclasses import dataclass

import pytest

from verifier.errors import InputError
from verifier.workers.executor import Task, drain
from verifier.workers.pool import LocalPool


@dataclass
class Probe(Task):
    behaviour: str
    deadline: float = 60

    def run(self):
        match self.behaviour:
            case "hang":
                time.sleep(600)
            case "die":
                os.kill(os.getpid(), signal.SIGKILL)
            case "abort":
                faulthandler.disable()
                os.abort()
            case "exit":
                os._exit(7)
            case "eat":
                bytearray(64 << 30)
            case "raise":
                raise KeyError("oops")
            case "refuse":
                raise InputError("bad")
            case "branch":
                return [Probe("left"), Probe("right")]
        return [self.behaviour]

    def lost(self, why):
        return [why]


def outcomes(*tasks, jobs=1):
    with closing(LocalPool(jobs, memory_mib=8192)) as pool:
        return list(drain(pool, tasks))


@pytest.mark.parametrize(
    ("task", "why"),
    [
        (Probe("hang", deadline=0.2), "out of time"),
        (Probe("die"), "the worker was killed"),
        (Probe("abort"), "the worker died (Abort"),
        (Probe("exit"), "the worker died (exit status 7)"),
        (Probe("eat"), "out of memory"),
        (Probe("raise"), "internal error (KeyError"),
    ],
)
def test_a_failure_costs_one_task(task, why):
    first, lost, last = outcomes(Probe("first"), task, Probe("last"))
    assert (first, last) == ("first", "last")
    assert lost.startswith(why)


def test_tasks_lead_to_tasks():
    assert sorted(outcomes(Probe("branch"), Probe("branch"), jobs=2)) == ["left", "left", "right", "right"]


def test_bad_input_ends_the_run():
    with pytest.raises(InputError):
        outcomes(Probe("refuse"))


def test_workers_that_die_at_once_cost_only_their_own_tasks():
    results = outcomes(*(Probe(behaviour, deadline=600) for behaviour in ["die", "live"] * 10), jobs=2)
    assert (len(results), results.count("live")) == (20, 10)


def test_a_system_that_refuses_the_limit_of_memory_still_has_workers(monkeypatch):
    def as_on_macos(kind, limits):
        if kind == resource.RLIMIT_DATA:
            raise ValueError("current limit exceeds maximum limit")

    monkeypatch.setattr(resource, "setrlimit", as_on_macos)
    assert outcomes(Probe("live")) == ["live"]
