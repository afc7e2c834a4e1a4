"""A tiny language with variables, its spelling in MLIR, and an interpreter that shares nothing with the verifier.

Expressions: a name, a number, (op, flag, a, b), ("select", test, a, b), ("load", memref, index), ("ask", a).
Tests: (predicate, a, b). Statements: ("set", name, value), ("store", memref, index, value), ("tell", value),
("if", test, then, otherwise), ("for", name, low, high, step, unsigned, body), ("while", before, test, after).
"""

import itertools
import operator
import random
from dataclasses import dataclass

CELLS = 6  # of each memref
VARIABLES = ("x", "y")  # start as the two arguments, and are returned
MOST_CALLS, MOST_TRIPS = 40, 400
ORDERS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}


@dataclass(frozen=True)
class Tiny:
    width: int  # 64 is `index`
    memrefs: tuple
    body: tuple

    @property
    def type(self):
        return "index" if self.width == 64 else f"i{self.width}"

    def wrap(self, value):
        half = 1 << (self.width - 1)
        return (value + half) % (2 * half) - half

    @property
    def asks(self):
        return any(part[:1] == ("ask",) for part in parts(self.body))

    def __str__(self):
        return Printer(self).text


def parts(tree):
    if isinstance(tree, tuple):
        yield tree
        for child in tree:
            yield from parts(child)


class Printer:
    def __init__(self, program):
        self.program, self.type, self.lines, self.count = program, program.type, [], itertools.count()
        self.memref = f"memref<{CELLS}x{self.type}>"
        names = {"a": "%a", "b": "%b", "x": "%a", "y": "%b"}
        self.block(program.body, names)
        t = self.type
        memrefs = "".join(f", %{name}: {self.memref}" for name in program.memrefs)
        self.text = "\n".join(
            [
                f"func.func private @tell({t})\nfunc.func private @ask({t}) -> {t}",
                f"func.func @f(%a: {t}, %b: {t}{memrefs}) -> ({t}, {t}) {{",
                *self.lines,
                f"return {names['x']}, {names['y']} : {t}, {t}\n}}\n",
            ]
        )

    def fresh(self):
        return f"%v{next(self.count)}"

    def emit(self, text):
        self.lines.append(f"{(name := self.fresh())} = {text}")
        return name

    def test(self, test, names):
        a, b = (self.value(each, names) for each in test[1:])
        return self.emit(f"arith.cmpi {test[0]}, {a}, {b} : {self.type}")

    def cell(self, memref, index, names):
        at = self.value(index, names)
        at = at if self.type == "index" else self.emit(f"arith.index_cast {at} : {self.type} to index")
        return f"%{memref}[{at}] : {self.memref}"

    def value(self, tree, names):
        t = self.type
        match tree:
            case str():
                return names[tree]
            case int():
                return self.emit(f"arith.constant {self.program.wrap(tree)} : {t}")
            case ("select", test, a, b):
                operands = self.test(test, names), self.value(a, names), self.value(b, names)
                return self.emit(f"arith.select {', '.join(operands)} : {t}")
            case ("load", memref, index):
                return self.emit(f"memref.load {self.cell(memref, index, names)}")
            case ("ask", a):
                return self.emit(f"func.call @ask({self.value(a, names)}) : ({t}) -> {t}")
        op, flag, a, b = tree
        spelt = f"overflow<{flag}>" if flag.startswith("n") else flag
        return self.emit(f"arith.{op} {self.value(a, names)}, {self.value(b, names)} {spelt} : {t}")

    def block(self, body, names):
        for statement in body:
            match statement:
                case ("set", name, value):
                    names[name] = self.value(value, names)
                case ("store", memref, index, value):
                    stored = self.value(value, names)
                    self.lines.append(f"memref.store {stored}, {self.cell(memref, index, names)}")
                case ("tell", value):
                    self.lines.append(f"func.call @tell({self.value(value, names)}) : ({self.type}) -> ()")
                case _:
                    self.structured(statement, names)

    def structured(self, statement, names):
        changed = {part[1] for part in parts(statement) if part[:1] == ("set",)}
        carried = [name for name in names if name in changed]
        types = ", ".join([self.type] * len(carried))
        results, heads = ({name: self.fresh() for name in carried} for _ in range(2))
        defines = f"{', '.join(results.values())} = " if carried else ""
        starts = ", ".join(f"{heads[name]} = {names[name]}" for name in carried)

        def passed(inner):
            return f"{', '.join(inner[name] for name in carried)} : {types}" if carried else ""

        def region(opening, body, inner):
            self.lines.append(opening)
            self.block(body, inner)
            self.lines.append(f"scf.yield {passed(inner)}")

        closing = "}"
        match statement:
            case ("if", test, then, otherwise):
                arrow = f"-> ({types})" if carried else ""
                region(f"{defines}scf.if {self.test(test, names)} {arrow} {{", then, dict(names))
                region("} else {", otherwise, dict(names))
            case ("for", name, low, high, step, unsigned, body):
                low, high, step = (self.value(each, names) for each in (low, high, step))
                index, iterated = self.fresh(), f"iter_args({starts}) -> ({types})" if carried else ""
                typed = "" if self.type == "index" else f": {self.type}"
                bounds = f"{'unsigned' * unsigned} {index} = {low} to {high} step {step}"
                region(f"{defines}scf.for {bounds} {iterated} {typed} {{", body, {**names, **heads, name: index})
            case ("while", before, test, after):
                inner, again = {**names, **heads}, {name: self.fresh() for name in carried}
                self.lines.append(f"{defines}scf.while {f'({starts})' * bool(carried)} : ({types}) -> ({types}) {{")
                self.block(before, inner)
                self.lines.append(f"scf.condition({self.test(test, inner)}) {passed(inner)}")
                label = f"^bb0({', '.join(f'{name}: {self.type}' for name in again.values())}):" if carried else ""
                region(f"}} do {{\n{label}", after, {**names, **again})
        self.lines.append(closing)
        names.update(results)


