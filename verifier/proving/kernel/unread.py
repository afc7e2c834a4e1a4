"""Differences between two programs that execution does not show, such as attributes that no encoding reads.

Nothing is equal by default. Whatever a function reaches is read by an encoding, or is compared here: the attributes of
modules, functions, globals and ops, and the symbols that only opaque code refers to. A difference is listed beside the
proof if it is a discardable attribute that no upstream pass acts on. Any other makes the function `unsupported`.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count, islice

from verifier.errors import Location, Unsupported
from verifier.ir import Attribute, Function, Operation, Program, Specs, SymbolRef, is_acted_on
from verifier.options import Options
from verifier.proving.pair import Pair
from verifier.results import Result, Verdict
from verifier.semantics import Dialects
from verifier.semantics.conventions import Signature, attributes_at
from verifier.semantics.libm import math_op_of

# Of a function: its name and type are compared on their own, and inlining changes no behaviour.
_NOT_COMPARED = frozenset(("sym_name", "function_type", "sym_visibility", "no_inline"))
_C_INTERFACE = "llvm.emit_c_interface"
_CONVERSIONS = ({"func.func", "llvm.func"}, {"func.func", "util.func"})  # whose `interface` is comparable
# What a callee may carry, as it promises nothing of a call's operands or of the body.
_PROMISES_NOTHING = re.compile(r"bufferization\..*|llvm\.(emit_c_interface|linkage|signext|zeroext|inreg)")
# Promises of how a body uses memory. A target may break them and still give the source's results.
_ACCESS_PROMISE = re.compile(r"(llvm\.)?(readnone|readonly|writeonly|nocapture|nofree|memory_effects|passthrough)")
_TRUE_OF_MATH = ("llvm.readnone", "no_unwind", "will_return")
_INDEX_WIDTH = re.compile(r"\bindex\s*[=,]\s*(\w+)")
_BIG_ENDIAN = re.compile(r'dlti\.endianness"\s*[=,]\s*"big"|^llvm\.data_layout = "(.*-)?E(-.*)?"$')

Difference = Unsupported | str  # a text is listed beside a proof


def require_same_meaning(pair: Pair, options: Options) -> None:
    """Raises where attributes may give the source another meaning than ours, so that no verdict would hold."""
    for difference in (*_interfaces(pair, options), *_callee_attributes(pair.before)):
        if isinstance(difference, Unsupported):
            raise difference


def _require_data_layout(program: Program, index_width: int) -> None:
    """Raises unless the data layouts around the function agree with the machine that is modelled."""
    for name, value in program.module.enclosing_attributes(program.function.op):
        text, location = f"{name} = {value}", program.function.location
        for width in _INDEX_WIDTH.findall(text) if "dl_spec" in text else ():
            if width != str(index_width):
                message = f"the data layout gives index {width} bits, but --index-width is {index_width}"
                raise Unsupported(message, location, "data layout")
        if _BIG_ENDIAN.search(text):
            raise Unsupported("the data layout is big-endian", location, "data layout")


def with_unread_differences(result: Result, pair: Pair, options: Options) -> Result:
    """The verdict of running both programs, as far as it holds for all that they reach.

    A counterexample stands whatever else differs. For any other verdict, this raises or extends the assumptions.
    """
    for program in (pair.before, pair.after):
        _require_data_layout(program, options.index_width)
    if result.verdict in (Verdict.REFUTED, Verdict.UNSUPPORTED):
        return result
    specs, listed = Dialects.load(options.encodings).spec, list(result.assumptions)
    for difference in (
        *_interfaces(pair, options),
        *_visibility(pair.before.function.op, pair.after.function.op, f"@{pair.source_name}"),
        *_access_promises(pair.after.function),
        *_callee_attributes(pair.before),
        *_callee_attributes(pair.after),
        *_new_declarations(pair),
        *_globals(pair),
        *_op_attributes(pair, specs),
        *_new_library_calls(pair),
        *_new_opaque_ops(pair, specs),
        *_symbols_of_opaque_code(pair, specs),
    ):
        if isinstance(difference, Unsupported):
            raise difference
        listed.append(difference)
    return replace(result, assumptions=list(dict.fromkeys(listed)))


def _changed(name: str, owner: str, location: Location) -> Unsupported:
    return Unsupported(f"the attribute {name} of {owner} changed, and has no encoding", location, name)


def _compare(old: Mapping[str, object], new: Mapping[str, object], owner: str, where: Location) -> Iterator[Difference]:
    for name in sorted(old.keys() | new.keys()):
        if old.get(name) == new.get(name):
            continue
        if is_acted_on(name, at_interface=True):
            yield _changed(name, owner, where)
        else:
            yield f"the discardable attribute {name} on {owner} has no meaning"


def _without(op: Operation, names: frozenset[str]) -> dict[str, Attribute]:
    return {name: value for name, value in op.interface.items() if name not in names}


def namesakes(pair: Pair) -> Iterator[tuple[Operation | None, Operation | None]]:
    """The source's and the target's definition of each symbol that either function reaches."""
    for name in dict.fromkeys(op.symbol for program in (pair.before, pair.after) for op in program.symbols()[1:]):
        old, new = (program.module.lookup(name or "", program.function) for program in (pair.before, pair.after))
        if old or new:  # else it is in a nested module, where only opaque code can refer to it
            yield old, new


def _interfaces(pair: Pair, options: Options) -> Iterator[Difference]:
    """The modules around the function, the function itself, and the declarations that it reaches."""
    before, after = pair.before.function, pair.after.function
    around: list[dict[str, list[Attribute]]] = [{}, {}]
    for found, program in zip(around, (pair.before, pair.after), strict=True):
        for name, value in program.module.enclosing_attributes(program.function.op):
            found.setdefault(name, []).append(value)
    yield from _compare(around[0], around[1], "an enclosing module", after.location)
    convention = pair.convention(options)
    functions = [(before, after, convention.entry)]
    for old, new in namesakes(pair):
        a, b = pair.source.function_of(old), pair.target.function_of(new)
        if a and b and a.body is None and b.body is None:
            functions.append((a, b, convention.callees.get(a.name)))
    for a, b, signature in functions:
        if a.op.name != b.op.name and {a.op.name, b.op.name} not in _CONVERSIONS:
            yield Unsupported(f"@{a.name} changed from {a.op.name} to {b.op.name}", b.location, "changed signature")
        ignored = _NOT_COMPARED | {"arg_attrs", "res_attrs"} if signature else _NOT_COMPARED
        # Like a wider visibility, this only adds a way in. On a declaration, it changes what is called.
        if a.body and b.body and _C_INTERFACE in b.op.interface and _C_INTERFACE not in a.op.interface:
            ignored |= {_C_INTERFACE}
            yield f"@{a.name} may gain a C wrapper"
        yield from _compare(_without(a.op, ignored), _without(b.op, ignored), f"@{a.name}", b.location)
        for attributes in _passed_attributes(signature, b) if signature else ():
            yield from _compare(*attributes, f"an argument or result of @{a.name}", b.location)


def _passed_attributes(signature: Signature, target: Function) -> Iterator[tuple[dict[str, object], dict[str, object]]]:
    """Those of each argument and result of the source, with those of the target's that hold it."""
    arguments, results = count(), count()
    passed = [(at, "arg_attrs", how, "arg_attrs") for at, how in enumerate(signature.inputs) if how.targets]
    passed += [
        (at, "res_attrs", how, "arg_attrs" if at in signature.outs else "res_attrs")
        for at, how in enumerate(signature.results)
    ]
    for at, among, how, now_among in passed:
        old: dict[str, object] = {**attributes_at(signature.source, at, among)}
        positions = islice(arguments if now_among == "arg_attrs" else results, len(how.targets))
        news = [attributes_at(target, position, now_among) for position in positions]
        for new in [each for each in news if each] or news[:1]:
            # These say how a tensor is to be passed, which the convention has read in the source.
            yield _not_for_bufferization(old), _not_for_bufferization(new)


