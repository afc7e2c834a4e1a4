"""What --report-dir adds to a run, and how long each format takes for many results.

python benchmarks/reports.py                      # the catalogue
python benchmarks/reports.py -- lit CORPUS        # any other command
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from verifier.findings import Finding, Key, Run
from verifier.reporting import FORMATS, render
from verifier.results import Result, Verdict

MANY = 4000


def cpu_seconds(words: list[str]) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    done = subprocess.run([sys.executable, "-m", "verifier", *words], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1, 3):
        sys.exit(done.stderr)
    return spent() - before


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("words", nargs="*", default=["prove"], help="the command to time")
    arguments = parser.parse_args()
    command, *rest = arguments.words
    plain, reported = [], []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(arguments.repeat):
            plain.append(cpu_seconds([command, "--format", "json", *rest]))
            reported.append(cpu_seconds([command, "--report-dir", folder, *rest]))
        results = json.loads(Path(folder, "results.json").read_text(encoding="utf-8"))["results"]
    without, with_reports = statistics.median(plain), statistics.median(reported)
    print(f"{len(results)} results, {sum('folder' in result for result in results)} refuted")
    print(f"CPU time: {without:.2f} s as JSON, {with_reports:.2f} s with reports ({with_reports / without - 1:+.0%})")
    proofs = [Result(f"f{at}", Verdict.PROVED, assumptions=["%n > 0"]) for at in range(MANY)]
    run = Run("lit", findings=[Finding(Key(f"{at // 10}.mlir"), result) for at, result in enumerate(proofs)])
    for format in FORMATS:
        started = time.process_time()
        size = len(render(run, format))
        print(f"{format}, {MANY} proofs: {time.process_time() - started:.2f} s, {size >> 10} KiB")
    return 0 if with_reports <= 1.5 * without else 1


if __name__ == "__main__":
    sys.exit(main())
