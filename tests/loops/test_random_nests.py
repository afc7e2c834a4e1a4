"""Random nests under random schedules, legal or not. Whatever is proved must agree on every small size."""

import itertools
import random

import pytest
from support.proofs import is_proved_by

from verifier.options import Options
from verifier.proving import Pair
from verifier.semantics import Dialects
from verifier.semantics.concrete import execute

SIDE = 6
MATRIX = f"memref<{SIDE}x{SIDE}xi32>"
SUBSCRIPTS = ["%i, %j"] * 4 + ["%j, %i", "%i + 1, %j", "%i, %j + 1", "%i, 0", "0, %j", "0, 0"]
SEEDS = range(40)


def statement(rng, tag):
    cell = f"%{rng.choice('AB')}[{rng.choice(SUBSCRIPTS)}]"
    first = cell if rng.random() < 0.6 else f"%{rng.choice('AB')}[{rng.choice(SUBSCRIPTS)}]"
    return f"""%a{tag} = affine.load {first} : {MATRIX}
        %b{tag} = affine.load %{rng.choice("ABCC")}[{rng.choice(SUBSCRIPTS)}] : {MATRIX}
        %c{tag} = arith.{rng.choice(["addi", "subi", "muli"])} %a{tag}, %b{tag} : i32
        affine.store %c{tag}, {cell} : {MATRIX}
        """


def loop(index, style):
    """The lines that open it: one to stand outside the whole nest, and one for its own place."""
    size = "%n" if index == "i" else "%m"
    if style == "reversed":
        value = f"%{index} = affine.apply affine_map<(r)[n] -> (n - 1 - r)>(%r{index})[{size}]"
        return "", f"affine.for %r{index} = 0 to {size} {{ {value}\n"
    if style in ("tiled", "overlapping"):
        end = f"min affine_map<(t)[n] -> (t + {2 if style == 'tiled' else 3}, n)>(%t{index})[{size}]"
        start = f"affine_map<(t) -> (t)>(%t{index})"
        return f"affine.for %t{index} = 0 to {size} step 2 {{\n", f"affine.for %{index} = {start} to {end} {{\n"
    if style == "parallel":
        return "", f"affine.parallel (%{index}) = (0) to (symbol({size})) {{\n"
    return "", f"affine.for %{index} = {int(style == 'late')} to {size} {{\n"


def nest(body, order="ij", styles=("plain", "plain")):
    tiles, points = zip(*map(loop, order, styles), strict=True)
    opening = "".join([*tiles, *points])
    return opening + body + "}\n" * opening.count("{")


def random_pair(seed):
    rng = random.Random(seed)
    statements = [statement(rng, tag) for tag in range(rng.choice([1, 2]))]
    styles = ["plain"] * 3 + ["reversed", "tiled"] * 2 + ["parallel", "overlapping", "late"]
    groups = rng.choice([["".join(statements)], statements, statements[::-1]])
    target = "".join(nest(body, rng.choice(["ij", "ji"]), rng.choices(styles, k=2)) for body in groups)
    signature = f"(%n: index, %m: index, %A: {MATRIX}, %B: {MATRIX}, %C: {MATRIX})"
    bodies = {"source": nest("".join(statements)), "target": target}
    text = "".join(f"func.func @{name}{signature} {{\n{body}return\n}}\n" for name, body in bodies.items())
    module = Dialects.load().parse(text, f"seed{seed}.mlir")
    return Pair(module, module, "source", "target")


def agree(pair):
    rng = random.Random(0)
    matrices = [[[rng.randrange(1 << 20) | 1 for _ in range(SIDE)] for _ in range(SIDE)] for _ in "ABC"]
    for sizes in itertools.product((0, 1, 3, 5), repeat=2):
        before, after = (execute(side, [*sizes, *matrices], Options()) for side in (pair.before, pair.after))
        if not before.hazard and (after.hazard or before.memory != after.memory):
            return False
    return True


@pytest.mark.parametrize("approach", ["LOCKSTEP", "REORDERED"])
def test_a_proved_schedule_agrees_on_small_sizes(approach):
    proved = [seed for seed in SEEDS if is_proved_by(approach, random_pair(seed), seconds=60)]
    assert 0 < len(proved) < len(SEEDS)
    assert [seed for seed in proved if not agree(random_pair(seed))] == []
