"""Random tiny programs, and what a careless compiler makes of them. Only the interpreter knows which are right."""

from dataclasses import replace

from support.tiny_programs import VARIABLES, Tiny

FLAGS = {
    **dict.fromkeys(("addi", "subi", "muli", "shli"), ("", "", "nsw", "nuw")),
    **dict.fromkeys(("divsi", "divui", "shrsi", "shrui"), ("", "", "exact")),
    **dict.fromkeys(("andi", "ori", "xori", "remsi", "remui", "floordivsi", "ceildivsi", "ceildivui"), ("",)),
    **dict.fromkeys(("minsi", "maxsi", "minui", "maxui"), ("",)),
}
LOOP_OPS = ("addi",) * 6 + ("subi", "subi", "muli", "xori", "maxsi", "minsi", "divsi")
PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")


def plus(a, b):
    return ("addi", "", a, b)


def minus(a, b):
    return ("subi", "", a, b)


def times(a, b):
    return ("muli", "", a, b)


class Author:
    def __init__(self, rng, ops, memrefs=(), calls=False):
        self.rng, self.ops, self.memrefs, self.calls = rng, ops, memrefs, calls

    def test(self, names, depth=0):
        return (self.rng.choice(PREDICATES), self.rng.choice(names), self.value(names, depth))

    def index(self, names):
        last = self.rng.choice(names[-2:]) if "j" in names else names[-1]
        return self.rng.choice([last] * 5 + [plus(last, 1), minus(last, 1), times(last, 2), minus(3, last), 0, "a"])

    def value(self, names, depth):
        rng = self.rng
        kind = rng.random()
        if self.memrefs and kind < 0.3:
            return ("load", rng.choice(self.memrefs), self.index(names))
        if depth == 0:
            return rng.choice([*names, *names[-2:], rng.randint(-1, 3), 1])
        if kind > 0.88:
            return ("select", self.test(names), self.value(names, depth - 1), self.value(names, depth - 1))
        if self.calls and kind > 0.8:
            return ("ask", self.value(names, 0))
        op = rng.choice(self.ops)
        return (op, rng.choice(FLAGS[op]), self.value(names, depth - 1), self.value(names, rng.randrange(depth)))

    def statement(self, names, depth):
        rng = self.rng
        kind, name = rng.random(), rng.choice(VARIABLES)
        if kind < 0.15:
            otherwise = (self.statement(names, 1),) * rng.randrange(2)
            return ("if", self.test(names, depth - 1), (self.statement(names, 1),), otherwise)
        if self.memrefs and kind < 0.75:
            return ("store", rng.choice(self.memrefs), self.index(names), self.value(names, rng.randint(0, depth)))
        if self.calls and kind < 0.55:
            return ("tell", self.value(names, rng.randrange(depth)))
        if rng.random() < 0.5:
            op = rng.choice(self.ops)
            return ("set", name, (op, rng.choice(FLAGS[op]), name, self.value(names, depth - 1)))
        return ("set", name, self.value(names, depth))

    def statements(self, names):
        return tuple(self.statement(names, 1) for _ in range(self.rng.choice((1, 1, 2))))

    def counted(self, names, name, body=None):
        rng = self.rng
        low, high = rng.choice((0, 0, 0, 1, "a", *names[4:])), rng.choice(("b", "b", "b", "a", 3, *names[4:]))
        step = rng.choice((1, 1, 1, 1, 2, "a"))
        return ("for", name, low, high, step, rng.random() < 0.1, body or self.statements((*names, name)))

    def loops(self):
        rng, names = self.rng, ("a", "b", *VARIABLES)
        kind = rng.random()
        if kind < 0.2:
            inner = self.counted((*names, "i"), "j")
            return (self.counted(names, "i", (inner, *self.statements((*names, "i"))[1:])),)
        if kind < 0.35:
            first = self.counted(names, "i")
            return (first, (*first[:-1], self.statements((*names, "i"))))
        if kind < 0.6:
            test = (rng.choice(("slt", "slt", "ne", "sle", "ult", "sgt")), "i", rng.choice(("b", "b", "y")))
            step = ("set", "i", ("addi", rng.choice(("", "nsw")), "i", rng.choice((1, 1, 1, 2, -1, "a"))))
            before = self.statements((*names, "i"))[1:]
            loop = ("while", before, test, (*self.statements((*names, "i")), step))
            return (("set", "i", rng.choice((0, "a"))), loop, *[("set", "y", "i")] * rng.randrange(2))
        return (self.counted(names, "i"),)


def straight_program(rng):
    author = Author(rng, list(FLAGS), calls=rng.random() < 0.3)
    return Tiny(rng.randint(1, 4), (), tuple(author.statement(("a", "b", *VARIABLES), 2) for _ in range(2)))


def loop_program(rng):
    memrefs = rng.choice(((), (), (), ("A",), ("A",), ("A", "B")))
    author = Author(rng, LOOP_OPS, memrefs, calls=not memrefs and rng.random() < 0.4)
    return Tiny(rng.choice((2, 3, 3, 4, 64, 64, 64)), memrefs, author.loops())


def renamed(tree, name, value):
    if isinstance(tree, tuple):
        return tuple(renamed(child, name, value) for child in tree)
    return value if tree == name else tree


