"""Mutations of which ops there are, where they stand, and what they use."""

from __future__ import annotations

from verifier.hunting.mutations.draft import Draft, Inapplicable, region_of, types_of
from verifier.ir import I1, INDEX, SEGMENT_SIZES, DenseArray, IntegerAttr, Operation, SSAValue, clone


def reuse_operand(draft: Draft) -> None:
    op, at = draft.pick(draft.uses())
    old = op.operands[at]
    siblings = [value for value in op.operands if value.type == old.type and value is not old]
    others = siblings if siblings and draft.chance() else draft.visible(op, old.type)
    op.operands[at] = draft.pick(value for value in others if value is not old)


def swap_operands(draft: Draft) -> None:
    """Of one op, or of two."""
    op, at = draft.pick(draft.uses())
    value, is_local = op.operands[at], draft.chance(0.7)
    other, place = draft.pick(
        (other, place)
        for other, place in draft.uses()
        if (other is op) == is_local and other.operands[place] is not value and other.operands[place].type == value.type
    )
    op.operands[at], other.operands[place] = other.operands[place], value


def delete_op(draft: Draft) -> None:
    _delete(draft, draft.pick(draft.movable()))


def delete_unmodelled_op(draft: Draft) -> None:
    """Such an op may stand in the way of any verdict."""
    unmodelled = [op for op in draft.movable() if not draft.dialects.encoding(op.name)]
    _delete(draft, draft.pick([op for op in unmodelled if op.regions] or unmodelled))


def _delete(draft: Draft, op: Operation) -> None:
    for result in filter(draft.uses, op.results):
        others = [value for value in op.operands if value.type == result.type] or draft.visible(op, result.type)
        draft.redirect(result, draft.pick(others) if others and draft.chance(0.7) else draft.argument(result.type))
    draft.remove(op)


def repeat_op(draft: Draft) -> None:
    """The copy stands somewhere after the op, and may take its result as an operand."""
    op = draft.pick(draft.movable())
    copy, operations = clone(op), draft.home[op].operations
    at = operations.index(op) + 1
    if draft.chance():
        at = draft.dice.randint(at, max(at, len(operations) - 1))
    later = [user for each in operations[at:] for user in each.walk()]
    for old, new in zip(op.results, copy.results, strict=True):
        if later:
            draft.redirect(old, new, 0.7, later)
    for place, operand in enumerate(copy.operands):
        if draft.chance(0.3):
            chained = [value for value in op.results if value.type == operand.type]
            copy.operands[place] = draft.pick(chained or draft.visible(op, operand.type))
    operations.insert(at, copy)


def reorder_ops(draft: Draft) -> None:
    op = draft.pick(draft.movable())
    operations = draft.home[op].operations
    at = operations.index(op)
    used = {value for inner in op.walk() for value in inner.operands}
    first = max((place + 1 for place in range(at) if not used.isdisjoint(operations[place].results)), default=0)
    operations.insert(draft.pick(range(first, at)), operations.pop(at))


def move_across_regions(draft: Draft) -> None:
    op = draft.pick(draft.movable())
    block = draft.home[op]
    if draft.owner[block] is not draft.function and draft.chance():
        anchor = draft.owner[block]
    else:
        later = block.operations[block.operations.index(op) + 1 :]
        anchor = draft.pick(inner for each in later for inner in each.walk() if inner is not each)
    draft.remove(op)
    draft.insert(anchor, op)


