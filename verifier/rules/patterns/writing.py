"""A pattern as the text of a rule."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterator, Sequence

from verifier.errors import InputError
from verifier.rules.patterns import universe
from verifier.rules.patterns.building import PLACEHOLDER, Builder, Op
from verifier.rules.patterns.ods import Enum, Slot
from verifier.rules.patterns.things import Thing, refuse

BEARABLE, MOST_INSTANCES = 600, 8000
Sets = dict[str, list[str]]  # by placeholder


def rule_text(name: str, pattern: Builder) -> tuple[str, str]:
    """With the types and flags that it covers, in words."""
    *inner, root = pattern.matched
    _require_a_tree(pattern)
    if len(pattern.replacements) != len(root.results) or any(each.kind != "value" for each in pattern.replacements):
        raise InputError(
            f"{root.definition.name} has {len(root.results)} result(s), and as many values must replace them"
        )
    unused = {pattern.resolved(each) for each in pattern.unused}
    pairs = [each for each in zip(root.results, pattern.replacements, strict=True) if each[0].text not in unused]
    before, after = [old for old, _ in pairs], [new for _, new in pairs]
    needed = _reached(pattern, [*after, *(each for op in pattern.created for each in op.operands)])
    if root in needed:
        refuse("the replacement uses the op that it replaces", "use of the root")
    arguments = [
        each for text, each in pattern.values.items() if pattern.resolved(text) == text and text not in pattern.definers
    ]
    sets = _sets(pattern)
    enums = {
        slot.enum.name: slot.enum for op in (*pattern.matched, *pattern.created) for slot in op.attributes if slot.enum
    }
    numbers = {
        text: each
        for text, each in pattern.parameters.items()
        if isinstance(each, Thing) and pattern.resolved(text) == text
    }
    conditions = list(dict.fromkeys(map(pattern.resolved, pattern.conditions)))
    if set(PLACEHOLDER.findall(" ".join(conditions))) & pattern.definers.keys():
        refuse("a condition reads a value before the op that it is bound to", "order of a symbol's uses")
    signature = ", ".join(f"{each.text}: {_type(each.type)}" for each in arguments)
    lines = [
        f"rewrite {name} {{",
        *(f"  any {each} in {_set(members)}" for each, members in sets.items()),
        *(f"  any {text} in constant({each.type})" for text, each in numbers.items()),
        *(f"  let {each.name} = {_table(each)}" for each in enums.values() if each.is_numeric),
        *(f"  {'requires' if '%?' in each else 'when'} {each}" for each in conditions),
        f"  source({signature}) -> ({', '.join(_type(each.type) for each in before)}) {{",
        *_body(pattern.matched, before),
        "  }\n  target {",
        *_body([*(op for op in inner if op in needed), *pattern.created], after),
        "  }\n}\n",
    ]
    names = _names(pattern, {*enums, "True", "False"})

    def named(text: str) -> str:
        return PLACEHOLDER.sub(lambda found: names[found[0]], pattern.resolved(text))

    covered = [f"{each} in {_in_words(members)}" for each, members in sets.items()]
    return named("\n".join(lines)), named("; ".join(covered + [f"any {each}" for each in numbers]))


def _reached(pattern: Builder, values: Sequence[Thing]) -> set[Op]:
    ops: set[Op] = set()
    pending = list(values)
    for value in pending:
        for text in re.findall(r"%\?\d+", pattern.resolved(value.text)):
            if (op := pattern.definers.get(text)) and op not in ops:
                ops.add(op)
                pending += op.operands
    return ops


def _require_a_tree(pattern: Builder) -> None:
    """Only then does a function of the matched ops alone stand for every place where they are found."""
    *inner, root = pattern.matched
    reached = _reached(pattern, root.operands)
    for at, op in enumerate(pattern.matched):
        if _reached(pattern, op.operands) - set(pattern.matched[:at]):
            refuse("a symbol is used before the op that it is bound to", "order of a symbol's uses")
    for op in inner:
        name = op.definition.name
        if op not in reached:
            refuse(f"{name} does not feed the op that is replaced", name)
        if not op.definition.traits & {"Pure", "NoMemoryEffect"}:
            refuse(f"{name} may have effects, and other ops may run between it and {root.definition.name}", name)
    used = {pattern.resolved(each.text) for op in pattern.matched for each in op.operands}
    if used & set(map(pattern.resolved, pattern.unused)):
        refuse("a value that must have no use is used by the pattern itself", "use_empty")


def _sets(pattern: Builder) -> Sets:
    """The widest that are bearable. Types are thinned first, then the flags that nothing reads, then the others."""
    tests: Sets = {text: [] for text in pattern.hints if text[0] == "!" and pattern.resolved(text) == text}
    for type, predicate in pattern.tests:
        if (text := pattern.resolved(type)) in tests:
            tests[text].append(predicate)
        elif universe.excludes(predicate, text):
            refuse(f"the pattern never matches, as one of its ops or constraints does not allow {text}", text)
    indices = {text for text, each in tests.items() if "index" in universe.allowed(each)}
    indices |= {"index"} & {pattern.resolved(each.type) for each in pattern.values.values()}
    free = {text: each for text, each in pattern.parameters.items() if pattern.resolved(text) == text}
    given = [each.text for op in pattern.created for each in op.attributes.values()]
    read = PLACEHOLDER.findall(pattern.resolved(" ".join([*given, *pattern.conditions])))
    for flag_level, type_level in itertools.product(range(universe.FLAG_LEVELS), range(len(universe.TYPE_LEVELS))):
        sets = {text: universe.types(each, type_level, bool(indices - {text})) for text, each in tests.items()}
        sets |= {
            text: universe.choices(each, flag_level > (text in read))
            for text, each in free.items()
            if isinstance(each, Slot)
        }
        sets |= {text: each for text, each in free.items() if isinstance(each, list)}
        if (count := math.prod(map(len, sets.values()))) <= BEARABLE:
            break
    if not count:
        refuse("none of the types that are tried meets all its constraints", "types of a pattern")
    if count > MOST_INSTANCES:
        refuse(
            f"it has {count} combinations of types and flags, and the limit is {MOST_INSTANCES}", "size of a pattern"
        )
    return sets


def _set(members: list[str]) -> str:
    if members[: len(universe.INTEGERS)] == universe.INTEGERS:
        members = ["integer", *members[len(universe.INTEGERS) :]]
    return ", ".join(members)


def _in_words(members: list[str]) -> str:
    flags = [each.strip("[]").replace(", ", "+") or "none" if each[0] == "[" else each for each in members]
    return _set(flags).replace("integer", "i1 to i64").replace("`", "")


def _table(enum: Enum) -> str:
    return f"{{{', '.join(f'`{name}`: {value}' for name, value in enum.cases.items())}}}"


def _names(pattern: Builder, taken: set[str]) -> dict[str, str]:
    names = {}
    for text, hint in pattern.hints.items():
        if pattern.resolved(text) == text:
            stem = re.sub(r"\W|^(?=\d)", "_", hint, flags=re.ASCII)
            stem = stem[0].upper() + stem[1:] if text[0] == "$" else text[0] + stem
            names[text] = next(
                name for at in itertools.count(1) if (name := f"{stem}{at if at > 1 else ''}") not in taken
            )
            taken.add(names[text])
    return names


def _type(expression: str) -> str:
    return f"${{{expression}}}" if "(" in expression else expression


def _operand(value: Thing) -> str:
    return value.text if PLACEHOLDER.fullmatch(value.text) else f"${{{value.text}}}"


def _body(ops: Sequence[Op], returned: Sequence[Thing]) -> Iterator[str]:
    for op in ops:
        results, types = ", ".join(map(_operand, op.results)), ", ".join(_type(each.type) for each in op.results)
        if op.definition.is_constant:
            [number] = op.attributes.values()
            yield f"    {results} = arith.constant ${{literal({number.text}, {number.type})}} : {_type(number.type)}"
        else:
            operands = f"{', '.join(map(_operand, op.operands))}"
            signature = f"({', '.join(_type(each.type) for each in op.operands)}) -> ({types})"
            start = f"    {results} = " if results else "    "
            yield f'{start}"{op.definition.name}"({operands}){_attributes(op)} : {signature}'
    types = ", ".join(_type(each.type) for each in returned)
    yield f"    return {', '.join(map(_operand, returned))} : {types}" if returned else "    return"


def _attributes(op: Op) -> str:
    always, sometimes = [], []
    for slot, (_, given, _) in op.attributes.items():
        if (enum := slot.enum) is None:
            sometimes.append(f"([`{slot.name}`] if {given} else [])")
            continue
        case = (
            f"{given} if {given} else `none`"
            if enum.are_flags
            else f"{enum.name}[{given}]"
            if enum.is_numeric
            else given
        )
        entry = f"{slot.name} = {enum.spelling.format(f'${{{case}}}')}"
        if slot.is_optional and not enum.are_flags:
            sometimes.append(f"([`{entry}`] if {given} != {universe.ABSENT} else [])")
        elif given != "[]":
            always.append(entry)
    if sometimes:
        always = [f"${{{' + '.join([*(f'[`{each}`]' for each in always), *sometimes])}}}"]
    return f" <{{{', '.join(always)}}}>" if always else ""
