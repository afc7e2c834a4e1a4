"""Made-up inputs that take a loop just past where something may change: a large constant, or the end of a type."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.ir import IndexType, IntegerType
from verifier.proving.counterexamples.sampling import Sampler, Style, constants_of
from verifier.proving.pair import Pair
from verifier.results import Role, Unknown
from verifier.semantics.environment import Filler
from verifier.terms import INT, Constant, Symbol

SHALLOW = 6  # unrolling reaches this far
MOST_CONSTANTS = 6
MOST_ARGUMENTS = 4


def boundary_inputs(pair: Pair) -> Iterator[Filler]:
    """For each depth: all integer arguments that large, and then each alone. Sizes are always that large."""
    typed = zip(pair.before.argument_names, pair.before.function.type.inputs, strict=True)
    integers = [name for name, type in typed if isinstance(type, IndexType | IntegerType)][:MOST_ARGUMENTS]
    for depth in _depths(pair):
        for deep in dict.fromkeys([tuple(integers), *((name,) for name in integers)]):
            yield _filler(depth, deep, integers)


def _depths(pair: Pair) -> list[int]:
    """Only what one side has and the other lacks is a suspect."""
    sides = []
    for program in (pair.before, pair.after):
        ops = list(program.operations())
        constants = {abs(each) for each in constants_of(ops) if isinstance(each, int)}
        types = {result.type for op in ops for result in op.results}
        sides.append(constants | {1 << type.width for type in types if isinstance(type, IntegerType)})
    return [each + 2 for each in sorted(sides[0] ^ sides[1]) if SHALLOW <= each < 1 << 62][-MOST_CONSTANTS:]


def _filler(depth: int, deep: tuple[str, ...], integers: list[str]) -> Filler:
    plain = Sampler(0, Style.PLAIN)

    def fill(unknown: Symbol, args: tuple[Constant, ...], usual: int | None) -> Constant:
        if unknown.sort is INT and not args and (unknown.unknown in [*map(Unknown, deep)] or unknown.role is Role.SIZE):
            return min(depth, int(unknown.high))
        return (
            min(1, int(unknown.high)) if unknown.unknown in [*map(Unknown, integers)] else plain(unknown, args, usual)
        )

    return fill
