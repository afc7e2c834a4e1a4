"""Ways to damage a target. Most make it wrong, and none changes its signature."""

import random
from dataclasses import dataclass, replace

from verifier.errors import LocatedError
from verifier.hunting.mutations import constants, structure
from verifier.hunting.mutations.draft import Draft, Inapplicable
from verifier.ir import (
    I1,
    INDEX,
    ArrayAttr,
    DialectAttr,
    DictAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    MemRefType,
    Module,
    ShapedType,
    StridedLayout,
    UnitAttr,
    clone,
    verify,
)
from verifier.proving.counterexamples.sampling import Sampler, Style
from verifier.reproducer.trials import of_size
from verifier.semantics import Dialects
from verifier.terms import INT

UNIT_ATTRIBUTES = ("restrict", "writable", "read_only", "disjoint", "isExact", "unsignedCmp", "nofold")
FREEDOMS = ("reassoc", "contract", "arcp", "afn", "nsz", "nnan", "ninf", "fast", "none")
CMPI_EQ = 0


@dataclass(frozen=True)
class Mutant:
    module: Module
    damage: str
    magic: tuple | None = None  # where the damage shows on one input only: an argument's position or None, and a number

    def magic_fillers(self, names):
        """Inputs on which the damage is likely to show. `names` are the source's for its arguments."""
        position, number = self.magic
        name = None if position is None else names[position]

        def with_magic(others):
            def fill(unknown, args, usual):
                is_element = args and unknown.sort is INT and unknown.low < 0 < number <= unknown.high
                return number if unknown.name == name or (name is None and is_element) else others(unknown, args, usual)

            return fill

        small = [Sampler(seed, style) for seed, style in enumerate((Style.PLAIN, Style.SMALL, Style.SMALL))]
        sized = [of_size(size, size) for size in (number + 2, number)] if number < 64 else []
        return [with_magic(filler) for filler in (*small, *sized)]


def _is_integer(type):
    return type == INDEX or (isinstance(type, IntegerType) and type.width > 1 and not type.signedness)


def _made(draft, anchor, name, operands, type, **attributes):
    draft.insert(anchor, op := draft.make(name, operands, [type], **attributes))
    return op.results[0]


def _changed(draft, anchor, value):
    """A number near the value, or its opposite."""
    if isinstance(value.type, FloatType):
        return _made(draft, anchor, "arith.negf", [value], value.type)
    step = draft.constant(IntegerAttr(draft.pick((1, -1)), value.type), value.type)
    return _made(draft, anchor, "arith.addi", [value, step], value.type)


def off_by_one(draft):
    """An integer operand, and by preference a loop's bound."""
    uses = [(op, at) for op, at in draft.uses() if _is_integer(op.operands[at].type)]
    bounds = [(op, at) for op, at in uses if op.regions]
    op, at = draft.pick(bounds if bounds and draft.chance() else uses)
    op.operands[at] = _changed(draft, op, op.operands[at])


def differ_on_one_input(draft):
    """Changes an operand only where an argument, a loop's counter or a loaded integer has one value."""
    op, at = draft.pick(
        (op, at) for op, at in draft.uses() if _is_integer(type := op.operands[at].type) or isinstance(type, FloatType)
    )
    counters = [block.arguments[0] for block in draft.owner if block.arguments]
    loaded = [
        x
        for each in draft.ops()
        if each.operands and isinstance(each.operands[0].type, ShapedType)
        for x in each.results
    ]
    steerable = {*draft.entry.arguments, *counters, *loaded}
    trigger = draft.pick(value for value in draft.visible(op) if _is_integer(value.type) and value in steerable)
    position = draft.entry.arguments.index(trigger) if trigger in draft.entry.arguments else None
    # A huge index would ask for a buffer or a loop that no run can afford.
    may_be_huge = position is not None and (trigger.type != INDEX or len(draft.owner) == 1)
    most = (1 << getattr(trigger.type, "width", 32) - 1) - 1
    number = draft.dice.randint(1, most) if may_be_huge and draft.chance() else min(draft.dice.randint(5, 19), most)
    magic = draft.constant(IntegerAttr(number, trigger.type), trigger.type)
    is_magic = _made(draft, op, "arith.cmpi", [trigger, magic], I1, predicate=IntegerAttr(CMPI_EQ))
    value = op.operands[at]
    op.operands[at] = _made(draft, op, "arith.select", [is_magic, _changed(draft, op, value), value], value.type)
    return position, number


