"""All that a function does not control: its inputs, and what opaque code does. Both sides of a pair share it."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from verifier.errors import Unsupported
from verifier.ir import (
    Attribute,
    DialectAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    MemRefType,
    OpaqueType,
    Operation,
    ShapedType,
    StringAttr,
    StructType,
    TensorType,
    Type,
    UnrankedType,
    VectorType,
)
from verifier.options import Options
from verifier.results import Role, Unknown, Witness
from verifier.semantics.dialects import Dialects
from verifier.semantics.values import Scalar, Struct, Tensor
from verifier.semantics.views import POINTER, Pointer
from verifier.terms import (
    BOOL,
    FALSE,
    FORMATS,
    INT,
    Constant,
    Sort,
    Symbol,
    Term,
    constant,
    ite,
    postorder,
    substitute,
    symbol,
)

if TYPE_CHECKING:
    from verifier.semantics.pointers import BlockType

# Makes up a value that a witness lacks, from the symbol, the arguments, and the usual value if there is one.
Filler = Callable[[Symbol, tuple[Constant, ...], int | None], Constant]
VSCALE = Unknown("vscale")
CHOICES = (Role.SOURCE_CHOICE, Role.TARGET_CHOICE)
TOKEN_WIDTH = 64
TWO_NANS = FloatType("f8E4M3FN", 8)  # held as bits, of which 0x7F stands for 0xFF too, as all NaNs are alike
WIDEST_INTEGER = 256
MOST_LANES = 1024  # of a vector that is an element or a field
_SCALARS = (IndexType, IntegerType, FloatType)


class Environment:
    """The inputs of a pair, and the settings of its runs.

    Inputs are symbols and uninterpreted functions. With a witness, each has a concrete value instead.
    """

    def __init__(self, options: Options, dialects: Dialects, *, flat: bool = False, aliased: bool = False) -> None:
        self.options, self.dialects = options, dialects
        self.flat, self.aliased = flat or aliased, aliased
        self.size_limit = 1 << (48 if options.index_width > 32 else 31)
        self.value_bounds = (1 << 48, 1 << 31) if options.index_width > 32 else (1 << 24, 1 << 15)
        self.unaliased: frozenset[str] = frozenset()  # arguments that promise to overlap nothing
        # For --tolerate: no run that counts reaches these ops of the source, and these of the target may be undefined.
        self.left_out: frozenset[Operation] = frozenset()
        self.is_excused: Callable[[Operation], bool] | None = None
        self.ignores_frees = False  # nothing is freed, and so opaque code may keep buffers under any convention
        self.identities: dict[str, int] = {}  # of arguments and globals, by name
        self.has_preconditions = False
        self.block_types: dict[object, BlockType] | None = None  # of raw blocks; None where no side has a pointer
        self.overflow_is_poison = False  # in a proof too, which otherwise shows that the target has none
        self.wraps_affine = False  # the same value where nothing overflows, in the form that its lowering has
        self.bounds_addresses = False  # accesses state lemmas with which an address is shown to be in its buffer
        self.waived: frozenset[str] = frozenset()  # float freedoms that the source does not use
        self.fences: set[str] = set()  # the kinds that the source's reductions have
        self.counts_races = False  # those of the source are excuses, even where the target has none
        self.chooses_alike = False  # the source makes the target's choices
        self.picks: dict[Operation, Term] = {}  # guesses of what ops of the source should pick
        self.cut_points: Callable[..., Any] | None = None  # runs each op outside loops, and names its large results
        # In a replay on arrays, this stores a computed value. The inputs' elements and all choices then stay symbols.
        self.tabulated: Callable[[Scalar | Tensor], Scalar | Tensor] | None = None
        self.witness: Witness | None = None
        self.unknowns: dict[Unknown, Symbol] = {}
        self.most_entries = math.inf  # that are made up for one function; the last then serves for all the others
        self._filler: Filler | None = None
        self._readers: dict[Unknown, _Reader] = {}

    def fix(self, witness: Witness, filler: Filler) -> Environment:
        """Take every unknown from `witness`, which gains the values that `filler` makes up."""
        self.witness, self._filler = witness, filler
        return self

    def unknown(
        self,
        name: Unknown | str,
        sort: Sort = INT,
        low: float = -math.inf,
        high: float = math.inf,
        usual: int | None = None,
    ) -> Symbol:
        """The symbol for an input, or for the value of this owner. One input has one sort, range and signature."""
        key = Unknown(name) if isinstance(name, str) else name
        if key not in self.unknowns:
            self.unknowns[key] = (
                symbol(key, sort, low, high)
                if self.witness is None
                else Symbol(str(key), sort, low, high, meaning=self._meaning(key, usual), unknown=key)
            )
            if self.tabulated and key.role in CHOICES:
                self.unknowns[key].meaning = None
        found = self.unknowns[key]
        assert (found.sort, found.low, found.high) == (sort, low, high), f"two unknowns are called {key}"
        return found

    def _meaning(self, key: Unknown, usual: int | None) -> Callable[[tuple[Constant, ...]], Constant]:
        assert self.witness is not None and self._filler is not None
        table, elsewhere, filler = self.witness.tables.setdefault(key, {}), self.witness.elsewhere, self._filler

        def meaning(args: tuple[Constant, ...]) -> Constant:
            unknown, point = self.unknowns[key], table_key(args)
            if point in table:
                value = table[point]
            elif key in elsewhere:
                value = elsewhere[key]
            else:
                value = table[point] = filler(unknown, args, usual)
                if len(table) >= self.most_entries and key.role not in CHOICES:
                    elsewhere[key] = value
            return min(max(value, unknown.low), unknown.high) if unknown.sort is INT else value

        return meaning

    def read_elements(self, witness: Witness) -> None:
        """After a replay on arrays: take what it left as symbols from this witness."""
        self.witness, self.tabulated = witness, None
        for key, unknown in self.unknowns.items():
            if unknown.meaning is None:
                witness.elsewhere.setdefault(key, 0)
                unknown.meaning = self._meaning(key, None)

    def quick_reader(self, key: Unknown) -> Callable[[tuple[Constant, ...]], Constant]:
        """The meaning of a function of integers, for millions of calls."""
        assert self.witness is not None
        return self._readers.setdefault(key, _Reader(self.unknowns[key], key, self.witness)).__getitem__

    def adopt(self, term: Term) -> Term:
        """A term that was built without this environment, as a type rule's is, over its unknowns."""
        if self.witness is None:
            return term
        strangers = [each.data for each in postorder([term]) if each.op == "apply" and each.data.unknown]
        return substitute(term, {old: self.unknown(old.unknown, old.sort, old.low, old.high) for old in strangers})

    def scalar(self, name: str, type: Type, args: tuple[Term, ...] = (), may_be_poison: bool = False) -> Scalar:
        """An arbitrary value of an element type, as a function of `args`."""

        def applied(unknown: Symbol) -> Term:
            if args and self.tabulated:
                unknown.meaning = None
            return unknown(*args)

        def part(type: Type, at: int | None) -> Scalar:
            bits = applied(self.unknown(Unknown(name, Role.VALUE, at), self.sort(type), *self.range(type)))
            if type == TWO_NANS:
                bits = ite(bits == -1, 127, bits)
            if may_be_poison or self.options.poison_inputs:
                return Scalar(bits, applied(self.unknown(Unknown(name, Role.POISON, at), BOOL)))
            return Scalar(bits, FALSE)

        if self.holds_pointer(type):
            raise Unsupported(f"a pointer from outside, in {type}", subject="pointer in memory or in a vector")
        return self.build(type, part)

    def build(self, type: Type, part: Callable[[Type, int | None], Scalar]) -> Scalar:
        """A value of an element type. `part` is given each part's type, and its position unless it is the whole."""
        if isinstance(type, _SCALARS):
            return part(type, None)
        positions = itertools.count()

        def built(model: Type, is_whole: bool = False) -> Any:
            if isinstance(model, StructType):
                return (Pointer if model == POINTER else Struct)([built(self.model(field)) for field in model.fields])
            if isinstance(model, VectorType) and not model.scalable and math.prod(model.shape) <= MOST_LANES:
                return Tensor.of(model.shape, [built(self.model(model.element)) for _ in range(math.prod(model.shape))])
            if isinstance(model, ShapedType):
                raise Unsupported(f"{model} as an element or a field", subject="shaped element")
            return part(model, None if is_whole else next(positions))

        value: Scalar = built(self.model(type), is_whole=True)
        return value

    def vscale(self) -> Term:
        return self.unknown(VSCALE, INT, 1, 1 << 16)()

    def model(self, type: Type) -> Type:
        """The builtin type or struct whose values stand for those of `type`. A token's type is its own."""
        if isinstance(type, _SCALARS):
            return type
        if isinstance(type, OpaqueType):
            model = self.dialects.type_model(type)
            return type if model == type else self.model(model)
        if isinstance(type, UnrankedType):
            raise Unsupported(f"the unranked type {type}", subject=f"unranked {type.kind}")
        if isinstance(type, TensorType) and not _is_label(type.encoding):
            raise Unsupported(f"the tensor encoding {type.encoding}", subject=str(type.encoding).split("<")[0])
        if isinstance(type, ShapedType) and isinstance(element := self.model(type.element), ShapedType):
            if isinstance(element, VectorType) and not element.scalable and not isinstance(type, VectorType):
                return type
            kind = "memref" if isinstance(type, MemRefType) else "tensor"
            raise Unsupported(
                f"the type {type}, whose elements are tensors, memrefs or scalable",
                subject=f"{kind} of shaped elements",
            )
        return type

    def holds_pointer(self, type: Type) -> bool:
        """Whether it is a pointer, or has one among its fields or elements."""
        if isinstance(type, OpaqueType):
            return (model := self.dialects.type_model(type)) != type and self.holds_pointer(model)
        if isinstance(type, StructType):
            return type == POINTER or any(map(self.holds_pointer, type.fields))
        return isinstance(type, ShapedType) and self.holds_pointer(type.element)

    def width(self, type: Type) -> int:
        """Of a scalar type, in bits."""
        type = self._scalar_model(type)
        if isinstance(type, IndexType):
            return self.options.index_width
        if isinstance(type, IntegerType) and type.width > WIDEST_INTEGER:
            raise Unsupported(f"{type} is wider than {WIDEST_INTEGER} bits", subject=str(type))
        return type.width if isinstance(type, IntegerType | FloatType) else TOKEN_WIDTH

    def sort(self, type: Type) -> Sort:
        """A float type that is not IEEE-like is held as its bit pattern, like an integer."""
        type = self._scalar_model(type)
        return FORMATS.get(type.name, INT) if isinstance(type, FloatType) else INT

    def _scalar_model(self, type: Type) -> Type:
        if isinstance(model := self.model(type), ShapedType | StructType):
            raise Unsupported(f"{type} is used as a number", subject=f"{type} as a number")
        return model

    def range(self, type: Type) -> tuple[float, float]:
        if self.sort(type) is not INT:
            return -math.inf, math.inf
        half = 1 << self.width(type) >> 1
        return -half, max(half - 1, 0)