def _not_for_bufferization(attributes: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in attributes.items() if not name.startswith("bufferization.")}


def _visibility(old: Operation, new: Operation | None, owner: str) -> Iterator[Difference]:
    """A symbol that could be used from outside its module must stay so."""
    order = ["private", "nested", "public"]
    before, after = old.visibility, new.visibility if new else "private"
    if before == after:
        return
    if before in order and after in order and order.index(before) < order.index(after):
        yield f"{owner} may become {after}, although it was {before}"
    else:
        message = f"{owner} was {before}, and is now {after if new else 'gone'}"
        yield Unsupported(message, (new or old).location, "changed visibility")


def _attribute_names(function: Function) -> list[str]:
    """Those of the function, and of its arguments and results."""
    own = _without(function.op, _NOT_COMPARED | {"arg_attrs", "res_attrs"})
    return [*own, *function.op.argument_attribute_names]


def _access_promises(function: Function) -> Iterator[Unsupported]:
    for name in filter(_ACCESS_PROMISE.fullmatch, _attribute_names(function)):
        yield Unsupported(f"the attribute {name} of @{function.name} has no encoding", function.location, name)


def _callee_attributes(program: Program) -> Iterator[Difference]:
    """A callee's body is run as if inlined, so nothing checks what its attributes promise of each call."""
    for callee in program.callees():
        for name in _attribute_names(callee) if callee.body else ():
            if not is_acted_on(name, at_interface=True):
                yield f"the discardable attribute {name} on @{callee.name} has no meaning"
            elif not _PROMISES_NOTHING.fullmatch(name):
                message = f"the attribute {name} of the callee @{callee.name} has no encoding"
                yield Unsupported(message, callee.location, name)


