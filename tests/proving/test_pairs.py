"""Each chunk of pairs/*.mlir is named by its first comment, and says what to expect:

// expect: VERDICT or KIND or `not proved`
// needs: NEED, ...
// says: text of the reason or of an assumption
// options: {"poison_inputs": true}
"""

import json
import re
from pathlib import Path

import pytest
from support.pairs import check_text, pair_of
from support.proofs import provers_that_prove

CHUNKS = [
    pytest.param(chunk, id=f"{path.stem}: {chunk.strip().splitlines()[0].removeprefix('// ')}")
    for path in sorted(Path(__file__).with_name("pairs").glob("*.mlir"))
    for chunk in path.read_text().split("// -----\n")
]


@pytest.mark.parametrize("chunk", CHUNKS)
def test_pair(chunk):
    said = dict(re.findall(r"^// (expect|needs|says|options): (.*)$", chunk, re.MULTILINE))
    options = json.loads(said.get("options", "{}"))
    # A pair that stays undecided uses all the work that it is given.
    result = check_text(chunk, **{"effort": 0.3 if said["expect"] == "not proved" else 1, **options})
    if said["expect"] == "not proved":
        assert result.verdict in ("bounded", "unknown", "unsupported"), result.reason
    else:
        assert (result.kind or result.verdict) == said["expect"], result.reason
    assert ", ".join(result.needs) == said.get("needs", "")
    assert said.get("says", "") in " ".join([result.reason, *result.assumptions])
    if result.verdict == "refuted":
        aliased = result.counterexample.witness.aliased
        assert provers_that_prove(pair_of(chunk), aliased, **options) == []
