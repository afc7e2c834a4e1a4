"""A source and a target function, and running both on the same inputs."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial

from verifier.ir import (
    INDEX,
    ArrayAttr,
    DictAttr,
    IntegerAttr,
    MemRefType,
    Module,
    OpaqueType,
    Operation,
    Program,
    Type,
    UnrankedType,
    holds_floats,
)
from verifier.options import Options
from verifier.proving.inference import infer
from verifier.results import Need
from verifier.semantics import Dialects
from verifier.semantics.block_types import guess_block_types, has_pointers
from verifier.semantics.conventions import Convention
from verifier.semantics.entry import Outcome, Precondition, run_program
from verifier.semantics.environment import Environment
from verifier.semantics.execution import Execution, Loops
from verifier.semantics.memory import Memory
from verifier.semantics.pointers import BlockType

HUGE = 1 << 31


@dataclass(frozen=True)
class Pair:
    """The two functions of a refinement check, by their modules and names, with any preconditions."""

    source: Module
    target: Module
    source_name: str
    target_name: str
    requires: tuple[Precondition, ...] = ()
    passes: tuple[str, ...] | None = ()  # the names of those that made the target; None where they are not known
    varying_width: int | None = None  # where many pairs differ only in the width of their integers, this one's
    ignores_frees: bool = False  # see ownership.py

    @cached_property
    def before(self) -> Program:
        return Program(self.source, self.source.functions[self.source_name])

    @cached_property
    def after(self) -> Program:
        return Program(self.target, self.target.functions[self.target_name])

    @cached_property
    def shared_globals(self) -> dict[str, Operation]:
        """Those that either function uses, but for constants of one module and the target's private scratch."""

        def is_shared(op: Operation, other: Program) -> bool:
            is_seen = not op.has("constant") and not (op.visibility == "private" and other is self.before)
            return is_seen or other.module.lookup(op.string("sym_name"), other.function) is not None

        return {
            name: op
            for user, other in ((self.after, self.before), (self.before, self.after))
            for name, op in user.globals().items()
            if op.has("sym_name") and is_shared(op, other)
        }

    @cached_property
    def unaliased(self) -> frozenset[str]:
        """The arguments that carry LLVM's promise not to alias."""
        attributes = self.before.function.op.attributes.get("arg_attrs")
        entries = attributes.values if isinstance(attributes, ArrayAttr) else ()
        named = zip(self.before.argument_names, entries, strict=False)
        return frozenset(name for name, entry in named if isinstance(entry, DictAttr) and entry.get("llvm.noalias"))

    @property
    def required(self) -> list[str]:
        """The preconditions, as a result lists them."""
        return [each.text for each in self.requires if each.text and not each.excuses_invalid_ir]

    @cached_property
    def size(self) -> int:
        """The ops of the larger side."""
        return max(sum(1 for _ in program.operations()) for program in (self.before, self.after))

    @cached_property
    def _op_names(self) -> list[set[str]]:
        return [{op.name for op in program.operations()} for program in (self.before, self.after)]

    def lowers(self, prefix: str) -> bool:
        """Whether only the source has ops whose names start so. This only guides the search for a proof."""
        before, after = (any(name.startswith(prefix) for name in names) for names in self._op_names)
        return before and not after

    @cached_property
    def decides_on_floats(self) -> bool:
        """Whether the source compares floats or casts them to integers: then a rounding may make it undefined."""

        def is_float(type: Type) -> bool:
            return holds_floats(type)

        return any(
            op.operands
            and all(is_float(each.type) and not isinstance(each.type, MemRefType) for each in op.operands)
            and not all(is_float(each.type) for each in op.results)
            for op in self.before.operations()
        )

    @cached_property
    def is_unchanged(self) -> bool:
        return self.source.fingerprint(self.before.function) == self.target.fingerprint(self.after.function)

    def is_hoisted(self, op: Operation, dialects: Dialects) -> bool:
        """Whether passes may hoist this op of the target, and fewer of its kind than before are inside more regions."""
        if (encoding := dialects.encoding(op.name)) is None or not encoding.speculatable:
            return False
        before, after = (
            sum(
                depth > self._depths[1][op] and (other.name == op.name or other.location == op.location)
                for other, depth in depths.items()
            )
            for depths in self._depths
        )
        return before > after

    @cached_property
    def _depths(self) -> list[Counter[Operation]]:
        """On each side, how many ops are around each op."""
        return [
            Counter(inner for op in side.operations() if op.regions for inner in op.walk() if inner is not op)
            for side in (self.before, self.after)
        ]

    def source_has_memory(self, options: Options) -> bool:
        """Whether any of its values is a memref or holds a pointer, or is modelled as one."""
        env = self.env(options, flat=False, aliased=False)
        made = (each.type for op in self.before.operations() for each in op.results)
        types = dict.fromkeys((*self.before.function.type.inputs, *made))
        models = (env.dialects.type_model(each) if isinstance(each, OpaqueType) else each for each in types)
        return any(isinstance(each, MemRefType | UnrankedType) or env.holds_pointer(each) for each in models)

    @cached_property
    def users_of_huge_indices(self) -> frozenset[Operation]:
        """In the source, of constants. Those of other types are large as a matter of course, as masks are."""

        def is_huge(value: object) -> bool:
            return isinstance(value, IntegerAttr) and value.type == INDEX and abs(value.value) > HUGE

        ops = list(self.before.operations())
        huge = {result for op in ops if is_huge(op.attributes.get("value")) for result in op.results}
        return frozenset(op for op in ops if not huge.isdisjoint(op.operands))

    def env(self, options: Options, *, flat: bool, aliased: bool) -> Environment:
        env = Environment(options, Dialects.load(options.encodings), flat=flat, aliased=aliased)
        env.unaliased, env.has_preconditions = self.unaliased, bool(self.requires)
        env.ignores_frees = self.ignores_frees
        if Need.HUGE_VALUE in options.disregarded:
            env.left_out = self.users_of_huge_indices
        if Need.SPECULATED_PURE_OP in options.disregarded:
            env.is_excused = cache(partial(self.is_hoisted, dialects=env.dialects))
        return env

    @cached_property
    def _conventions(self) -> dict[object, Convention]:
        return {}

    @cached_property
    def _block_types(self) -> dict[object, dict[object, BlockType] | None]:
        return {}

    def convention(self, options: Options) -> Convention:
        """Raises `Unsupported` where a signature changed, and no calling convention fits."""
        if (key := _setting(options)) not in self._conventions:
            env = self.env(options, flat=False, aliased=False)
            self._conventions[key] = infer(self.before, self.after, self.passes, env)
        return self._conventions[key]

    def block_types(self, options: Options) -> dict[object, BlockType] | None:
        """Both sides share one guess, as they share the blocks that come from outside."""
        if (key := _setting(options)) not in self._block_types:
            env = self.env(options, flat=True, aliased=False)
            sides = [side for side, x in (("source", self.before), ("target", self.after)) if has_pointers(x, env)]
            self._block_types[key] = guess_block_types(env, [partial(self._run, side) for side in sides])
        return self._block_types[key]

    def run(
        self,
        side: str,
        env: Environment,
        loops: Loops,
        budget: float = math.inf,
        trace: bool = False,
        memory: Callable[[Execution], Memory] = Memory,
    ) -> Outcome:
        env.block_types = self.block_types(env.options)
        return self._run(side, env, loops, memory, budget, trace)

    def _run(
        self,
        side: str,
        env: Environment,
        loops: Loops,
        memory: Callable[[Execution], Memory],
        budget: float = math.inf,
        trace: bool = False,
    ) -> Outcome:
        return run_program(
            env,
            self.before if side == "source" else self.after,
            loops,
            side=side,
            names=self.before.argument_names,
            requires=self.requires,
            other_globals=self.shared_globals,
            budget=budget,
            trace=trace,
            memory=memory,
            convention=self.convention(env.options),
        )


def _setting(options: Options) -> object:
    """The options that bear on what types mean, and on how they are passed."""
    return options.index_width, options.poison_inputs, *map(tuple, (options.encodings, options.conventions))
