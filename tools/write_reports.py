"""Rewrite reports/ from the catalogue: `make reports`."""

import os
import sys
from contextlib import closing
from pathlib import Path

from verifier.findings import Run
from verifier.options import Options
from verifier.refutations import add_explanations
from verifier.reporting.rule_pages import pages
from verifier.reporting.summary import conclusion
from verifier.rules.catalogue import select
from verifier.sources.rules.proofs import Proofs
from verifier.workers.executor import Progress
from verifier.workers.pool import LocalPool

REPORTS = Path(__file__).parent.parent / "reports"


def main() -> int:
    options = Options(timeout=60, show_formula=True)  # so long that the machine's load decides nothing
    proofs = Proofs(select([]), options)
    with closing(LocalPool(os.cpu_count() or 1)) as pool:
        proofs.carry_out(pool, Progress(), lambda finding: None)
        run = Run("prove", options, proofs.findings())
        add_explanations([finding for finding in run.findings if finding.programs], options, pool, reproduce=False)
    written = pages(run)
    REPORTS.mkdir(exist_ok=True)
    for old in REPORTS.glob("*.md"):
        old.unlink()
    for name, text in written.items():
        (REPORTS / name).write_text(text, encoding="utf-8")
    print(conclusion(run))
    return 0 if all(finding.variant and finding.variant.meets for finding in run.findings) else 1


if __name__ == "__main__":
    sys.exit(main())