def _is_label(encoding: Attribute | None) -> bool:
    """Whether a tensor's encoding leaves its elements what they are. That of a dialect may stand for anything."""
    is_of_tests = isinstance(encoding, DialectAttr) and encoding.name.startswith("test.")
    return encoding is None or is_of_tests or isinstance(encoding, IntegerAttr | StringAttr)


class _Reader(dict[tuple[Any, ...], Constant]):
    """A cache of the values that a witness gives one uninterpreted function, by its arguments.

    It stops growing once the function has one value for all the arguments that the witness does not list.
    """

    def __init__(self, unknown: Symbol, key: Unknown, witness: Witness) -> None:
        self._unknown, self._key, self._witness = unknown, key, witness
        self._elsewhere: Constant | None = None

    def _read(self, args: tuple[Any, ...]) -> Constant:
        assert self._unknown.meaning is not None
        value: Constant = constant(self._unknown.meaning(args), self._unknown.sort).data
        return value

    def __missing__(self, args: tuple[Any, ...]) -> Constant:
        if self._elsewhere is not None:
            return self._elsewhere
        if self._key in self._witness.elsewhere:
            self.update({point: self._read(point) for point in self._witness.tables[self._key]})
            self._elsewhere = self._read(("no point of the table",))
        value = self[args] = self._read(args)
        return value


def table_key(args: tuple[Constant, ...]) -> tuple[int | str, ...]:
    """Floats go by their spelling, as NaN is not equal to itself and the zeros are equal."""
    return tuple([repr(arg) if isinstance(arg, float) else arg for arg in args])
