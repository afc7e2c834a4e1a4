"""The names of values and blocks while a file is read. A name may be used before it is defined."""

from dataclasses import dataclass, field

from verifier.ir.operations import Block, SSAValue
from verifier.ir.parsing.tokens import Cursor
from verifier.ir.types import OpaqueType

UNKNOWN_TYPE = OpaqueType("!unknown.type")


@dataclass
class _RegionNames:
    values: list[str] = field(default_factory=list)
    blocks: dict[str, Block] = field(default_factory=dict)
    awaited_blocks: dict[str, int] = field(default_factory=dict)  # with the position of the first use


class Scopes:
    """The SSA names and block labels in scope, with the forward references that await a definition."""

    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._values: dict[str, SSAValue] = {}
        self._awaited: dict[str, tuple[SSAValue, int]] = {}
        self._regions: list[_RegionNames] = []

    def enter(self) -> None:
        self._regions.append(_RegionNames())

    def leave(self) -> None:
        for key in self._regions.pop().values:
            del self._values[key]

    def use(self, name: str, position: int) -> SSAValue:
        key = name.removesuffix("#0")
        if key in self._values:
            return self._values[key]
        return self._awaited.setdefault(key, (SSAValue(name, UNKNOWN_TYPE), position))[0]

    def is_awaited(self, value: SSAValue) -> bool:
        return value.name.removesuffix("#0") in self._awaited

    def define(self, value: SSAValue, position: int) -> SSAValue:
        """Defines a value, and gives the object to keep: the one that forward references hold, if there were any."""
        key = value.name.removesuffix("#0")
        if key in self._values:
            raise self._cursor.error(f"the value {key} is defined twice", position)
        if key in self._awaited:
            earlier = self._awaited.pop(key)[0]
            earlier.name, earlier.type = value.name, value.type
            value = earlier
        self._values[key] = value
        self._regions[-1].values.append(key)
        return value

    def use_block(self, label: str, position: int) -> Block:
        names = self._regions[-1]
        if label not in names.blocks:
            names.blocks[label], names.awaited_blocks[label] = Block(label), position
        return names.blocks[label]

    def define_block(self, label: str, position: int) -> Block:
        names = self._regions[-1]
        if names.awaited_blocks.pop(label, None) is None and label in names.blocks:
            raise self._cursor.error(f"the block {label} is defined twice", position)
        return names.blocks.setdefault(label, Block(label))

    def require_blocks(self) -> None:
        for label, position in self._regions[-1].awaited_blocks.items():
            raise self._cursor.error(f"the block {label} is not defined", position)

    def require_values(self, since: int) -> None:
        for value, position in self._awaited.values():
            if position >= since:
                raise self._cursor.error(f"the value {value.name} is not defined", position)

    def forget_uses(self, since: int) -> None:
        self._awaited = {key: use for key, use in self._awaited.items() if use[1] < since}