def _with_attribute(draft, names):
    specs = ((op, draft.dialects.spec(op.name)) for op in draft.ops())
    return draft.pick((op, name) for op, spec in specs if spec for name in names if name in spec.attribute_names)


def change_flag(draft):
    op, name = _with_attribute(draft, ("overflowFlags", "fastmath"))
    if name == "fastmath":
        op.attributes[name] = replace(op.attr(name, DialectAttr), body=draft.pick(FREEDOMS))
    else:
        op.attributes[name] = replace(op.attr(name, DialectAttr), body=draft.pick(("nsw", "nuw")))


def toggle_promise(draft):
    op, name = _with_attribute(draft, (*UNIT_ATTRIBUTES, "in_bounds", "alignment"))
    if name == "in_bounds":
        op.attributes[name] = ArrayAttr(tuple(IntegerAttr(1, I1) for _ in op.attr(name, ArrayAttr).values))
    elif name == "alignment":
        op.attributes[name] = IntegerAttr(256, IntegerType(32 if op.name.endswith("assume_alignment") else 64))
    elif op.attributes.pop(name, None) is None:
        op.attributes[name] = UnitAttr()


def promise_about_memref(draft):
    """That it is aligned, or that an argument overlaps no other."""
    op, at = draft.pick((op, at) for op, at in draft.uses() if isinstance(op.operands[at].type, MemRefType))
    value = op.operands[at]
    if value in draft.entry.arguments and draft.chance():
        marks = [{"llvm.noalias": UnitAttr()} if each is value else {} for each in draft.entry.arguments]
        draft.function.attributes["arg_attrs"] = ArrayAttr(tuple(map(DictAttr.of, marks)))
    else:
        alignment = IntegerAttr(256, IntegerType(32))
        op.operands[at] = draft.emit(op, "memref.assume_alignment", value, value.type, alignment=alignment)


def change_layout(draft):
    """Of a memref that an op makes: other strides, or an offset."""
    made = (value for op in draft.ops() if not op.regions for value in op.results)
    value = draft.pick(value for value in made if isinstance(value.type, MemRefType) and value.type.rank)
    type = value.type
    strides, offset, stride = [], 0, 1
    for size in reversed(type.shape):
        strides.insert(0, stride)
        stride = stride and size and stride * size
    if isinstance(type.layout, StridedLayout):
        strides, offset = list(type.layout.strides), type.layout.offset
    if draft.chance():
        strides[draft.dice.randrange(type.rank)] = draft.pick((1, 2, 3))
    else:
        offset = draft.pick((0, 1, 2))
    value.type = replace(type, layout=StridedLayout(tuple(strides), offset))


def make_parallel(draft):
    """A loop that carries no value promises that its iterations are independent."""
    loop = draft.pick(op for op in draft.ops() if op.name == "scf.for" and not op.results)
    module = draft.dialects.parse(_PARALLEL, "template")
    [template] = (op for op in module.op.walk() if op.name == "scf.parallel")
    loop.name, loop.attributes, loop.layout = template.name, dict(template.attributes), template.layout
    loop.regions[0].blocks[0].operations[-1] = clone(template.regions[0].blocks[0].operations[-1])


_PARALLEL = "func.func @f(%n: index) { scf.parallel (%i) = (%n) to (%n) step (%n) { scf.reduce }\n return }"

WEIGHTS = {
    structure.reuse_operand: 4,
    structure.swap_operands: 3,
    structure.delete_op: 3,
    structure.repeat_op: 2,
    structure.reorder_ops: 2,
    structure.move_across_regions: 3,
    structure.change_op: 3,
    constants.constant_to_edge: 3,
    constants.operand_to_constant: 1,
    constants.change_attribute: 5,
    off_by_one: 4,
    differ_on_one_input: 5,
    change_flag: 3,
    toggle_promise: 3,
    promise_about_memref: 1,
    change_layout: 3,
    make_parallel: 1,
}


def damaged(program, dice):
    """A mutant of a valid function, which may be invalid. None where the damage that was drawn does not apply."""
    name = program.function.name
    draft = Draft(program.module, name, Dialects.load(), random.Random(dice.getrandbits(64)))
    [damage] = dice.choices(list(WEIGHTS), list(WEIGHTS.values()))
    try:
        magic = damage(draft)
    except (Inapplicable, LocatedError):
        return None
    module = draft.finish()
    return Mutant(module, damage.__name__, magic) if module.functions[name].type == program.function.type else None


def is_valid(module, name):
    try:
        return not verify(module, module.functions[name], Dialects.load().spec)
    except LocatedError:
        return False
