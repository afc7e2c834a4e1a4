"""Smaller variants of a module, the largest cuts first. They need not be valid: the compiler judges that."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from verifier.ir import (
    Block,
    FunctionType,
    Module,
    Operation,
    Program,
    Region,
    SSAValue,
    SymbolRef,
    TypeAttr,
    clone,
    print_op,
)

# Changes a copy of the module, and says whether there was anything to change.
Edit = Callable[[Module], bool]


def variant(module: Module, edit: Edit) -> str | None:
    copy = Module(clone(module.op))
    return print_op(copy.op) if edit(copy) else None


def edits(module: Module, name: str | None) -> list[Edit]:
    """The edits to try on a module. `name` is the function that has to stay, if there is one."""
    found: list[Edit] = [partial(_drop_unused_symbols, name)] if name else []
    bodies = [key for key, function in module.functions.items() if function.body and not function.problem]
    if not name:
        found += [partial(_drop_function, key) for key in bodies]
    for key in bodies:
        function = module.functions[key]
        results, count = range(len(function.type.results)), sum(1 for _ in function.op.walk())
        found += [partial(_keep_results, key, (at,)) for at in results if len(results) > 2]
        found += [partial(_keep_results, key, (*results[:at], *results[at + 1 :])) for at in reversed(results)]
        found.append(partial(_drop_dead_ops, key))
        found += [partial(edit, key, at) for at in reversed(range(1, count)) for edit in (_take_as_input, _bypass)]
        found.append(partial(_drop_unused_arguments, key))
    return found


def _blocks(op: Operation) -> Iterator[Block]:
    return (block for inner in op.walk() for region in inner.regions for block in region.blocks)


def _used(op: Operation) -> set[SSAValue]:
    return {value for inner in op.walk() for value in inner.operands}


def _remove(root: Operation, doomed: set[Operation]) -> bool:
    for block in list(_blocks(root)):
        block.operations = [op for op in block.operations if op not in doomed]
    return bool(doomed)


def _drop_unused_symbols(name: str, module: Module) -> bool:
    needed = Program(module, module.functions[name]).symbols()
    holders = {holder for op in needed for holder in module.holders(op)}
    symbols = {op for holder in holders for block in holder.regions[0].blocks for op in block.operations}
    # A transform script is no part of the program, but may be what rewrites it.
    scripts = {op for op in symbols if any(inner.name.startswith("transform.") for inner in op.walk())}
    return _remove(module.op, symbols - holders - scripts - set(needed))


def _drop_function(name: str, module: Module) -> bool:
    return _remove(module.op, {module.functions[name].op})


def _is_called(module: Module, name: str) -> bool:
    references = (value for op in module.op.walk() for value in op.attributes.values() if isinstance(value, SymbolRef))
    return any(reference.path[-1] == name.rpartition("::")[2] for reference in references)


def _body(module: Module, name: str) -> tuple[Operation, Region]:
    op = module.functions[name].op
    return op, op.regions[0]


def _retype(function: Operation, results: tuple[SSAValue, ...] | None = None) -> None:
    """Makes the signature fit the body."""
    old = function.attr("function_type", TypeAttr).value
    assert isinstance(old, FunctionType)
    new = replace(old, inputs=tuple(value.type for value in function.regions[0].blocks[0].arguments))
    if results is not None:
        new = replace(new, results=tuple(value.type for value in results))
    function.attributes["function_type"] = TypeAttr(new)
    for name, changed in (("arg_attrs", new.inputs != old.inputs), ("res_attrs", new.results != old.results)):
        if changed:
            function.attributes.pop(name, None)


def _keep_results(name: str, kept: tuple[int, ...], module: Module) -> bool:
    function, body = _body(module, name)
    returns = [op for block in body.blocks for op in block.operations[-1:] if op.name.endswith(".return")]
    if _is_called(module, name) or not returns or "function_type" not in function.attributes:
        return False
    for op in returns:
        op.operands = [op.operands[at] for at in kept]
    _retype(function, tuple(returns[0].operands))
    _drop_dead_ops(name, module)
    return True


def _drop_dead_ops(name: str, module: Module) -> bool:
    """Deletes the ops whose results are unused. Should one have had an effect that matters, the check will tell."""
    function, _ = _body(module, name)
    changed = False
    while True:
        used = _used(function)
        if not _remove(function, {op for op in function.walk() if op.results and used.isdisjoint(op.results)}):
            return changed
        changed = True


def _replace(function: Operation, op: Operation, values: dict[SSAValue, SSAValue]) -> bool:
    for user in function.walk():
        user.operands = [values.get(value, value) for value in user.operands]
    return _remove(function, {op})


def _inner_op(module: Module, name: str, at: int) -> Operation | None:
    function, _ = _body(module, name)
    op = list(function.walk())[at]
    return None if any(block.operations[-1:] == [op] for block in _blocks(function)) else op


def _take_as_input(name: str, at: int, module: Module) -> bool:
    """Deletes an op. Those of its results that are used become arguments."""
    (function, body), op = _body(module, name), _inner_op(module, name, at)
    if op is None:
        return False
    used = _used(function)
    inputs = {value: SSAValue(value.name.replace("#", "_"), value.type) for value in op.results if value in used}
    if inputs:
        # A constant says more than an argument does.
        if _is_called(module, name) or "function_type" not in function.attributes or not (op.operands or op.regions):
            return False
        body.blocks[0].arguments += inputs.values()
        _retype(function)
    return _replace(function, op, inputs)


def _bypass(name: str, at: int, module: Module) -> bool:
    """Puts an operand of the same type in place of each result."""
    (function, _), op = _body(module, name), _inner_op(module, name, at)
    if op is None or not op.results:
        return False
    values = {result: value for result in op.results for value in reversed(op.operands) if value.type == result.type}
    return len(values) == len(op.results) and _replace(function, op, values)


def _drop_unused_arguments(name: str, module: Module) -> bool:
    function, body = _body(module, name)
    entry, used = body.blocks[0], _used(function)
    if _is_called(module, name) or used.issuperset(entry.arguments) or "function_type" not in function.attributes:
        return False
    entry.arguments = [value for value in entry.arguments if value in used]
    _retype(function)
    return True
