"""A real Dask scheduler and two workers, all on loopback."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from support.command import adds, as_json, mlir_verify, script, write
from support.needs import need_module

distributed = need_module("distributed")
LOOPBACK = "127.0.0.1"


@contextmanager
def scheduler_with(workers):
    settings = {"host": LOOPBACK, "dashboard_address": f"{LOOPBACK}:0", "protocol": "tcp", "processes": False}
    with distributed.LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **settings) as local:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address, "--host", LOOPBACK]
        command += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"]
        processes = [
            subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True) for _ in range(workers)
        ]
        try:
            if workers:
                local.wait_for_workers(workers, timeout=120)
            yield local.scheduler_address, processes
        finally:
            for process in processes:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()


@pytest.fixture(scope="module")
def two_workers():
    with scheduler_with(2) as started:
        yield started


PLUG_IN = """from verifier.semantics import op

@op("my.pick", operands="a b", results="result")
def pick(run, op, a, b):
    return %s
"""


def test_a_later_run_gets_its_own_plug_in_and_limit_of_memory(tmp_path, mlir_opt, two_workers):
    body = f"""ulimit -d >> {tmp_path}/limits
case "$*" in *-cse*) sed 's/return %r/return %x/';; *) cat;; esac | {mlir_opt} "$@" """
    function = """func.func @f(%x: i8, %y: i8) -> i8 {
      %r = "my.pick"(%x, %y) : (i8, i8) -> i8
      return %r : i8
    }"""
    test = write(tmp_path / "t.mlir", "// RUN: mlir-opt %s -cse -allow-unregistered-dialect\n", function)
    flags = "--mlir-opt", script(tmp_path / "opt", body), "--scheduler", two_workers[0], "--timeout", 60
    verdicts, limits = [], []
    for picked, memory in (("a", 3000), ("b", 4000)):
        plug_in = write(tmp_path / "mine.py", PLUG_IN % picked)
        verdicts.append(as_json("lit", test, *flags, "--encoding", plug_in, "--memory", memory).verdicts["f"])
        limits.append(int((tmp_path / "limits").read_text().split()[-1]))
    assert (verdicts, limits[1] - limits[0]) == (["proved", "refuted"], 1000 * 1024)


def test_no_result_is_lost_or_doubled_when_a_worker_is_killed(tmp_path, monkeypatch, mlir_opt, two_workers):
    address, (victim, _) = two_workers
    # The compiler kills the victim while that is running a task: its grandparent is the worker.
    body = f"""worker=$(cut -d' ' -f4 /proc/$PPID/stat)
if [ "$worker" = {victim.pid} ]; then kill -KILL {victim.pid}; fi
exec {mlir_opt} "$@" """
    compiler = script(tmp_path / "mlir-opt", body)
    for at in range(8):
        write(tmp_path / "tests" / f"{at}.mlir", "// RUN: mlir-opt %s --canonicalize\n", adds(f"f{at}", 0))
    monkeypatch.chdir(tmp_path)
    answer = as_json("lit", "tests", "--mlir-opt", compiler, "--scheduler", address, "--timeout", 60)
    assert os.waitid(os.P_PID, victim.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT).si_status == signal.SIGKILL
    assert [(each["name"], each["verdict"]) for each in answer.results] == [(f"f{at}", "proved") for at in range(8)]


def test_a_hunt_on_the_cluster_makes_the_same_mutants(tmp_path, mlir_opt, two_workers):
    test = write(tmp_path / "t.mlir", "// RUN: mlir-opt %s --canonicalize\n", adds("f", 0))
    hunt = ("hunt", test, "--mlir-opt", mlir_opt, "--rounds", 1, "--mutant-timeout", 30, "--report-dir")
    here = as_json(*hunt, tmp_path / "here").report["summary"]
    there = as_json(*hunt, tmp_path / "there", "--scheduler", two_workers[0]).report["summary"]
    assert here["mutants"]["proved"] > 3
    assert there == here


def test_a_scheduler_without_workers_is_an_error(tmp_path, monkeypatch, mlir_opt):
    wait = distributed.Client.wait_for_workers
    monkeypatch.setattr(distributed.Client, "wait_for_workers", lambda client, n, timeout: wait(client, n, 0.01))
    test = write(tmp_path / "t.mlir", "// RUN: mlir-opt %s --cse\n", adds("f", 0))
    with scheduler_with(0) as (address, _):
        answer = mlir_verify("lit", test, "--mlir-opt", mlir_opt, "--scheduler", address)
    assert (answer.status, "has no worker" in answer.err) == (2, True)


def test_a_run_ends_when_its_last_worker_has_left(tmp_path, monkeypatch, mlir_opt):
    monkeypatch.setattr("verifier.workers.cluster._DESERTED_SECONDS", 0)
    monkeypatch.setattr("verifier.workers.cluster._POLLING_SECONDS", 0.1)
    test = write(tmp_path / "t.mlir", "// RUN: mlir-opt %s --cse\n", adds("f", 0))
    with scheduler_with(1) as (address, [worker]):
        body = f'case "$*" in *-cse*) kill -KILL {worker.pid};; esac; exec {mlir_opt} "$@"'
        answer = mlir_verify("lit", test, "--mlir-opt", script(tmp_path / "opt", body), "--scheduler", address)
    assert (answer.status, "has left; waiting" in answer.err, "had no worker" in answer.err) == (2, True, True)


def test_a_lost_scheduler_is_an_error_and_no_verdict(tmp_path, mlir_opt):
    ready = tmp_path / "scheduler.json"
    dask = [sys.executable, "-m", "distributed.cli.dask_scheduler", "--host", LOOPBACK, "--port", "0"]
    worker = [sys.executable, "-m", "distributed.cli.dask_worker", "--host", LOOPBACK, "--no-nanny", "--nthreads", "1"]
    shared = ["--scheduler-file", str(ready), "--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"]
    processes = [
        subprocess.Popen(each + shared, stderr=subprocess.DEVNULL, start_new_session=True) for each in (dask, worker)
    ]
    try:
        with distributed.Client(scheduler_file=str(ready), timeout=120, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=120)
            address = client.scheduler.address
        body = f'case "$*" in *-cse*) kill -TERM {processes[0].pid}; sleep 100;; esac; exec {mlir_opt} "$@"'
        test = write(tmp_path / "t.mlir", "// RUN: mlir-opt %s --cse\n", adds("f", 0))
        flags = "--scheduler", address, "--fail-on", "refuted", "--timeout", 100
        answer = mlir_verify("lit", test, "--mlir-opt", script(tmp_path / "opt", body), *flags)
    finally:
        for process in processes:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    assert (answer.status, "Dask" in answer.err) == (2, True)
