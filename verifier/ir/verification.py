"""The IR verifier: MLIR's structural rules, then each op's own type rule."""

from __future__ import annotations

from dataclasses import dataclass

from verifier.errors import Unsupported
from verifier.ir.attributes import DictAttr, SymbolRef
from verifier.ir.dominance import Dominance
from verifier.ir.module import MODULE, Function, Module
from verifier.ir.operations import Block, MalformedOp, Operation, Region, SSAValue, group_sizes, sizes_fit
from verifier.ir.specs import OpSpec, Specs, kind_of
from verifier.ir.type_check import TypeCheck, Violation
from verifier.ir.upstream import FLAGS


def verify(module: Module, function: Function, specs: Specs) -> list[Violation]:
    """What is wrong with a function, the globals that it uses and the modules around it.

    Nothing is known of a function that has a `problem`. Raises `Unsupported` if a type rule could not finish and
    nothing else is certainly wrong.
    """
    if function.problem:
        return []
    verifier = _Verifier(module, function, specs)
    holders = tuple(module.holders(function.op))
    verifier.visit(function.op, holders, {})
    references = (each for op in function.op.walk() for each in op.attributes.values() if isinstance(each, SymbolRef))
    for symbol in dict.fromkeys(module.lookup(reference, function) for reference in references):
        if symbol and not symbol.regions:
            verifier.visit(symbol, tuple(module.holders(symbol)), {})
    for at, holder in enumerate(holders):
        verifier.check_op(holder, holders[at + 1 :])
    if verifier.undecided and all(violation.condition is not None for violation in verifier.violations):
        raise verifier.undecided
    return verifier.violations


@dataclass(slots=True)
class _Place:
    """The position of the walk in one of the regions around an op."""

    dominance: Dominance
    block: Block
    index: int = 0
    ordered: bool = True  # false where MLIR does not ask that definitions come first


class _Verifier:
    """Walks a function, and collects the violations in it."""

    def __init__(self, module: Module, function: Function, specs: Specs) -> None:
        self._module = module
        self._function = function
        self._specs = specs
        self.violations: list[Violation] = []
        self.undecided: Unsupported | None = None
        self._definitions: dict[SSAValue, tuple[Region, Block, int]] = {}

    def _spec(self, op: Operation) -> OpSpec | None:
        return MODULE if op.name == MODULE.name else self._specs(op.name)

    def _report(self, op: Operation, message: str) -> None:
        self.violations.append(Violation(f"'{op.name}' {message}", op.location))

    def visit(self, op: Operation, ancestors: tuple[Operation, ...], places: dict[Region, _Place]) -> None:
        spec = self._spec(op)
        for value in op.operands:
            self._check_use(op, value, places)
        self.check_op(op, ancestors)
        for region in op.regions:
            if region.blocks:
                self._visit_region(region, spec, (op, *ancestors), {} if spec and spec.isolated else places)

    def _visit_region(
        self, region: Region, spec: OpSpec | None, ancestors: tuple[Operation, ...], places: dict[Region, _Place]
    ) -> None:
        for block in region.blocks:
            self._definitions.update((value, (region, block, -1)) for value in block.arguments)
            for index, op in enumerate(block.operations):
                self._definitions.update((value, (region, block, index)) for value in op.results)
        dominance, inner_blocks = Dominance(region), set(region.blocks[1:])
        may_be_graph = (spec is None or spec is MODULE) and not inner_blocks
        for block in region.blocks:
            if spec and not spec.no_terminator:
                self._check_ending(ancestors[0], block)
            ordered = dominance.is_reachable(block) and (not may_be_graph or ancestors[0] is self._function.op)
            place = places[region] = _Place(dominance, block, ordered=ordered)
            for place.index, op in enumerate(block.operations):
                own = self._spec(op)
                if (op.successors or (own and own.terminator)) and op is not block.operations[-1]:
                    self._report(op, "must be the last op of its block")
                if not inner_blocks.issuperset(op.successors):
                    self._report(op, "branches to the entry block, or out of its region")
                self.visit(op, ancestors, places)
        del places[region]

    def _check_ending(self, owner: Operation, block: Block) -> None:
        if not block.operations:
            self._report(owner, "has an empty block, which needs a terminator")
        elif (last := self._spec(block.operations[-1])) and not last.terminator:
            self._report(block.operations[-1], "ends its block, but is no terminator")

    def _check_use(self, op: Operation, value: SSAValue, places: dict[Region, _Place]) -> None:
        definition = self._definitions.get(value)
        if definition is None or definition[0] not in places:
            self._report(op, f"uses {value.name}, which is defined in a region that it cannot see")
            return
        region, block, index = definition
        place = places[region]
        if place.ordered and not (
            index < place.index if block is place.block else place.dominance.dominates(block, place.block)
        ):
            self._report(op, f"uses {value.name}, whose definition does not dominate this use")

    def check_op(self, op: Operation, ancestors: tuple[Operation, ...]) -> None:
        """The rules of one op, apart from the ops in its regions."""
        check, spec = TypeCheck(self._module, self._function, op, ancestors), self._spec(op)
        try:
            for value, spelled in op.mistyped:
                check.same(value, spelled, f"the type of {value.name} and the type that it is used as")
            if spec:
                _check_counts(check, op, spec)
                _check_attribute_kinds(op, spec)
                _check_symbol(check, op)
                if spec.types:
                    spec.types(check, op)
            if op is self._function.op:
                _check_argument_attributes(check, op, self._function)
            if op is self._function.op and (body := self._function.body):
                check.same(body.blocks[0].arguments, self._function.type.inputs, "its arguments and its signature")
        except MalformedOp as error:
            check.violations.append(Violation(error.message, error.location or op.location))
        except Unsupported as error:
            located = Unsupported(error.message, error.location or op.location, error.subject or op.name)
            self.undecided = self.undecided or located
        except Exception as error:
            message = f"the type rule of '{op.name}' does not cover this case ({type(error).__name__}: {error})"
            self.undecided = self.undecided or Unsupported(message, op.location, op.name)
        self.violations += check.violations