def copy_carried_value(draft: Draft) -> None:
    """What a region op carries stands last, in the same order, in its results, operands, arguments and terminators."""
    op = draft.pick(op for op in draft.ops() if op.regions and all(len(each.blocks) == 1 for each in op.regions))
    blocks = [region.blocks[0] for region in op.regions]
    ends = [end for block in blocks for end in block.operations[-1:]]
    carried = draft.pick(filter(None, (types_of(op.results), *(types_of(end.operands) for end in ends[-1:]))))
    at = draft.dice.randrange(len(carried)) - len(carried)

    def carries(values: list[SSAValue]) -> bool:
        return types_of(values[-len(carried) :]) == carried

    definitions = [values for values in (op.results, *(block.arguments for block in blocks)) if carries(values)]
    users = [each for each in (*([op] if carries(blocks[0].arguments) else []), *ends) if carries(each.operands)]
    for user in users:
        others = draft.visible(user, carried[at])
        user.operands.append(draft.pick(others) if others and draft.chance(0.2) else user.operands[at])
        if isinstance(sizes := user.attributes.get(SEGMENT_SIZES), DenseArray):
            user.attributes[SEGMENT_SIZES] = DenseArray((*sizes.values[:-1], sizes.values[-1] + 1), sizes.element)
    for values in definitions:
        original = values[at]
        values.append(SSAValue("%copy", original.type))
        draft.redirect(original, values[-1], 0.6)


def return_value(draft: Draft) -> None:
    """One that was unused, if there is one."""
    if len(returns := draft.returns()) != 1:
        raise Inapplicable
    [end] = returns
    values = [value for value in draft.visible(end) if value not in (*end.operands, *draft.entry.arguments)]
    used = {value for op in draft.ops() for value in op.operands}
    unused = [value for value in values if value not in used]
    end.operands += unused if unused and draft.chance(0.3) else [draft.pick(unused or values)]


def wrap_in_region(draft: Draft) -> None:
    """A few ops in a row go into a branch, a loop or a plain region, which yields their results."""
    first = draft.pick(draft.movable())
    operations, movable = draft.home[first].operations, draft.movable()
    start = operations.index(first)
    inner = [op for op in operations[start : start + draft.dice.randint(1, 3)] if op in movable]
    inside = {each for op in inner for each in op.walk()}
    outside = [op for op in draft.ops() if op not in inside]
    values = [value for op in inner for value in op.results if any(value in user.operands for user in outside)]
    name = draft.pick(("scf.execute_region", "scf.if", "scf.for"))
    wrapper, body = draft.make(name, (), types_of(values)), [*inner, draft.make("scf.yield", values)]
    draft.insert(first, wrapper)
    for op in inner:
        draft.remove(op)
    for old, new in zip(values, wrapper.results, strict=True):
        draft.redirect(old, new)
    wrapper.regions = [region_of(body)]
    if name == "scf.execute_region":
        return
    others = [draft.pick(draft.visible(wrapper, value.type) or [draft.argument(value.type)]) for value in values]
    if name == "scf.if":
        wrapper.operands = [draft.pick(draft.visible(wrapper, I1) or [draft.argument(I1)])]
        wrapper.regions.insert(draft.pick((0, 1)), region_of([draft.make("scf.yield", others)]))
        return
    zero, one, trips = (draft.constant(IntegerAttr(each, INDEX), INDEX) for each in (0, 1, draft.pick((0, 1, 2, 3))))
    wrapper.operands = [zero, trips if draft.chance(0.7) else draft.argument(INDEX), one, *others]
    carried = [SSAValue("%carried", value.type) for value in values]
    wrapper.regions = [region_of(body, [SSAValue("%iv", INDEX), *carried])]
    for old, new in zip(others, carried, strict=True):
        draft.redirect(old, new, 0.8, list(inside))


def change_op(draft: Draft) -> None:
    """To another of its dialect with the same operands and type rule: signed for unsigned, say."""
    op = draft.pick(op for op in draft.movable() if op.operands and not op.regions)
    if not (old := draft.dialects.spec(op.name)):
        raise Inapplicable
    dialect = op.name.partition(".")[0] + "."
    new = draft.pick(
        spec
        for spec in (each.spec for each in draft.dialects)
        if spec is not old
        and spec.name.startswith(dialect)
        and (spec.operands, spec.results, spec.types) == (old.operands, old.results, old.types)
    )
    kept = {name: value for name, value in op.attributes.items() if name in new.attribute_names}
    op.name, op.attributes = new.name, new.default_attributes | kept
