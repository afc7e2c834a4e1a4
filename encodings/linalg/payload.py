"""The region of a structured op: what it uses, whether its order matters, and one run of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import cast

from verifier.ir import MemRefType, Operation, SSAValue, SymbolRef, TensorType, holds_floats
from verifier.semantics import Execution, Index, Scalar, Value

from .._floats import COMBINING, FUSABLE
from .._integers import Flags
from .._order import ASSOCIATIVE_AND_COMMUTATIVE, regroups_itself

QUIET_DIALECTS = (
    "arith.",
    "math.",
    "complex.",
    "index.",
    "ub.",
    "tensor.",
    "linalg.",
    "affine.",
    "scf.",
    "func.return",
)
READS = ("memref.load", "affine.load", "memref.dim")
SUMS_AND_PRODUCTS = frozenset({"arith.addf", "arith.subf", "arith.mulf", "math.fma", "complex.add", "complex.sub"})
SUMS = {"arith.subf": "arith.addf", "arith.subi": "arith.addi", "math.fma": "arith.addf", "complex.sub": "complex.add"}


class Payload:
    def __init__(self, op: Operation) -> None:
        self.block = op.regions[0].blocks[0]
        self.operations = [inner for outer in self.block.operations for inner in outer.walk()]
        self.uses = Counter(operand for inner in self.operations for operand in inner.operands)
        self.accumulators = self.block.arguments[len(op.operands) - len(op.group("outputs")) :]
        self._makers = {result: inner for inner in self.block.operations for result in inner.results}

    def reads(self, operand: int) -> bool:
        return self.block.arguments[operand] in self.uses

    @property
    def loads(self) -> bool:
        """Whether it may read memory that is no operand's element. A tensor may live in a buffer."""
        return any(isinstance(value.type, MemRefType | TensorType) for value in self.uses) or any(
            inner.name == "func.call" for inner in self.operations
        )

    def has_effects(self, run: Execution) -> bool:
        """Whether the payload may do more than compute, load, or be undefined."""
        pending, entered = [(inner, run.calls[-1]) for inner in self.operations], set()
        while pending:
            op, caller = pending.pop()
            if op.name == "func.call":
                callee = run.module.function_of(run.module.lookup(op.attr("callee", SymbolRef), caller))
                if callee is None or (callee.body is None and not run.outside.is_pure(callee.name)):
                    return True
                if callee not in entered:
                    entered.add(callee)
                    pending += [(inner, callee) for inner in callee.op.walk() if inner is not callee.op]
            elif not _is_quiet(run, op):
                return True
        return False

    def commutes(self, output: int) -> bool:
        """Whether, rounding aside, the output evidently does not depend on the order of the iterations."""
        return self._combines(self.accumulators[output], self.block.operations[-1].operands[output])

    def is_order_free(self, output: int) -> bool:
        """Whether every order gives the same output, or one that the flags of `combining_flags` allow."""
        is_float = holds_floats(self.accumulators[output].type)
        if not self.commutes(output):
            return False
        names = [op.name for op in self._chain(output)]
        return not is_float or (len(names) < 2 and "math.fma" not in names) or SUMS_AND_PRODUCTS.isdisjoint(names)

    def has_one_combining_op(self, output: int) -> bool:
        """Whether one op takes the accumulator and gives what is yielded, and nothing else uses either."""
        accumulator, yielded = self.accumulators[output], self.block.operations[-1].operands[output]
        maker = self._makers.get(yielded)
        return maker is not None and accumulator in maker.operands and self.uses[accumulator] == self.uses[yielded] == 1

    def _chain(self, output: int) -> list[Operation]:
        """The ops from the accumulator to what is yielded, for an output that commutes."""
        chain, value = [], self.accumulators[output]
        for op in self.block.operations[:-1]:
            if value in op.operands:
                chain.append(op)
                value = op.results[0]
        return chain

    def _combines(self, accumulator: SSAValue, yielded: SSAValue) -> bool:
        if self._picks_extreme(accumulator, yielded):
            return True
        value, kinds = accumulator, set()
        while value is not yielded and self.uses[value] == 1:
            user = next((op for op in self.block.operations if value in op.operands and op.results), None)
            if user is None or user.flags("overflowFlags"):
                return False
            is_summand = user.operands[-1 if user.name == "math.fma" else 0] is value
            kinds.add(SUMS.get(user.name, user.name) if is_summand else user.name)
            value = user.results[0]
        return value is yielded and self.uses[value] == 1 and len(kinds) < 2 and kinds <= ASSOCIATIVE_AND_COMMUTATIVE

    def _picks_extreme(self, accumulator: SSAValue, yielded: SSAValue) -> bool:
        """Whether the output is an integer minimum or maximum, spelt as a comparison and a selection."""
        select = self._makers.get(yielded)
        compare = self._makers.get(select.operands[0]) if select and select.name == "arith.select" else None
        return (
            select is not None
            and compare is not None
            and compare.name == "arith.cmpi"
            and compare.int("predicate") > 1
            and accumulator in compare.operands
            and set(compare.operands) == set(select.operands[1:])
            and (self.uses[accumulator], self.uses[compare.results[0]], self.uses[yielded]) == (2, 1, 1)
        )

    def combining_flags(self, output: int) -> dict[Operation, Flags]:
        """The freedoms of a reduction: those of its one combining op, and of a product that feeds only that sum."""
        chain = self._chain(output) if self.is_order_free(output) else []
        flags = {op: COMBINING for op in chain if op.name in SUMS_AND_PRODUCTS}
        for operand in [operand for op in flags if op.name != "arith.mulf" for operand in op.operands]:
            if (maker := self._makers.get(operand)) and maker.name == "arith.mulf" and self.uses[operand] == 1:
                flags[maker] = FUSABLE
        return flags

    def is_fenced(self, output: int) -> bool:
        """Whether the output's combining op has its freedom from the reduction alone."""
        return any(flags is COMBINING and not regroups_itself(op) for op, flags in self.combining_flags(output).items())

    def evaluate(
        self, run: Execution, index: Index, arguments: Sequence[Value], flags: Mapping[Operation, Flags]
    ) -> list[Scalar]:
        """What the payload yields, where its ops have these fastmath flags beside their own."""
        run.bind(self.block.arguments, arguments)
        with run.fastmath.adding(flags):
            for op in self.block.operations:
                if op.name == "linalg.index":
                    run.bind(op.results, [Scalar(index[op.int("dim")])])
                is_fenced = flags.get(op) is COMBINING and not regroups_itself(op)
                operands = [each for each in op.operands if each not in self.accumulators] if is_fenced else []
                values = list(map(run.value, operands))
                run.bind(operands, list(map(run.fastmath.reduction_operand, values)))
                yielded = run.step(op)
                run.bind(operands, values)
        return list(cast(list[Scalar], yielded))  # or vectors


def _is_quiet(run: Execution, op: Operation) -> bool:
    if run.env.dialects.encoding(op.name) is None:
        return run.outside.is_pure(op.name)
    touches_memory = any(isinstance(value.type, MemRefType) for value in op.operands + op.results)
    return op.name in READS or (op.name.startswith(QUIET_DIALECTS) and not touches_memory)
