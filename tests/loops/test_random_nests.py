"""Random nests under random schedules, legal or not. Whatever is proved must agree on every small size.

The oracle runs the schedules in Python, so it shares nothing with the encodings.
"""

import itertools
import operator
import random
from collections import namedtuple

import pytest
from support.proofs import is_proved_by

from verifier.proving import Pair, provers
from verifier.semantics import Dialects

MATRIX = "memref<6x6xi32>"
SUBSCRIPTS = {
    "%i, %j": lambda i, j: (i, j),
    "%j, %i": lambda i, j: (j, i),
    "%i + 1, %j": lambda i, j: (i + 1, j),
    "%i, %j + 1": lambda i, j: (i, j + 1),
    "%i, 0": lambda i, j: (i, 0),
    "0, 0": lambda i, j: (0, 0),
}
OPS = {"addi": operator.add, "subi": operator.sub, "muli": operator.mul}
STYLES = ["plain"] * 3 + ["reversed", "tiled"] * 2 + ["parallel", "overlapping", "late"]
TILE_LENGTHS = {"tiled": 2, "overlapping": 3}  # a tile starts at every second index
SEEDS = range(40)

Statement = namedtuple("Statement", "written first second op")
Nest = namedtuple("Nest", "statements order styles")


def random_programs(seed):
    rng = random.Random(seed)

    def cell(arrays):
        return rng.choice(arrays), rng.choice(["%i, %j"] * 3 + list(SUBSCRIPTS))

    written = [cell("AB") for _ in range(rng.choice([1, 2]))]
    body = [Statement(w, rng.choice([w, w, cell("AB")]), cell("ABCC"), rng.choice(list(OPS))) for w in written]
    groups = rng.choice([[body], [[each] for each in body], [[each] for each in reversed(body)]])
    target = [Nest(group, rng.choice(["ij", "ji"]), rng.choices(STYLES, k=2)) for group in groups]
    return [Nest(body, "ij", ["plain", "plain"])], target


def loop_text(index, style):
    """The lines that open it: one to stand outside the whole nest, and one for its own place."""
    size = "%n" if index == "i" else "%m"
    if style == "reversed":
        value = f"%{index} = affine.apply affine_map<(r)[n] -> (n - 1 - r)>(%r{index})[{size}]"
        return "", f"affine.for %r{index} = 0 to {size} {{ {value}\n"
    if style in TILE_LENGTHS:
        end = f"min affine_map<(t)[n] -> (t + {TILE_LENGTHS[style]}, n)>(%t{index})[{size}]"
        start = f"affine_map<(t) -> (t)>(%t{index})"
        return f"affine.for %t{index} = 0 to {size} step 2 {{\n", f"affine.for %{index} = {start} to {end} {{\n"
    if style == "parallel":
        return "", f"affine.parallel (%{index}) = (0) to (symbol({size})) {{\n"
    return "", f"affine.for %{index} = {int(style == 'late')} to {size} {{\n"


def nest_text(nest):
    tiles, points = zip(*map(loop_text, nest.order, nest.styles), strict=True)
    lines = [*tiles, *points]
    for at, each in enumerate(nest.statements):
        written, first, second = (f"%{array}[{subscripts}] : {MATRIX}" for array, subscripts in each[:3])
        lines += [f"%a{at} = affine.load {first}\n%b{at} = affine.load {second}\n"]
        lines += [f"%c{at} = arith.{each.op} %a{at}, %b{at} : i32\naffine.store %c{at}, {written}\n"]
    text = "".join(lines)
    return text + "}\n" * text.count("{")


def pair_of(source, target):
    signature = f"(%n: index, %m: index, %A: {MATRIX}, %B: {MATRIX}, %C: {MATRIX})"
    functions = {"source": "".join(map(nest_text, source)), "target": "".join(map(nest_text, target))}
    text = "".join(f"func.func @{name}{signature} {{\n{body}return\n}}\n" for name, body in functions.items())
    module = Dialects.load().parse(text, "random.mlir")
    return Pair(module, module, "source", "target")


def tiles_of(style, size):
    if style in TILE_LENGTHS:
        return [range(start, min(start + TILE_LENGTHS[style], size)) for start in range(0, size, 2)]
    return [range(size)[::-1] if style == "reversed" else range(style == "late", size)]


def final_memory(nests, sizes):
    """None where two iterations of a parallel loop race."""
    rng = random.Random(0)
    memory = {
        (array, cell): rng.getrandbits(32) | 1 for array in "ABC" for cell in itertools.product(range(6), repeat=2)
    }
    for nest in nests:
        for tile in itertools.product(*map(tiles_of, nest.styles, map(sizes.get, nest.order))):
            accesses = {}
            for point, statement in itertools.product(itertools.product(*tile), nest.statements):
                indices = dict(zip(nest.order, point, strict=True))
                cells = [(array, SUBSCRIPTS[subscripts](**indices)) for array, subscripts in statement[:3]]
                memory[cells[0]] = OPS[statement.op](memory[cells[1]], memory[cells[2]]) % 2**32
                for cell, writes in zip(cells, (True, False, False), strict=True):
                    for other, wrote in accesses.setdefault(cell, []):
                        if (writes or wrote) and other != point and nest.styles[other[0] == point[0]] == "parallel":
                            return None
                    accesses[cell].append((point, writes))
    return memory


def agree(source, target):
    all_sizes = ({"i": n, "j": m} for n, m in itertools.product((0, 1, 2, 5), repeat=2))
    return all(final_memory(source, sizes) == final_memory(target, sizes) for sizes in all_sizes)


@pytest.mark.parametrize("approach", [provers.LOCKSTEP, provers.REORDERING], ids=lambda prover: prover.name)
def test_a_proved_schedule_agrees_on_small_sizes(approach):
    proved = [seed for seed in SEEDS if is_proved_by(approach, pair_of(*random_programs(seed)))]
    assert 0 < len(proved) < len(SEEDS)
    assert [seed for seed in proved if not agree(*random_programs(seed))] == []
