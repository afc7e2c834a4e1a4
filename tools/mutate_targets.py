"""Hunt for false proofs: damage the targets of proved pairs, ask the provers alone, and execute what they prove.

The seeds are the proved pairs under tests/, and those in each FOLDER: `before.mlir` with `right.mlir`, files with @src
and @tgt, and lit tests. The same arguments give the same hunt with any number of jobs. The exit status is 1 after a
false proof or an internal error.
"""

import argparse
import gc
import itertools
import random
import sys
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1] / "tests"
sys.path.insert(0, str(TESTS))

from mutation.hunter import TOTALS, Tally, hunt_batch  # noqa: E402
from mutation.seeds import batches_in  # noqa: E402

from verifier.errors import InputError  # noqa: E402
from verifier.reproducer.toolchain import Toolchain  # noqa: E402


def tallies(batches: list, seed: int, jobs: int):
    """The tally of each batch, round after round, in an order that the seed fixes, while there are mutants."""
    pool = ProcessPoolExecutor(jobs)
    try:
        for round in itertools.count():
            order = iter(random.Random(f"{seed} {round}").sample(batches, len(batches)))
            running, valid = deque(), 0
            while True:
                more = itertools.islice(order, 16 * jobs - len(running))
                running += (pool.submit(hunt_batch, batch, f"{seed} {round}") for batch in more)
                if not running:
                    break
                yield (tally := running.popleft().result())
                valid += tally.counts["valid"]
            if not valid:
                return
    finally:
        pool.shutdown(cancel_futures=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", metavar="FOLDER", nargs="*", type=Path)
    parser.add_argument("--count", type=int, default=1000, help="stop after so many valid mutants (default: 1000)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", action="store_true", help="take no seeds from tests/")
    parser.add_argument(
        "--save", type=Path, default=Path("build/false-proofs"), metavar="DIR", help="default: %(default)s"
    )
    arguments = parser.parse_args()
    try:
        Toolchain.find()
        batches = [] if arguments.only else list(batches_in(TESTS, lit_tests=False))
        batches += (batch for folder in arguments.folders for batch in batches_in(folder))
    except (InputError, OSError) as error:
        parser.error(str(error))

    gc.set_threshold(100_000, 50, 50)  # terms are many, and form no cycles
    total, started = Tally(), time.monotonic()
    for tally in tallies(batches, arguments.seed, arguments.jobs):
        for number, found in enumerate(tally.false_proofs, len(total.false_proofs)):
            file = arguments.save / f"{arguments.seed}-{number}.mlir"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"// {found.seed}, {found.damage}\n// {found.evidence}\n{found.text}", encoding="utf-8")
            print(f"FALSE PROOF {file}: {found.seed}, {found.damage}: {found.evidence[:200]}", flush=True)
        for error in tally.errors:
            print(f"INTERNAL ERROR {error}", flush=True)
        thousands = total.counts["valid"] // 1000
        total.add(tally)
        if total.counts["valid"] // 1000 > thousands:
            print(f"{total.counts['valid']} valid mutants in {time.monotonic() - started:.0f} s", file=sys.stderr)
        if total.counts["valid"] >= arguments.count:
            break
    for name in TOTALS:
        print(f"{total.counts[name]:7} {name}")
    for obstacle, count in total.obstacles.most_common(8):
        print(f"{count:7} not executed: {obstacle}")
    if total.counts["valid"] < arguments.count:
        sys.exit("there is no proved pair to damage")
    return int(bool(total.false_proofs or total.errors))


if __name__ == "__main__":
    sys.exit(main())
