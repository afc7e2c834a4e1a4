"""Small general changes to a function. A number fixes a step, so a few numbers stand for a whole mutant."""

from __future__ import annotations

import random
from collections.abc import Callable

from verifier.errors import LocatedError
from verifier.hunting.mutations import constants, retyping, structure
from verifier.hunting.mutations.draft import Draft, Inapplicable
from verifier.ir import DialectAttr, Module, Operation, verify
from verifier.semantics import Dialects

Mutation = Callable[[Draft], None]

_OWN_BODY = ("linalg.generic", "linalg.map", "linalg.reduce")

WEIGHTS: dict[Mutation, int] = {
    structure.reuse_operand: 4,
    structure.swap_operands: 3,
    structure.delete_op: 1,
    structure.delete_unmodelled_op: 1,
    structure.repeat_op: 3,
    structure.reorder_ops: 2,
    structure.move_across_regions: 2,
    structure.copy_carried_value: 4,
    structure.return_value: 3,
    structure.wrap_in_region: 1,
    structure.change_op: 3,
    constants.constant_to_argument: 2,
    constants.constant_to_edge: 4,
    constants.operand_to_constant: 2,
    constants.change_attribute: 6,
    retyping.change_element_type: 2,
    retyping.change_extent: 5,
    retyping.pass_through_cast: 1,
    retyping.pass_through_reshape: 1,
}


def mutation_of(step: int) -> Mutation:
    return random.Random(-step - 1).choices(list(WEIGHTS), list(WEIGHTS.values()))[0]


def step_of(mutation: Mutation, dice: random.Random) -> int:
    while mutation_of(step := dice.getrandbits(32)) is not mutation:
        pass
    return step


def draw_steps(
    module: Module, name: str, dialects: Dialects, dice: random.Random, count: int
) -> tuple[list[int], list[int]]:
    """Steps that delete the region ops without an encoding, which block any verdict; and `count` steps of any kind."""
    obstacles = [op for op in module.functions[name].op.walk() if op.regions and not dialects.encoding(op.name)]
    clearing = [step_of(structure.delete_unmodelled_op, dice) for _ in obstacles] if dice.random() < 0.8 else []
    return clearing, [dice.getrandbits(32) for _ in range(count)]


def mutate(module: Module, name: str, dialects: Dialects, step: int) -> Module | None:
    """A changed copy, or None where the step does not apply or leaves invalid IR."""
    draft = Draft(module, name, dialects, random.Random(step))
    try:
        mutation_of(step)(draft)
        mutant = draft.finish()
        if not _implied_bodies(draft.function) <= _implied_bodies(module.functions[name].op):
            return None
        return None if verify(mutant, mutant.functions[name], dialects.spec) else mutant
    except (Inapplicable, LocatedError):
        return None


def _implied_bodies(function: Operation) -> set[object]:
    """Each named linalg op with its region, apart from types. The name and the kind imply the region: passes rely on
    that and the custom form omits it, yet the compiler's verifier accepts any."""
    found: set[object] = set()
    for op in function.walk():
        if op.name.startswith("linalg.") and op.name not in _OWN_BODY and op.regions and op.regions[0].blocks:
            block = op.regions[0].blocks[0]
            values = [*block.arguments, *(value for each in block.operations for value in each.results)]
            places = {value: at for at, value in enumerate(values)}
            kinds = [str(value) for value in op.attributes.values() if isinstance(value, DialectAttr)]
            body = [(each.name, *map(places.get, each.operands)) for each in block.operations]
            found.add((op.name, *kinds, *body))
    return found