def rewrites_of_for(loop):
    _, name, low, high, step, unsigned, body = loop
    less, sign, other = ("ult", "ui", name + "2") if unsigned else ("slt", "si", name + "2")
    span = minus(high, low)
    trips = (f"ceildiv{sign}", "", span, step)

    def again(low, high, step, body=body, name=name):
        return ("for", name, low, high, step, unsigned, body)

    def at(index):
        return renamed(body, name, index)

    def guarded(*statements):
        return (("if", (less, low, high), statements, ()),)

    advance = ("set", other, plus(other, step))
    yield "for-to-while", (("set", other, low), ("while", (), (less, other, high), (*at(other), advance)))
    yield "rotate", guarded(("set", other, low), ("while", (*at(other), advance), (less, other, high), ()))
    yield "peel-first", guarded(*at(low), again(plus(low, step), high, step))
    last = plus(low, times(minus(trips, 1), step))
    yield "peel-last", guarded(again(low, last, step), *at(last))
    yield "last-only", guarded(*at(last))
    middle = (f"min{sign}", "", high, plus(low, times(step, 2)))
    yield "split", (again(low, middle, step), again(middle, high, step))
    even = plus(low, times(minus(trips, (f"rem{sign}", "", trips, 2)), step))
    yield "unroll", guarded(again(low, even, times(step, 2), (*body, *at(plus(name, step)))), again(even, high, step))
    yield "normalise", guarded(again(0, trips, 1, at(plus(low, times(name, step)))))
    yield "shift", (again(plus(low, 1), plus(high, 1), step, at(minus(name, 1))),)
    yield "reverse", guarded(again(0, trips, 1, at(minus(last, times(name, step)))))
    strip = again(other, (f"min{sign}", "", high, plus(other, times(step, 2))), step)
    yield "strip-mine", (again(low, high, times(step, 2), (strip,), other),)
    if len(body) > 1:
        yield "fission", (again(low, high, step, body[:1]), again(low, high, step, body[1:]))
        yield "reorder", (again(low, high, step, body[::-1]),)
    match body:
        case [("for", inner, *bounds, innermost)] if name not in bounds:
            yield from [("interchange", (("for", inner, *bounds, (again(low, high, step, innermost),)),))] * 5
        case [("set", variable, ("addi", _, same, amount))] if same == variable:
            yield "closed-form", guarded(("set", variable, plus(variable, times(trips, renamed(amount, name, low)))))


def rewrites_of_block(body):
    """Each with a name. None is sure to be right."""
    for at, statement in enumerate(body):
        options, used = [], 1
        match body[at:]:
            case [("for", *head, first), ("for", *same, second), *_] if head == same:
                options, used = [("fuse", (("for", *head, first + second),))] * 8, 2
            case [("for", *head, inner), *_]:
                options = list(rewrites_of_for(statement))
                options += [(how, (("for", *head, new),)) for how, new in rewrites_of_block(inner)]
            case [("while", before, test, after), *_]:
                options = [
                    ("rotate", (*before, ("if", test, (("while", after + before, test, ()),), ()))),
                    ("peel-first", (*before, ("if", test, (*after, statement), ()))),
                ]
                counted = ("for", "k", "i", test[2], after[-1][2][3], False, renamed(before + after[:-1], "i", "k"))
                options.append(("while-to-for", (counted, ("set", "i", ("maxsi", "", "i", test[2])), *before)))
            case [("if", test, then, otherwise), *_]:
                options = [("speculate", then), ("swap", (("if", (test[0], *test[:0:-1]), otherwise, then),))]
        for how, new in options:
            yield how, (*body[:at], *new, *body[at + used :])


def mutants(tree):
    """The tree with one small change."""
    match tree:
        case bool():
            yield not tree
        case int():
            yield from (tree + 1, tree - 1)
        case "a" | "b":
            yield "b" if tree == "a" else "a"
        case ("set" | "store" | "load" | "for", name, *rest):
            yield from ((tree[0], name, *changed) for changed in in_one_child(tuple(rest)))
            if tree[0] == "for":
                yield (*tree[:3], plus(tree[3], 1), *tree[4:])
                yield (*tree[:3], minus(tree[3], 1), *tree[4:])
        case (str(op), flag, a, b) if op in FLAGS:
            yield from ((op, other, a, b) for other in dict.fromkeys(FLAGS[op]) if other != flag)
            yield from ((op, flag, b, a), a)
            twin = op[:-2] + {"si": "ui", "ui": "si"}.get(op[-2:], "")
            yield from [(twin, flag, a, b)] * (twin in FLAGS)
            yield from in_one_child(tree)
        case (str(predicate), a, b) if predicate in PREDICATES:
            yield (PREDICATES[PREDICATES.index(predicate) ^ 1], a, b)
            yield from in_one_child(tree)
        case tuple():
            if len(tree) > 1 and isinstance(tree[0], tuple) and tree[0][:1] in (("store",), ("tell",)):
                yield from (tree[1:], (tree[1], tree[0], *tree[2:]))
            yield from in_one_child(tree)


def in_one_child(tree):
    for at, child in enumerate(tree):
        yield from ((*tree[:at], changed, *tree[at + 1 :]) for changed in mutants(child))


def random_pair(rng, make):
    """(how, source, target), in either direction."""
    source = make(rng)
    how, body = rng.choice(list(rewrites_of_block(source.body)) * 5 + [("same", source.body)])
    if (how == "same" or rng.random() < 0.4) and (damaged := list(mutants(body))):
        how, body = f"{how}, damaged", rng.choice(damaged)
    target = replace(source, body=body)
    return (how, source, target) if rng.random() < 0.7 else (f"{how}, backwards", target, source)
