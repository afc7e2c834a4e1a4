"""Arbitrary values from outside a function, and their buffers: arguments, globals and the results of opaque code."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from verifier.errors import Unsupported
from verifier.ir import MemRefType, ShapedType, StructType, Type, UnrankedType
from verifier.results import Role, Unknown
from verifier.semantics.conventions import Convention
from verifier.semantics.layouts import (
    memory_space,
    shape_of,
    static_strides_nest,
    strided_layout,
    strides_and_offset,
    strides_nest,
)
from verifier.semantics.mapped_layouts import normalised, through_map
from verifier.semantics.memory import lowest_address, reach
from verifier.semantics.pointers import BYTE
from verifier.semantics.records import term_in
from verifier.semantics.representations import Supplier
from verifier.semantics.unranked import Unranked
from verifier.semantics.values import (
    Index,
    Scalar,
    Struct,
    Tensor,
    in_range,
    known_values,
    same_index,
)
from verifier.semantics.views import (
    POINTER,
    Buffer,
    MemRef,
    NeedsFlatMemory,
    Origin,
    Place,
    Value,
    address_finder,
)
from verifier.terms import FALSE, Term, any_of, boolean, integer, ite, product_of

if TYPE_CHECKING:
    from verifier.semantics.execution import Execution

ROOMY_BLOCK = 1 << 26  # elements behind a pointer from outside, in a test


class Inputs:
    """Makes the unknowns of one run. Both sides of a pair get the same value for the same name."""

    def __init__(self, run: Execution) -> None:
        self._run, self._env = run, run.env
        self._shared_stores: dict[str, object] = {}
        self._passed: dict[Buffer, None] = {}  # those that opaque code may have been given
        self._returned_at: dict[Buffer, Term] = {}  # the time of the call that gave a foreign buffer

    def arbitrary(self, name: str, type: Type, args: Index = (), may_be_poison: bool = False) -> Scalar | Tensor:
        """Any scalar or tensor of the type, as a function of `args`."""
        env = self._env
        model = env.model(type)
        if not isinstance(model, ShapedType):
            return env.scalar(name, model, args, may_be_poison)
        self._run.zero(model.element)  # an element that has no semantics must fail now, and not lazily
        return Tensor(
            self._shape(name, model, args), lambda at: env.scalar(name, model.element, (*args, *at), may_be_poison)
        )

    def _shape(self, name: str, type: ShapedType, args: Index) -> Index:
        env = self._env
        dynamic = [at for at, dim in enumerate(type.shape) if dim is None]
        shape = shape_of(
            env,
            type,
            [env.unknown(Unknown(name, Role.SIZE, at), low=0, high=env.size_limit - 1)(*args) for at in dynamic],
        )
        self._run.require_sizes(shape)
        return shape

    def argument(self, name: str, type: Type) -> Value:
        if isinstance(type, UnrankedType) and self._run.convention == Convention():
            return cast(Value, Unranked.argument(self._run, name, type))
        if isinstance(model := self._env.model(type), MemRefType):
            return self._buffer(name, model, Origin.ARGUMENT, (), self._identity(name))
        if self._env.holds_pointer(type):
            return self._with_pointers(name, type, None)
        return self.arbitrary(name, type)

    def _with_pointers(self, name: str, type: Type, time: Term | None) -> Scalar | Tensor:
        """An argument, or the result of the call at this time. Each pointer in it has a block of its own."""
        env, model, pointers = self._env, self._env.model(type), self._run.memory.pointers
        if not isinstance(model, StructType) or not env.holds_pointer(model):
            return self.arbitrary(name, type, () if time is None else (time,))
        if model != POINTER:
            return Struct(self._with_pointers(f"{name}.{at}", field, time) for at, field in enumerate(model.fields))
        block = MemRefType((None,), pointers.block_type(name).element or BYTE)
        env.unknown(Unknown(name, Role.SIZE, 0), low=0, high=env.size_limit - 1, usual=ROOMY_BLOCK)
        if time is None:
            return pointers.from_outside(name, self._buffer(name, block, Origin.ARGUMENT, (), self._identity(name)))
        return pointers.from_outside(name, self._foreign(name, block, time), time)

    def holding(self, value: Tensor, type: MemRefType, supplier: Supplier) -> MemRef:
        """A buffer with these elements that overlaps no other. Its layout is any that the type allows."""
        run, env, name, shape = self._run, self._env, supplier.name, value.shape

        def dynamic(at: int | None, usual: Term) -> Term:
            key, least = (Unknown(name, Role.OFFSET), 0) if at is None else (Unknown(name, Role.STRIDE, at), 1)
            usually = max(usual.known or 0, least)
            return env.unknown(key, low=least, high=env.size_limit - 1, usual=usually)(*supplier.args)

        stated = run.shape(type, [size for size, dim in zip(shape, type.shape, strict=True) if dim is None])
        run.assume(same_index(shape, stated), f"{name} has the sizes that its buffer's type states")
        strides, offset = strides_and_offset(type, shape, dynamic)
        if not static_strides_nest(type, 2) or any(each.low < 0 for each in (offset, *strides)):
            raise Unsupported(f"a tensor in {type}, whose elements overlap or run backwards", subject="memref layout")
        is_dense, sizes, steps = strided_layout(type) is None, known_values(shape), known_values(strides)
        if env.witness is not None and not is_dense and sizes and steps and 0 not in sizes:
            run.assume(boolean(strides_nest(sizes, steps)), "")  # a proof takes the elements to be distinct
        cells = (reach(shape, strides, offset, is_dense),) if env.flat else shape
        buffer = Buffer(name, supplier.origin, type.element, cells, env.flat, object(), space=memory_space(type))
        buffer.writable = supplier.writable
        view = run.memory.add(buffer, shape, strides, offset, integer(0))
        # By address, a target could write between the elements of a lent buffer, where others keep theirs.
        if (find := view.places[0].find) is None or (env.flat and not is_dense and supplier.origin is Origin.LENT):
            from verifier.semantics.execution import GiveUp

            raise GiveUp(f"the buffer of {name} has strides, and is accessed by address")

        def element(cell: Index) -> Scalar:
            assert find is not None
            if is_dense or not env.flat:
                return value.at(find(cell))
            return value.at(find(cell)).poison_if(~in_range(find(cell), shape) | (view.address(find(cell)) != cell[0]))

        run.state["contents", buffer.store] = Tensor(cells, element)
        return view

    def _identity(self, name: str) -> Term:
        """Negative, so that it is no fresh buffer's, and the same on both sides."""
        identities = self._env.identities
        return integer(identities.setdefault(name, -1 - len(identities)))

    def global_(self, name: str, type: MemRefType, constant: Tensor | None, alignment: int) -> None:
        """Make `memory.globals[name]`. A mutable global starts arbitrary."""
        run = self._run
        if constant is None:
            view = self._buffer(name, type, Origin.GLOBAL, (), self._identity(name))
        else:
            self._env.model(type)
            if strided_layout(type) is not None:
                raise Unsupported(f"a constant global of type {type}", subject="global with a layout")
            shape, flat = constant.shape, self._env.flat
            buffer = Buffer(
                name,
                Origin.GLOBAL,
                type.element,
                (product_of(shape),) if flat else shape,
                flat,
                object(),
                writable=False,
            )
            # Opaque code learns nothing from it until it is passed, so it escapes like a fresh buffer.
            view = run.memory.add(buffer, shape, *strides_and_offset(type, shape, lambda _, usual: usual), integer(0))
            find = view.places[0].find
            assert find is not None
            run.state["contents", buffer.store] = Tensor(buffer.shape, lambda cell: constant.at(find(cell)))
        buffer = view.places[0].buffer
        buffer.alignment = max(buffer.alignment, alignment)
        run.memory.globals[name] = view

    def _buffer(self, name: str, type: MemRefType, origin: Origin, args: Index, identity: Term) -> MemRef:
        if whole := normalised(type):
            return through_map(self._env, self._buffer(name, whole, origin, args, identity), type)
        run, env, limit = self._run, self._env, self._env.size_limit - 1
        env.model(type)
        run.zero(type.element)
        if env.holds_pointer(type):
            raise Unsupported(
                f"{name} holds pointers that come from outside", subject="pointer in memory or in a vector"
            )
        shape = self._shape(name, type, args)

        def dynamic(at: int | None, usual: Term) -> Term:
            if at is None:
                return env.unknown(Unknown(name, Role.OFFSET), low=0, high=limit, usual=usual.known)(*args)
            return env.unknown(Unknown(name, Role.STRIDE, at), low=-limit, high=limit, usual=max(usual.known or 1, 1))(
                *args
            )

        strides, offset = strides_and_offset(type, shape, dynamic)
        buffer = Buffer(name, origin, type.element, shape, env.flat, object(), space=memory_space(type))
        if strided_layout(type) is not None:
            run.boundable(*map(Scalar, (offset, *strides)))
            run.strided_by([ite(size > 0, stride, 1) for size, stride in zip(shape, strides, strict=True)])
            self._restrict_layout(buffer, type, strides, offset)
        if env.flat:
            spare = (
                integer(0)
                if origin is Origin.GLOBAL
                else env.unknown(Unknown(name, Role.SPARE), low=0, high=limit, usual=0)(*args)
            )
            buffer.shape = (reach(shape, strides, offset, strided_layout(type) is None) + spare,)
        if name in env.unaliased:
            run.note("an argument with llvm.noalias overlaps nothing, even where the source only reads")
        cells, contents_name = buffer.shape, name
        if env.aliased and buffer.is_external and name not in env.unaliased:
            contents_name = f"memory<{buffer.kind}>"
            buffer.store = self._shared_stores.setdefault(contents_name, buffer.store)
            buffer.base = env.unknown(Unknown(name, Role.BASE), low=0, high=limit)(*args)
            cells, args = (integer(1 << 120),), ()
            for other in run.memory.buffers:
                if origin is Origin.GLOBAL and other.origin is Origin.GLOBAL and other.store is buffer.store:
                    run.restrict(
                        (buffer.base >= other.base + other.shape[0]) | (other.base >= buffer.base + buffer.shape[0]), ""
                    )
        run.state.setdefault(
            ("contents", buffer.store),
            Tensor(cells, lambda cell: env.scalar(contents_name, type.element, (*args, *cell))),
        )
        return run.memory.add(buffer, shape, strides, offset, identity)

    def _restrict_layout(self, buffer: Buffer, type: MemRefType, strides: Index, offset: Term) -> None:
        """The elements lie in the buffer. They have distinct addresses, unless the type itself says otherwise."""
        run, env, shape, layout = self._run, self._env, buffer.shape, strided_layout(type)
        buffer.repeats = not static_strides_nest(type, 2)
        if layout and layout.offset is not None:
            stated = [
                (size if isinstance(size, int) else 2, stride or 0)
                for size, stride in zip(type.shape, layout.strides, strict=True)
            ]
            if layout.offset + sum(min(max(size - 1, 0) * stride, 0) for size, stride in stated) < 0:
                raise Unsupported(f"{type} has elements before its base", subject="memref with negative addresses")
        if buffer.repeats and not env.flat:
            raise NeedsFlatMemory
        if env.flat or env.witness is not None:
            run.restrict(reach(shape, strides, offset, False) <= env.size_limit)
            if any(stride.low < 0 for stride in (offset, *strides)):
                run.restrict(lowest_address(shape, strides, offset) >= 0, "no element lies before its memref's base")
        if layout and not buffer.repeats and (None in layout.strides or not static_strides_nest(type, math.inf)):
            run.memory.may_repeat.add(buffer)
            # A proof does without the condition. A replay insists on strides that nest, which implies it.
            sizes, steps = known_values(shape), known_values(strides)
            if env.witness is not None and sizes is not None and steps is not None and 0 not in sizes:
                run.restrict(boolean(strides_nest(sizes, steps)))

    def _foreign(self, name: str, type: MemRefType, time: Term) -> MemRef:
        """A memref that opaque code returns: one from outside, or a private buffer that the code was given."""
        run, env = self._run, self._env
        if whole := normalised(type):
            return through_map(env, self._foreign(name, whole, time), type)
        view = self._buffer(name, type, Origin.FOREIGN, (time,), integer(0))
        (own,) = view.places
        self._returned_at[own.buffer] = time
        own.buffer.may_be = tuple(
            buffer
            for buffer in self._passed
            if ("live", buffer) in run.state and (not buffer.is_external or buffer.name in env.unaliased)
        )
        others = [buffer for buffer in own.buffer.may_be if buffer.kind == own.buffer.kind]
        if others:
            run.note("opaque code returns no shifted memref.view of a buffer that it was given")
        if not others or not env.aliased:
            return view
        chosen = env.unknown(f"the buffer of {name}", low=-env.size_limit, high=env.size_limit, usual=0)(time)
        extent, places = reach(view.shape, view.strides, view.offset, strided_layout(type) is None), []
        for buffer in others:
            when = (chosen != 0) & (chosen == term_in(run.state, ("identity", buffer)))
            run.restrict(~when | (term_in(run.state, ("live", buffer)) & (extent <= buffer.shape[0])))
            places.append(Place(when, buffer, own.locate, address_finder(view, buffer)))
        places.append(replace(own, when=~any_of(place.when for place in places)))
        return replace(view, places=tuple(place for place in places if place.when is not FALSE))
