"""Inferring a pair's calling convention from its signatures, the passes that made it, and what the user named."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, islice

from verifier.errors import Unsupported
from verifier.ir import Function, MemRefType, Program, StructType, TensorType, Type
from verifier.semantics.block_types import has_pointers
from verifier.semantics.byte_arguments import ViewedBytes
from verifier.semantics.conventions import Convention, Signature
from verifier.semantics.environment import Environment
from verifier.semantics.representations import (
    BarePointer,
    Descriptor,
    Dropped,
    InBuffer,
    Packed,
    Representation,
    Widened,
)
from verifier.semantics.type_conversions import representations
from verifier.semantics.views import POINTER
from verifier.semantics.warps import Warp

IDENTITY, OUTS, OWNERSHIP = "identity", "out-parameters", "ownership"
DEALLOCATION_PASSES = frozenset(("buffer-deallocation-pipeline", "ownership-based-buffer-deallocation"))
MOST_FITS = 64


def infer(before: Program, after: Program, passes: Collection[str] | None, env: Environment) -> Convention:
    """`passes` is None where they are not known. Raises `Unsupported` where no convention fits a changed signature."""
    named, doubts = env.options.conventions, []

    def signature(old: Function, new: Function, whose: str) -> Signature:
        fits = [] if IDENTITY in named else _best(list(islice(_fits(old, new, env), MOST_FITS)), named)
        if not fits:
            message = f"the signature{whose} changed from {old.type} to {new.type}"
            raise Unsupported(message, new.location, "changed signature")
        if len(fits) > 1:
            doubts.append(f"several calling conventions fit the signatures of @{old.name}, and one was guessed")
        elif any(isinstance(part, Packed) for part in fits[0].parts()) and env.options.poison_inputs:
            doubts.append("a narrow integer that is poison would poison those that it is packed with")
        elif any(isinstance(part, Widened) for part in fits[0].parts()) and Widened.name not in named:
            doubts.append(f"the upper bits of a widened integer are a guess (--convention {Widened.name})")
        elif InBuffer.name in _names(fits[0]) and _takes_buffers_of_tensors(before):
            doubts.append("the source takes the buffer of a tensor, whose layout the calling convention need not have")
        return fits[0]

    entry = None if before.function.type == after.function.type else signature(before.function, after.function, "")
    declared = {each.name: each for each in after.functions()[1:] if each.body is None}
    callees = {
        old.name: signature(old, new, f" of @{old.name}")
        for old in before.functions()[1:]
        if old.body is None and (new := declared.get(old.name)) and new.type != old.type
    }
    if warp := Warp.of(before, after):
        if entry or callees:
            raise Unsupported(
                "a signature changed in a program of a warp", after.function.location, "changed signature"
            )
        return warp
    is_named = OWNERSHIP in named or any(name in DEALLOCATION_PASSES for name in passes or ())
    has_ownership = IDENTITY not in named and (is_named or (passes is None and _begins_to_free(before, after)))
    convention = Convention(
        entry,
        callees,
        ownership=has_ownership and _exchanges_memrefs(before),
        returns_owned=OWNERSHIP in named,
        lowers_memrefs=has_pointers(after, env) and not has_pointers(before, env),
        lowers_prints=IDENTITY not in named and _lowers_prints(before, after),
        doubt=next(iter(doubts), ""),
    )
    return (convention == Convention() and ViewedBytes.of(before, after)) or convention


def _names(signature: Signature) -> set[str]:
    return {part.name for part in signature.parts()} | ({OUTS} if signature.outs else set())


def _best(fits: list[Signature], named: Collection[str]) -> list[Signature]:
    """Those that have the most of what the user named. No lowering mixes descriptors with bare pointers."""
    fits = [each for each in fits if not _names(each) >= {Descriptor.name, BarePointer.name}]
    scores = [len(_names(each).intersection(named)) for each in fits]
    return [each for each, score in zip(fits, scores, strict=True) if score == max(scores)]


def _fits(old: Function, new: Function, env: Environment) -> Iterator[Signature]:
    inputs, results = old.type.inputs, old.type.results
    shaped = {at: type for at, type in enumerate(results) if isinstance(type, MemRefType | TensorType)}
    may_be_outs = shaped and all(None not in type.shape for type in shaped.values())
    for outs in ({}, shaped) if may_be_outs else ({},):
        kept = [type for at, type in enumerate(results) if at not in outs]
        passed = [*inputs, *(TensorType(type.shape, type.element) for type in outs.values())]
        for packed, types in _returned(new, len(kept), env):
            for returned in _splits(env, kept, types):
                for given in _splits(env, passed, new.type.inputs):
                    written, others = iter(given[len(inputs) :]), iter(returned)
                    if all(isinstance(each, InBuffer) for each in given[len(inputs) :]):
                        how = tuple(next(written if at in outs else others) for at in range(len(results)))
                        yield Signature(old, given[: len(inputs)], how, tuple(outs), packed)
    if old.private and new.private and old.body and results == new.type.results:
        yield from _without_dead_arguments(old, new)


def _returned(function: Function, count: int, env: Environment) -> Iterator[tuple[Type | None, Sequence[Type]]]:
    """The types that a function returns, as they stand or as the fields of one struct."""
    results = function.type.results
    yield None, results
    if count > 1 and len(results) == 1 and isinstance(model := env.model(results[0]), StructType) and model != POINTER:
        yield results[0], model.fields


def _splits(env: Environment, sources: Sequence[Type], targets: Sequence[Type]) -> Iterator[tuple[Representation, ...]]:
    """Each way in which the target's types, in order, represent the source's."""
    if not sources:
        yield from () if targets else [()]
        return
    for first in representations(env, sources[0], targets):
        yield from ((first, *rest) for rest in _splits(env, sources[1:], targets[len(first.targets) :]))


def _without_dead_arguments(old: Function, new: Function) -> list[Signature]:
    """The least used arguments are the likeliest to be gone."""
    assert old.body
    inputs, arguments = old.type.inputs, old.body.blocks[0].arguments
    counts = Counter(operand for op in old.op.walk() for operand in op.operands)
    by_use = sorted(range(len(inputs)), key=lambda at: counts[arguments[at]])
    ways = [
        gone
        for gone in islice(combinations(by_use, max(len(inputs) - len(new.type.inputs), 0)), MOST_FITS**2)
        if tuple(type for at, type in enumerate(inputs) if at not in gone) == new.type.inputs
    ]
    return [
        Signature(
            old,
            tuple(Dropped(x, ()) if at in gone else Representation(x, (x,)) for at, x in enumerate(inputs)),
            tuple(Representation(x, (x,)) for x in old.type.results),
        )
        for gone in ways
    ]


def _lowers_prints(before: Program, after: Program) -> bool:
    new = (each for each in after.functions() if each.name not in before.module.functions)
    has_calls = any(each.op.name == "llvm.func" and each.body is None and each.name.startswith("print") for each in new)
    return has_calls and any(op.name == "vector.print" for op in before.operations())


def _takes_buffers_of_tensors(program: Program) -> bool:
    return any(op.name in ("bufferization.to_buffer", "bufferization.to_memref") for op in program.operations())


def _begins_to_free(before: Program, after: Program) -> bool:
    """Whether the target looks like the work of the deallocation pass, which refuses a source that frees."""
    old, new = (Counter(op.name for op in program.operations()) for program in (before, after))
    frees, clone = ("memref.dealloc", "bufferization.dealloc"), "bufferization.clone"
    return not any(old[name] for name in frees) and (any(new[name] for name in frees) or new[clone] > old[clone])


def _exchanges_memrefs(program: Program) -> bool:
    """Whether ownership could make a difference."""
    types = [
        *program.function.type.results,
        *(x.type for op in program.operations() for x in (*op.operands, *op.results)),
    ]
    return any(isinstance(type, MemRefType) for type in types)
