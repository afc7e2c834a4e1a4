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
