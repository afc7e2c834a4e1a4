"""Which parts of an `undef` are ever used. Lowerings only build values on it, and overwrite all that they read."""

from __future__ import annotations

from functools import lru_cache
from itertools import product

from verifier.errors import Unsupported
from verifier.ir import IntegerAttr, Operation, SSAValue, Type, VectorType

from .._uses import Uses, uses_in
from .types import LONGEST_ARRAY, Array, Record, aggregate

Path = tuple[int, ...]  # the positions of fields, and then perhaps a lane


def require_unread(function: Operation, undef: Operation) -> None:
    if reader := _first_reader(function, undef):
        raise Unsupported(f"{reader.name} may be given a part of {undef.name}", reader.location, undef.name)


@lru_cache(maxsize=1024)
def _first_reader(function: Operation, undef: Operation) -> Operation | None:
    uses = uses_in(function)
    pending = [(undef.results[0], frozenset(_paths(undef.type)))]
    seen = set(pending)
    for value, paths in pending:
        for user in uses.users.get(value, ()):
            for position in (at for at, operand in enumerate(user.operands) if operand is value):
                if (passed := _passed_on(uses, user, position, paths)) is None:
                    return user
                if passed and (found := (user.results[0], frozenset(passed))) not in seen:
                    seen.add(found)
                    pending.append(found)
    return None


def _paths(type: Type) -> list[Path]:
    """Its parts. A scalable vector has the lanes that are always there, and one more that stands for the rest."""
    match aggregate(type):
        case Array(count, element) if count <= LONGEST_ARRAY:
            return [(at, *rest) for at, rest in product(range(count), _paths(element))]
        case Record(fields):
            return [(at, *rest) for at, field in enumerate(fields) for rest in _paths(field)]
    if isinstance(type, VectorType) and type.rank == 1:
        return [(lane,) for lane in range(type.shape[0] + bool(type.scalable))]
    return [()]


def _passed_on(uses: Uses, user: Operation, position: int, paths: frozenset[Path]) -> list[Path] | None:
    """Where the undefined parts of an operand are in the result. None if the op does more than move them."""
    if user.name == "llvm.shufflevector":
        lanes = user.operands[0].type.shape[0]  # type: ignore[attr-defined]
        picked: list[Path] = [(at,) for at, lane in enumerate(user.ints("mask")) if (lane - position * lanes,) in paths]
        is_scalable = isinstance(user.type, VectorType) and user.type.scalable
        return None if picked and is_scalable and position == 0 else [] if is_scalable else picked
    if user.name in ("llvm.insertvalue", "llvm.extractvalue"):
        at = user.ints("position")
    elif user.name in ("llvm.insertelement", "llvm.extractelement") and position < len(user.operands) - 1:
        if (lane := _constant_lane(uses, user.operands[-1], user.operands[0].type)) is None:
            return None
        at = (lane,)
    else:
        return None
    if "extract" in user.name:
        return [path[len(at) :] for path in paths if path[: len(at)] == at[: len(path)]]
    return [at + path for path in paths] if position else [path for path in paths if path[: len(at)] != at]


def _constant_lane(uses: Uses, position: SSAValue, vector: Type) -> int | None:
    maker = uses.maker.get(position)
    value = maker.attributes.get("value") if maker and maker.name == "llvm.mlir.constant" else None
    if not isinstance(value, IntegerAttr) or not isinstance(vector, VectorType):
        return None
    is_uncut = value.value.bit_length() < getattr(position.type, "width", 0) and str(value.type) != "i1"
    return value.value if is_uncut and 0 <= value.value < vector.shape[0] else None
