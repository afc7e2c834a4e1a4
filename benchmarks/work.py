"""Compares the work that checks are charged with the processor time that they take, to set the prices in
`verifier/terms/clock.py` and `verifier/smt/`. The arguments are those of `mlir-verify lit`."""

import json
import os
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from tabulate import tabulate

from verifier import cli
from verifier.proving import check
from verifier.smt.backends import Z3
from verifier.terms import clock


def logged(function, log, kind):
    def timed(*arguments):
        started = time.process_time()
        result = function(*arguments)
        with log.open("a") as file:
            print(json.dumps([*kind(arguments, result), time.process_time() - started]), file=file)
        return result

    return timed


def main():
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "log")
        Z3.check = logged(Z3.check, log, lambda a, r: (f"Z3: {a[2].value}", r[1] * a[0].price(a[2])))
        check._limited = logged(check._limited, log, lambda _, result: ("whole checks", result.work))
        cli.main(["lit", "--first-run", f"--output={os.environ.get('REPORT', os.devnull)}", *sys.argv[1:]])
        rows = defaultdict(list)
        for kind, work, seconds in map(json.loads, log.read_text().splitlines()):
            rows[kind].append((work, seconds))
    table = []
    for kind, pairs in sorted(rows.items()):
        ratios = sorted(seconds / max(work, clock.OP) for work, seconds in pairs if seconds > 0.1) or [0]
        quantiles = [ratios[int(share * (len(ratios) - 1))] for share in (0.1, 0.5, 0.9)]
        table.append((kind, len(pairs), *map(sum, zip(*pairs, strict=True)), *quantiles))
    print(tabulate(table, ("", "count", "work", "seconds", "seconds/work: 10%", "50%", "90%"), floatfmt=".2f"))


if __name__ == "__main__":
    main()
