"""A vector that is put together lane by lane is read through one formula only where that gives every lane."""

import pytest
from support.pairs import pair_of
from support.proofs import is_proved_by

from verifier.proving import provers

LANES = range(8)


def gathered(cells, how):
    """Both sides return the lane %i of eight cells of %t. The target's are these."""
    head = "func.func @{}(%t: tensor<16xi8>, %i: index) -> i8 {{\n"
    tail = "%r = vector.extract %v[%i] : i8 from vector<8xi8>\nreturn %r : i8\n}\n"
    source = """%c0 = arith.constant 0 : index
        %pad = arith.constant 0 : i8
        %v = vector.transfer_read %t[%c0], %pad : tensor<16xi8>, vector<8xi8>\n"""
    lines = [
        f"%c{at} = arith.constant {cell} : index\n%x{at} = tensor.extract %t[%c{at}] : tensor<16xi8>"
        for at, cell in enumerate(cells)
    ]
    if how == "from_elements":
        lines.append(f"%v = vector.from_elements {', '.join(f'%x{at}' for at in LANES)} : vector<8xi8>")
    else:
        names = [*[f"%v{at}" for at in LANES], "%v"]
        lines.append("%v0 = ub.poison : vector<8xi8>")
        lines += [f"{names[at + 1]} = vector.insert %x{at}, {names[at]}[{at}] : i8 into vector<8xi8>" for at in LANES]
    return pair_of(head.format("src") + source + tail + head.format("tgt") + "\n".join([*lines, tail]))


@pytest.mark.parametrize("how", ["from_elements", "insert"])
def test_one_lane_out_of_line_is_seen(how):
    assert is_proved_by(provers.UNROLL_SMALL, gathered(LANES, how))
    assert not is_proved_by(provers.UNROLL_SMALL, gathered([0, 1, 2, 3, 4, 5, 6, 8], how))
