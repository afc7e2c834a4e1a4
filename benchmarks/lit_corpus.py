"""Run `mlir-verify lit --first-run` on a folder of lit tests, and print its time, memory and coverage.

Where the folder has a stats.tsv, fails unless the changed functions agree with its TOTAL row to within 2%.
"""

import argparse
import csv
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tabulate import tabulate

TOLERANCE = 0.02
COLUMNS = ("proved", "refuted", "unobservable", "vacuous", "bounded", "unknown", "unsupported")


def by_folder(results: list[dict]) -> str:
    """A proof of a function that shows nothing to an observer is counted apart."""
    counts: dict[str, Counter] = {}
    for result in (each for each in results if each["changed"]):
        verdict = "unobservable" if result["verdict"] == "proved" and not result["observable"] else result["verdict"]
        for folder in (Path(result["location"]["file"]).parent.name, "all"):
            counts.setdefault(folder, Counter())[verdict] += 1
    rows = [(folder, each.total(), *(each[name] for name in COLUMNS)) for folder, each in sorted(counts.items())]
    return tabulate(rows, ("folder", "changed", *COLUMNS), tablefmt="github")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to `mlir-verify lit`.")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--timeout", default="5")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="where to leave the JSON report")
    arguments, flags = parser.parse_known_args()

    with tempfile.TemporaryDirectory() as scratch:
        output = arguments.keep or Path(scratch, "report.json")
        command = [sys.executable, "-m", "verifier", "lit", "--first-run", "--format=json", f"--output={output}"]
        started = time.monotonic()
        done = subprocess.run(
            [*command, f"--timeout={arguments.timeout}", *flags, arguments.corpus], stderr=subprocess.PIPE, text=True
        )
        seconds = time.monotonic() - started
        if done.returncode not in (0, 1, 3) or "Traceback" in done.stderr:
            sys.exit(f"the run broke, with status {done.returncode}:\n{done.stderr}")
        report = json.loads(output.read_text(encoding="utf-8"))

    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    changed = Counter(result["verdict"] for result in report["results"] if result["changed"])
    faults = sum(result["reason"].startswith("internal error") for result in report["results"])
    rows = [
        ("seconds", round(seconds)),
        ("CPU seconds", round(usage.ru_utime + usage.ru_stime)),
        ("MiB of the largest process", usage.ru_maxrss >> 10),
        ("unchanged functions", len(report["results"]) - changed.total()),
        ("changed functions", changed.total()),
        ("internal errors", faults),
        *((f"skipped: {reason}", count) for reason, count in report["summary"]["skipped"].items()),
    ]
    print(tabulate(rows, tablefmt="plain"), by_folder(report["results"]), sep="\n\n")

    stats = arguments.corpus / "stats.tsv"
    if not stats.exists():
        return 0
    table = csv.DictReader(stats.read_text(encoding="utf-8").splitlines(), delimiter="\t")
    expected = next(int(row["functions_changed"]) for row in table if row["file"] == "TOTAL")
    error = changed.total() / expected - 1
    print(f"stats.tsv counts {expected} changed functions: {error:+.1%}")
    return abs(error) > TOLERANCE


if __name__ == "__main__":
    sys.exit(main())
