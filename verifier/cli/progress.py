"""What the user sees while a run goes on: refutations as they come, and on a terminal, a bar."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from verifier.findings import Finding
from verifier.results import Verdict
from verifier.workers.executor import Progress


@contextmanager
def watching(progress: Progress, announce: bool) -> Iterator[Callable[[Finding], None]]:
    """Gives the function to call with each finding."""
    verdicts: Counter[Verdict] = Counter()
    with ExitStack() as stack:
        update = stack.enter_context(_bar(progress)) if announce and sys.stderr.isatty() else None

        def show(finding: Finding) -> None:
            result = finding.result
            verdicts[result.verdict] += 1
            if announce and result.verdict is Verdict.REFUTED and not finding.callers:
                line = f"{result.location or finding.key.file}: {result.name}: refuted ({result.kind})"
                print("".join(each if each.isprintable() else "?" for each in line), file=sys.stderr)
            if update:
                update(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))

        yield show


@contextmanager
def _bar(progress: Progress) -> Iterator[Callable[[str], None]]:
    from rich import console
    from rich import progress as rich

    columns = (rich.BarColumn(), rich.TimeElapsedColumn(), rich.TextColumn("{task.description}"))
    # No thread redraws it: workers are forked at any time, and would inherit a lock that such a thread holds.
    with rich.Progress(*columns, console=console.Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda text: bar.update(
            task, description=text, completed=progress.done, total=progress.known, refresh=True
        )
