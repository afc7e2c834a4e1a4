"""The bugs of docs/findings.md are still shown, as that page states them."""

import re
from pathlib import Path

from support.command import as_json

FOLDER = Path(__file__).parent
PAGE = FOLDER.parents[1] / "docs" / "findings.md"
ROW = re.compile(r"^\| \[([\w-]+)\]\S+ \| [^|]+ \| `([\w-]+)` \| (?:`([a-z`, -]+)` \|)?", re.MULTILINE)


def test_each_input_is_refuted_as_listed(mlir_opt):
    listed = {name: (kind, re.findall(r"[a-z-]+", needs)) for name, kind, needs in ROW.findall(PAGE.read_text())}
    results = as_json("lit", "--mlir-opt", mlir_opt, "--timeout", 120, "--solver-steps", 300_000, FOLDER).results
    assert {Path(result["file"]).stem: (result["kind"], result["needs"]) for result in results} == listed
    assert len(listed) == len(list(FOLDER.glob("*.mlir")))