@dataclass(frozen=True)
class Inputs:
    a: int
    b: int
    memory: tuple = ()
    starts: tuple = ()  # of each memref in `memory`
    replies: int = 0  # seeds what @ask returns


class Stop(Exception):
    """With "undefined", "spins" or "too long"."""


class Run:
    """Poison is None."""

    def __init__(self, program, inputs):
        self.program, self.inputs, self.calls, self.trips = program, inputs, [], 0
        self.memory, self.starts = list(inputs.memory), dict(zip(program.memrefs, inputs.starts, strict=True))
        self.names = {"a": inputs.a, "b": inputs.b, "x": inputs.a, "y": inputs.b}
        self.modulus = 1 << program.width
        try:
            self.block(program.body)
            self.ending = "returns"
        except Stop as stop:
            self.ending = stop.args[0]
        self.final = [*(self.names[name] for name in VARIABLES), *self.memory]

    @staticmethod
    def require(condition):
        if not condition:
            raise Stop("undefined")

    def defined(self, value):
        self.require(value is not None)
        return value

    def call(self, name, value):
        self.calls.append((name, value))
        if len(self.calls) >= MOST_CALLS:
            raise Stop("too long")
        return self.program.wrap(hash((self.inputs.replies, len(self.calls))) % 7 - 3)

    def test(self, test):
        predicate, a, b = test[0], self.value(test[1]), self.value(test[2])
        if a is None or b is None:
            return None
        if predicate in ("eq", "ne"):
            return (a == b) == (predicate == "eq")
        return ORDERS[predicate[1:]](*((a % self.modulus, b % self.modulus) if predicate[0] == "u" else (a, b)))

    def cell(self, memref, index):
        at = self.defined(self.value(index))
        self.require(0 <= at < CELLS)
        return self.starts[memref] + at

    def value(self, tree):
        match tree:
            case str():
                return self.names[tree]
            case int():
                return self.program.wrap(tree)
            case ("select", test, a, b):
                chosen, a, b = self.test(test), self.value(a), self.value(b)
                return None if chosen is None else a if chosen else b
            case ("load", memref, index):
                return self.memory[self.cell(memref, index)]
            case ("ask", a):
                return self.call("ask", self.value(a))
        op, flag, a, b = tree
        result = self.arithmetic(op, flag, self.value(a), self.value(b))
        return None if result is None else self.program.wrap(result)

    def arithmetic(self, op, flag, a, b):
        if "div" in op or "rem" in op:
            self.require(b)
            self.require(not (op.endswith("si") and b == -1 and a in (None, -self.modulus // 2)))
        if a is None or b is None:
            return None
        ua, ub = a % self.modulus, b % self.modulus
        if op.startswith("sh") and ub >= self.program.width:
            return None
        if op == "shli":
            op, b, ub = "muli", 1 << ub, 1 << ub
        if ring := {"addi": operator.add, "subi": operator.sub, "muli": operator.mul}.get(op):
            broken = {"nsw": ring(a, b) != self.program.wrap(ring(a, b)), "nuw": not 0 <= ring(ua, ub) < self.modulus}
            return None if broken.get(flag) else ring(a, b)
        if bitwise := {"andi": operator.and_, "ori": operator.or_, "xori": operator.xor}.get(op):
            return bitwise(a, b)
        a, b = (ua, ub) if op.endswith("ui") else (a, b)
        if op.startswith("shr"):
            op, b = "floordiv..", 1 << ub
        if op[:3] in ("min", "max"):
            return min(a, b) if op[:3] == "min" else max(a, b)
        if flag == "exact" and a % b:
            return None
        truncated = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
        return {"div": truncated, "rem": a - truncated * b, "floordiv": a // b, "ceildiv": -(-a // b)}[op[:-2]]

    def trip(self):
        self.trips += 1
        if self.trips > MOST_TRIPS:
            raise Stop("too long")

    def block(self, body):
        for statement in body:
            match statement:
                case ("set", name, value):
                    self.names[name] = self.value(value)
                case ("store", memref, index, value):
                    stored = self.value(value)
                    self.memory[self.cell(memref, index)] = stored
                case ("tell", value):
                    self.call("tell", self.value(value))
                case ("if", test, then, otherwise):
                    self.block(then if self.defined(self.test(test)) else otherwise)
                case ("for", *loop):
                    self.count(*loop)
                case ("while", *loop):
                    self.repeat(*loop)

    def count(self, name, low, high, step, unsigned, body):
        bounds = [self.value(each) for each in (low, high, step)]
        index, high, step = (self.defined(each) % self.modulus if unsigned else self.defined(each) for each in bounds)
        self.require(step > 0)
        while index < high:
            self.trip()
            self.names[name] = self.program.wrap(index)
            self.block(body)
            index += step
            self.require(index < (self.modulus if unsigned else self.modulus // 2))

    def repeat(self, before, test, after):
        seen = set()
        while (state := (*self.names.values(), *self.memory, len(self.calls))) not in seen:
            seen.add(state)
            self.trip()
            self.block(before)
            if not self.defined(self.test(test)):
                return
            self.block(after)
        raise Stop("spins")


def refines(source, target):
    """Of two runs. None where one was cut short before they differed."""
    for (ours, given), (theirs, passed) in zip(source.calls, target.calls, strict=False):
        if ours != theirs or given not in (None, passed):
            return False
    if source.ending in ("undefined", "spins") and len(target.calls) >= len(source.calls):
        return True
    if "too long" in (source.ending, target.ending):
        return None
    same_course = source.ending == target.ending == "returns" and len(source.calls) == len(target.calls)
    return same_course and all(ours in (None, theirs) for ours, theirs in zip(source.final, target.final, strict=True))


def all_inputs(program, overlapping):
    """Every pair of narrow arguments, or the small ones of `index`, with samples of what else a run depends on."""
    values = range(-2, 7) if program.width == 64 else range(-(1 << program.width - 1), 1 << program.width - 1)
    rng, count = random.Random(0), len(program.memrefs)
    layouts = [(0, CELLS), (0, 0), (0, 1), (1, 0), (0, 2)] if count == 2 and overlapping else [(0, CELLS)[:count]] * 3
    for sample, starts in enumerate(layouts if count or program.asks else layouts[:1]):
        for a, b in itertools.product(values, repeat=2):
            yield Inputs(a, b, tuple(rng.choices(values, k=CELLS * count)), starts, sample)


def failing_inputs(source, target, overlapping=True):
    runs = ((given, Run(source, given), Run(target, given)) for given in all_inputs(source, overlapping))
    return (given for given, ours, theirs in runs if refines(ours, theirs) is False)
