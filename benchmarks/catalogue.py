"""Run `mlir-verify prove` on the catalogue, and print the time of each variant and the time and memory of the whole.

Fails unless every expectation is met within the limits.
"""

import argparse
import json
import resource
import subprocess
import sys
import time

from tabulate import tabulate


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other words go to `mlir-verify prove`.")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=60, help="the limit on wall-clock time")
    parser.add_argument("--mib", type=float, default=1024, help="the limit on the memory of all processes together")
    arguments, words = parser.parse_known_args()

    command = [sys.executable, "-m", "verifier", "prove", "--format=json", f"--jobs={arguments.jobs}", *words]
    started = time.monotonic()
    done = subprocess.run(command, capture_output=True, text=True)
    seconds = time.monotonic() - started
    if not done.stdout:
        sys.exit(f"the run broke, with status {done.returncode}:\n{done.stderr}")

    results = json.loads(done.stdout)["results"]
    rows = [(r["name"], r["verdict"], r["meets"], sum(r["instances"].values()), r["seconds"]) for r in results]
    print(tabulate(rows, ("variant", "verdict", "as expected", "instances", "seconds"), floatfmt=".2f"))
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    mib = usage.ru_maxrss / 1024 * (arguments.jobs + 1)  # as if every process were the largest
    print(
        f"\n{sum(row[3] for row in rows)} instances in {seconds:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of CPU)"
        f" with {arguments.jobs} workers, in at most {mib:.0f} MiB"
    )
    return int(done.returncode != 0 or seconds > arguments.seconds or mib > arguments.mib)


if __name__ == "__main__":
    sys.exit(main())
