import os
import signal
import subprocess
import sys

import psutil
import pytest

from verifier.compilers.children import run_child

# Signals itself at the worst moments: before it knows its child, or again and again while it ends it.
WORKER = """
import os, signal, subprocess, sys
from verifier.compilers.children import run_child

def signalling(method):
    def call(child, *args, **named):
        if method.__name__ != "__init__":
            os.kill(os.getpid(), signal.SIGTERM)
        try:
            return method(child, *args, **named)
        finally:
            if method.__name__ == "__init__":
                os.kill(os.getpid(), signal.SIGTERM)
            print(child.pid, flush=True)
    return call

for name in sys.argv[1:]:
    setattr(subprocess.Popen, name, signalling(getattr(subprocess.Popen, name)))
run_child(["sleep", "600"], "", 600, None, os.environ)
"""


@pytest.mark.parametrize("moments", [["__init__"], ["communicate"], ["communicate", "wait", "__exit__"]])
def test_a_worker_that_is_told_to_stop_leaves_no_child(moments):
    done = subprocess.run([sys.executable, "-c", WORKER, *moments], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (128 + signal.SIGTERM, "")
    assert not psutil.pid_exists(int(done.stdout.split()[0]))


def test_a_child_that_takes_too_long_is_ended():
    before = set(psutil.Process().children())
    with pytest.raises(subprocess.TimeoutExpired):
        run_child(["sleep", "600"], "", 0.1, None, os.environ)
    assert set(psutil.Process().children()) <= before


def test_a_worker_that_is_killed_leaves_no_child_or_grandchild(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    compiler = f"exec > {pipe}; sleep 60 & kill -KILL $PPID; wait; echo survived"
    worker = "import sys; from verifier.compilers.children import run_child; run_child(sys.argv[1:], '', 600, None, {})"
    with subprocess.Popen([sys.executable, "-c", worker, "sh", "-c", compiler]) as process:
        assert pipe.read_text() == ""  # it ends when all who hold it have
    assert process.returncode == -signal.SIGKILL