def _check_attribute_kinds(op: Operation, spec: OpSpec) -> None:
    """MLIR refuses an attribute of the wrong kind on some ops, and silently drops it on others."""
    for name, kind in spec.attribute_kinds.items():
        if op.has(name) and kind_of(value := op.attributes[name]) != kind:
            message = f"the attribute {name} of {op.name} should be {kind}, but is {value}"
            raise Unsupported(message, op.location, f"{op.name} {{{name}}}")
        for flag in sorted(op.flags(name) - FLAGS[kind[1:]]) if kind[1:] in FLAGS else ():
            raise Unsupported(f"the flag {flag} of {op.name} has no encoding", op.location, f"{op.name} {{{name}}}")


def _check_symbol(check: TypeCheck, op: Operation) -> None:
    if op.symbol is not None:
        check.require(op.visibility in ("public", "private", "nested"), f"cannot have the visibility '{op.visibility}'")
    for name in op.all_attributes if op.name == MODULE.name else ():
        check.require(
            "." in name or name in MODULE.attribute_names, f"needs a dialect in its attribute's name '{name}'"
        )


def _check_argument_attributes(check: TypeCheck, op: Operation, function: Function) -> None:
    for name, types in (("arg_attrs", function.type.inputs), ("res_attrs", function.type.results)):
        check.require(not op.has(name) or len(op.array(name, DictAttr)) == len(types), f"needs {len(types)} {name}")
    for name in op.argument_attribute_names:
        check.require("." in name, f"needs a dialect in the name of the attribute '{name}'")


def _check_counts(check: TypeCheck, op: Operation, spec: OpSpec) -> None:
    operands = op.split_operands(spec.operand_groups)
    for what, groups, count in (
        ("results", spec.result_groups, len(op.results)),
        ("regions", spec.region_groups, len(op.regions)),
        ("successors", spec.successor_groups, len(op.successors)),
    ):
        varying = sum(bool(group.arity) for group in groups)
        if not (
            count >= len(groups) - varying if varying > 1 else sizes_fit(groups, group_sizes(groups, count), count)
        ):
            check.fail(f"cannot have {count} {what}")
    for group, block in zip(spec.successor_groups, op.successors, strict=False):
        if group.name in spec.successor_operands and not group.arity:
            check.branch(block, operands[spec.successor_operands[group.name]])
