"""Mutants a second, and memory over time: python benchmarks/hunt.py PATH [--seconds N] [--jobs N] [-- HUNT_FLAGS]"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

SAMPLES = 10
NOT_COMPILED = ("invalid", "declined", "too much for the compiler")


def resident_mib(process):
    """Of the command itself, and of its workers together."""
    sizes = []
    for each in (process, *process.children()):
        with suppress(psutil.NoSuchProcess):
            sizes.append(each.memory_info().rss >> 20)
    return sum(sizes[:1]), sum(sizes[1:])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("flags", nargs="*")
    arguments = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "out.json")
        command = [sys.executable, "-m", "verifier", "hunt", arguments.path, "--format=json", f"--output={output}"]
        command += [f"--budget={arguments.seconds}", f"--jobs={arguments.jobs}", f"--report-dir={folder}/report"]
        started = time.monotonic()
        process = psutil.Popen([*command, *arguments.flags])
        print("seconds  main MiB  workers MiB")
        while True:
            try:
                process.wait(arguments.seconds / SAMPLES)
                break
            except (psutil.TimeoutExpired, subprocess.TimeoutExpired):
                own, workers = resident_mib(process)
                print(f"{time.monotonic() - started:7.0f}  {own:8}  {workers:11}", flush=True)
        wall, usage = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        fates = json.loads(output.read_text(encoding="utf-8"))["summary"]["mutants"]
    count, cpu = sum(n for fate, n in fates.items() if fate not in NOT_COMPILED), usage.ru_utime + usage.ru_stime
    print(fates)
    print(f"{count} mutants compiled and checked: {count / wall:.1f} a second, {count / cpu:.1f} a CPU-second")


if __name__ == "__main__":
    main()
