"""The rule for modular proofs: calls stay uninterpreted, so a deep call graph costs no more than its functions do.

A function is checked *alone*: each function that it calls is only declared, and every input may be poison.

Premises: it is proved alone, and each function that it calls is either
1. the same on both sides, with all that it reaches; or
2. proved by this rule, and with no assumption.
Unless the function is the same on both sides too, and all of those meet 1, they take and give only numbers.

Conclusion: the target refines the source, under the assumptions of that proof.

Why: by induction on the depth of calls. The proof holds whatever a declared function does, and shows that both sides
make the same calls in the same order, on arguments and memory that refine each other. The target's callee then does
something that the source's may do.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from verifier.ir import (
    Block,
    FloatType,
    IndexType,
    IntegerType,
    Module,
    Operation,
    Region,
    StringAttr,
    SymbolRef,
    VectorType,
)
from verifier.options import Options
from verifier.proving.pair import Pair
from verifier.results import Result, Verdict

SHALLOW, FEW_CALLS = 8, 1000  # up to this depth, and this many calls in all, callees are better inlined
EFFORT = 0.15  # of a whole check, for one function alone
Check = Callable[[Pair, Options], Result]


class CallGraph:
    """The functions at the top of a module that refer to nothing but by `func.call`, and are not recursive."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self.callees: dict[str, list[str]] = {}
        self._extents: dict[str, tuple[int, int] | None] = {}  # the depth and the count of calls

    def _called(self, name: str) -> list[str] | None:
        module, function = self._module, self._module.functions.get(name)
        if function is None or function.op.name != "func.func" or list(module.holders(function.op)) != [module.op]:
            return None
        calls = [op.attributes.get("callee") for op in function.op.walk() if op.name == "func.call"]
        names = [each.path[0] for each in calls if isinstance(each, SymbolRef) and len(each.path) == 1]
        return names if len(names) == len(calls) == len(module.references(function.op)) else None

    def extent(self, root: str) -> tuple[int, int] | None:
        pending = [root]
        while pending:
            if (name := pending[-1]) not in self._extents:
                self._extents[name] = None
                if (called := self._called(name)) is not None:
                    self.callees[name] = called
                    pending += [each for each in called if each not in self._extents]
                continue
            below = [self._extents[each] for each in self.callees.get(pending.pop(), ())]
            if name in self.callees and len(found := list(filter(None, below))) == len(below):
                self._extents[name] = max([0, *[1 + depth for depth, _ in found]]), sum(1 + n for _, n in found)
        return self._extents[root]

    def alone(self, name: str) -> Module:
        """The function, with a declaration of each that it calls."""
        functions, operations = self._module.functions, [self._module.functions[name].op]
        for callee in map(functions.__getitem__, dict.fromkeys(self.callees[name])):
            kept = {key: callee.op.attributes[key] for key in ("sym_name", "function_type")}
            declaration = Operation(callee.op.name, callee.location, regions=[Region()])
            declaration.attributes = {**kept, "sym_visibility": StringAttr("private")}
            operations.append(declaration if callee.body else callee.op)
        holder = replace(self._module.op, regions=[Region([Block(operations=operations)])])
        return Module(holder, self._module.text, self._module.file)


@lru_cache(maxsize=2)
def _graph(module: Module) -> CallGraph:
    return CallGraph(module)


@lru_cache(maxsize=1)
def _proofs(source: Module, target: Module, options: Options) -> dict[str, Result | None]:
    return {}


def is_deep(module: Module, name: str) -> bool:
    depth, calls = _graph(module).extent(name) or (0, 0)
    return depth > SHALLOW or calls > FEW_CALLS


def by_callees(pair: Pair, options: Options, check: Check) -> Result | None:
    """The proof, where the rule applies and its premises hold. Each function is checked once for a pair of modules.

    Each has a budget of work of its own. If the wall clock strikes first, the verdict is `unknown` and says so.
    """
    root, before, after = pair.source_name, _graph(pair.source), _graph(pair.target)
    if root != pair.target_name or pair.requires or options.pure:
        return None
    if not is_deep(pair.source, root) or after.extent(root) is None:
        return None
    proofs, pending, end = _proofs(pair.source, pair.target, options), [root], time.monotonic() + options.timeout
    strict = replace(options, poison_inputs=True, effort=options.effort * EFFORT)
    while root not in proofs:
        name = pending[-1]
        names = [each for each in dict.fromkeys(before.callees[name]) if pair.source.functions[each].body]
        below = [proofs[each] for each in names if each in proofs]
        is_lost = not all(proof and not proof.assumptions for proof in below)
        if is_lost or set(before.callees[name]) != set(after.callees[name]) or not _has_bodies(pair, name, names):
            proofs[pending.pop()] = None
        elif len(below) < len(names):
            pending.append(next(each for each in names if each not in proofs))
        else:
            alone = Pair(before.alone(name), after.alone(name), name, name)
            is_same = alone.is_unchanged and not any(proof and proof.changed for proof in below)
            result = check(alone, strict) if is_same or all(_is_numeric(pair, each) for each in names) else None
            if limit := (result and result.limit) or (time.monotonic() > end and "time"):
                reason = f"out of {limit} while checking @{name} by itself"
                reason += f" (--timeout {options.timeout:g})" * (limit == "time")
                return Result(root, Verdict.UNKNOWN, reason, location=pair.before.function.location, limit=limit)
            is_proved = result and result.verdict is Verdict.PROVED
            proofs[pending.pop()] = replace(result, changed=not is_same) if result and is_proved else None
    if (proof := proofs[root]) and proof.changed:
        strategies = [*proof.strategies, "each callee is proved by itself, and stands for itself"]
        return replace(proof, strategies=strategies, established=[])  # those were shown of the root's own ops alone
    return proof and replace(proof)


def _has_bodies(pair: Pair, name: str, callees: list[str]) -> bool:
    """Whether the target defines just the callees that the source does."""
    defined = {each for each in _graph(pair.target).callees[name] if pair.target.functions[each].body}
    return defined == set(callees)


def _is_numeric(pair: Pair, name: str) -> bool:
    type = pair.source.functions[name].type
    elements = [each.element if isinstance(each, VectorType) else each for each in (*type.inputs, *type.results)]
    return all(isinstance(each, IntegerType | IndexType | FloatType) for each in elements)