def _new_declarations(pair: Pair) -> Iterator[Unsupported]:
    """A call of the runtime or the math library stands for an op of the source, which made no promise about it."""
    old = {each.name for each in pair.before.functions()}
    for function in pair.after.functions():
        is_math = math_op_of(function) is not None
        for name in _attribute_names(function) if is_math or not (function.body or function.name in old) else ():
            is_true = _PROMISES_NOTHING.fullmatch(name) or (is_math and name in _TRUE_OF_MATH)
            if is_acted_on(name, at_interface=True) and not is_true:
                yield Unsupported(f"the attribute {name} of @{function.name} has no encoding", function.location, name)


def _globals(pair: Pair) -> Iterator[Difference]:
    """A run starts with any contents in a mutable global, and reads only those elements of a constant that it needs."""
    for old, new in namesakes(pair):
        if pair.source.function_of(old) or pair.target.function_of(new):
            continue
        present = new or old
        assert present
        owner = f"@{present.symbol}"
        if old is None:
            if present.visibility != "private":
                yield f"the target may add the {present.visibility} global {owner}"
            continue
        if new is None and old.visibility != "private" and "constant" in old.interface:
            yield f"nothing else refers to the {old.visibility} constant {owner}, which the target drops"
            continue
        yield from _visibility(old, new, owner)
        if new is None:
            continue
        ignored = {"sym_visibility"}
        if all(
            {"constant", "initial_value"} <= op.interface.keys() and op.visibility == "private" for op in (old, new)
        ):
            ignored |= {"initial_value", "type"}  # only the module's own functions can read it
        yield from _compare(_without(old, frozenset(ignored)), _without(new, frozenset(ignored)), owner, new.location)


def _op_attributes(pair: Pair, specs: Specs) -> Iterator[Difference]:
    """The attributes that encodings do not know, also on ops that are never run.

    A discardable one that passes act on must stay on as many ops of the same kind.
    """
    found: list[Counter[tuple[str, Attribute, str, Attribute | None]]] = [Counter(), Counter()]
    for counts, program in zip(found, (pair.before, pair.after), strict=True):
        for op in _body_operations(program):
            if (spec := specs(op.name)) is None:
                continue
            unknown = op.attributes.keys() - spec.attribute_names
            for name, value in op.discardable.items():
                if not is_acted_on(name, at_interface=op.name.endswith((".call", ".call_indirect")), op=op.name):
                    yield f"the discardable attribute {name} on {op.name} has no meaning"
                elif "." not in name and program is pair.after:  # a promise about operands, which may be others now
                    unknown.add(name)
                else:
                    counts[name, value, op.name, op.attributes.get("callee")] += 1
            for name in sorted(unknown):
                message = f"the attribute {name} of {op.name} has no encoding"
                yield Unsupported(message, op.location, f"{op.name} {{{name}}}")
    for name, _, owner, _ in (found[0] - found[1]) + (found[1] - found[0]):
        yield _changed(name, owner, pair.after.function.location)


def _body_operations(program: Program) -> Iterator[Operation]:
    return (op for function in program.functions() for op in function.op.walk() if op is not function.op)


def _new_library_calls(pair: Pair) -> Iterator[Unsupported]:
    """`library_call` promises that a function of that name computes the op, and a lowering may call it instead."""
    known = {None, *(op.attributes.get("library_call") for op in _body_operations(pair.before))}
    for op in _body_operations(pair.after):
        if op.attributes.get("library_call") not in known:
            yield _changed("library_call", op.name, op.location)


def _new_opaque_ops(pair: Pair, specs: Specs) -> Iterator[Unsupported]:
    """An op without an encoding may not even be valid, so a new one is not passed over although it never runs."""

    def shape(op: Operation) -> object:
        types = [tuple(value.type for value in values) for values in (op.operands, op.results)]
        return op.name, frozenset(op.all_attributes.items()), *types, len(op.regions), len(op.successors)

    known = {shape(op) for op in _body_operations(pair.before) if not specs(op.name)}
    for op in _body_operations(pair.after):
        if not specs(op.name) and shape(op) not in known:
            yield Unsupported(f"{op.name} has no encoding, and only the target has it", op.location, op.name)


def _symbols_of_opaque_code(pair: Pair, specs: Specs) -> Iterator[Unsupported]:
    """Opaque code is told apart by the names in its attributes and types, so those must name the same things."""
    before, after = (_unread_references(program, specs) for program in (pair.before, pair.after))
    for reference in before:
        if after.get(reference, before[reference]) != before[reference]:
            message = f"{reference} changed, and an op or attribute without an encoding refers to it"
            yield Unsupported(message, pair.after.function.location, "changed symbol")


def _unread_references(program: Program, specs: Specs) -> dict[SymbolRef, set[str]]:
    """The fingerprints of what is named anywhere but in an inherent attribute of an op with an encoding."""
    module, found = program.module, dict[SymbolRef, set[str]]()
    for symbol in program.symbols():
        read = Counter(
            value
            for op in symbol.walk()
            for value in (op.attributes.values() if specs(op.name) else ())
            if isinstance(value, SymbolRef)
        )
        for reference in Counter(module.references(symbol)) - read:
            definitions = module.fingerprint_of([op for _, op in module.candidates(reference, symbol)])
            found.setdefault(reference, set()).add(definitions)
    return found
