"""Random expression trees, their value in plain Python, and the same tree as a term."""

import functools
import math
import operator
import struct
from fractions import Fraction

import hypothesis
from hypothesis import strategies as st
from support.samples import SEED, SOAK

from verifier import terms
from verifier.terms import FORMATS, INT, Accumulator, Rounding, Symbol, integer

HALF, SINGLE = FORMATS["f16"], FORMATS["f32"]
UNKNOWNS = ("a", "b", "c")
CARRIED = ("acc", "other")
RANGES = ((-8, 7), (0, 1), (-1, 0), (0, 15), (1, 5), (-6, -2), (-3, 9), (-128, 127), (-(2**63), 2**63 - 1))
OPEN_RANGES = ((0, math.inf), (-math.inf, 2), (-math.inf, math.inf))
MOST_TRIPS = 4


def examples(count):
    def decorate(test):
        quiet = list(hypothesis.HealthCheck)
        settings = hypothesis.settings(
            max_examples=count * SOAK, deadline=None, database=None, suppress_health_check=quiet
        )
        return hypothesis.seed(SEED)(settings(test))

    return decorate


def wrap(value, width):
    return (value + 2 ** (width - 1)) % 2**width - 2 ** (width - 1)


def quotient(a, b):
    return math.trunc(Fraction(a, b)) if b else 0


def half(value):
    """Doubles are wide enough that rounding twice does no harm."""
    try:
        return struct.unpack("e", struct.pack("e", value))[0]
    except OverflowError:
        return math.copysign(math.inf, value)


def divide(x, y):
    if y == 0:
        return math.nan if x == 0 or math.isnan(x) else math.copysign(math.inf, x) * math.copysign(1, y)
    return half(x / y)


def fused(x, y, z):
    """The product of two halves is exact in a double, and a sum that is not is too lopsided to matter at a tie."""
    total = x * y + z
    if math.isfinite(total) and (error := Fraction(x * y) + Fraction(z) - Fraction(total)):
        total = math.nextafter(total, math.copysign(math.inf, error))
    return half(total)


def rounding(mode, function):
    return (
        "f:f",
        lambda x: math.copysign(function(x), x) if math.isfinite(x) else x,
        lambda x: terms.float_round(x, mode),
    )


def of_width(width):
    return {
        f"signed{width}": ("i:i", lambda a: wrap(a, width), lambda a: terms.signed(a, width)),
        f"unsigned{width}": ("i:i", lambda a: a % 2**width, lambda a: terms.unsigned(a, width)),
    }


# Name: (operands and result, in Python, as a term).
EXACT = {
    **{f.__name__: ("ii:i", f, f) for f in (operator.add, operator.sub, operator.mul)},
    **{f.__name__: ("ii:b", f, f) for f in (operator.lt, operator.le, operator.eq, operator.ne)},
    **{f.__name__: ("bb:b", f, f) for f in (operator.and_, operator.or_, operator.xor)},
    **of_width(1),
    **of_width(3),
    **of_width(5),
    **of_width(64),
    "div": ("ii:i", lambda a, b: a // b if b else 0, operator.floordiv),
    "mod": ("ii:i", lambda a, b: a % b if b else a, operator.mod),
    "ceil": ("ii:i", lambda a, b: math.ceil(Fraction(a, b)) if b else 0, terms.ceil_div),
    "quot": ("ii:i", quotient, terms.trunc_div),
    "rem": ("ii:i", lambda a, b: a - b * quotient(a, b), terms.trunc_rem),
    "min": ("ii:i", min, terms.minimum),
    "max": ("ii:i", max, terms.maximum),
    "bit_and": ("ii:i", operator.and_, terms.bit_and),
    "bit_or": ("ii:i", operator.or_, terms.bit_or),
    "bit_xor": ("ii:i", operator.xor, terms.bit_xor),
    "left": ("ii:i", lambda a, b: a << b % 8, lambda a, b: terms.shift_left(a, terms.shift_amount(b, 8))),
    "right": ("ii:i", lambda a, b: a >> b % 8, lambda a, b: terms.shift_right(a, terms.shift_amount(b, 8))),
    "fits": ("i:b", lambda a: -4 <= a < 4, lambda a: terms.fits_signed(a, 3)),
    "not": ("b:b", operator.not_, operator.invert),
    "flag": ("b:i", lambda c: -int(c), lambda c: terms.ite(c, -1, 0)),
    **{f"ite_{s}": (f"b{s}{s}:{s}", lambda c, a, b: a if c else b, terms.ite) for s in "ib"},
}
FLOATING = {
    "fadd": ("ff:f", lambda x, y: half(x + y), terms.float_add),
    "fsub": ("ff:f", lambda x, y: half(x - y), terms.float_sub),
    "fmul": ("ff:f", lambda x, y: half(x * y), terms.float_mul),
    "fdiv": ("ff:f", divide, terms.float_div),
    "frem": ("ff:f", lambda x, y: math.fmod(x, y) if y and not math.isinf(x) else math.nan, terms.float_rem),
    "fma": ("fff:f", fused, terms.float_fma),
    "sqrt": ("f:f", lambda x: math.nan if x < 0 else half(math.sqrt(x)), terms.float_sqrt),
    "neg": ("f:f", operator.neg, terms.float_neg),
    "abs": ("f:f", abs, terms.float_abs),
    "floor": rounding(Rounding.DOWN, math.floor),
    "ceiling": rounding(Rounding.UP, math.ceil),
    "truncate": rounding(Rounding.TOWARD_ZERO, math.trunc),
    "even": rounding(Rounding.NEAREST_EVEN, round),
    "away": rounding(Rounding.NEAREST_AWAY, lambda x: math.floor(abs(x) + 0.5)),
    "widened_product": (
        "ff:f",
        lambda x, y: half(x * y),
        lambda *both: terms.float_convert(terms.float_mul(*(terms.float_convert(x, SINGLE) for x in both)), HALF),
    ),
    "there_and_back": ("f:f", float, lambda x: terms.float_convert(terms.float_convert(x, SINGLE), HALF)),
    "from_integer": ("i:f", lambda a: half(max(-1e6, min(a, 1e6)) * 1.0), lambda a: terms.float_from_integer(a, HALF)),
    "to_integer": ("f:i", lambda x: int(x) if -129 < x < 128 else 0, lambda x: terms.float_to_integer(x, 8)),
    "to_long": ("f:i", lambda x: int(x) if math.isfinite(x) else 0, lambda x: terms.float_to_integer(x, 32)),
    "from_bits": (
        "i:f",
        lambda a: struct.unpack("e", struct.pack("H", a % 65536))[0],
        lambda a: terms.float_from_bits(a, HALF),
    ),
    "to_bits": ("f:i", lambda x: struct.unpack("H", struct.pack("e", x))[0] if x == x else 0x7E00, terms.float_to_bits),
    "less": ("ff:b", operator.lt, terms.float_less),
    "equal": ("ff:b", operator.eq, terms.float_equal),
    "identical": ("ff:b", lambda x, y: repr(x) == repr(y), operator.eq),
    "nan": ("f:b", math.isnan, terms.is_nan),
    "infinite": ("f:b", math.isinf, terms.is_infinite),
    "negative": ("f:b", lambda x: repr(x).startswith("-"), terms.is_negative),
    "ite_f": ("bff:f", lambda c, a, b: a if c else b, terms.ite),
}
# Count, body; and count, two starts, two steps.
BINDERS = {f"{op} {index}": (sorts,) for op, sorts in (("exists", "ib:b"), ("fold", "iiiii:i")) for index in "kj"}
OPS = {**EXACT, **FLOATING}
FAMILIES = {
    "integers": EXACT,
    "floats": {**FLOATING, "add": EXACT["add"], "signed64": EXACT["signed64"], "not": EXACT["not"]},
    "binders": {**{name: EXACT[name] for name in EXACT if "signed" not in name}, **BINDERS},
}
SPECIAL = (0.0, -0.0, 1.0, -1.0, 0.5, 2.0, -2.5, 3.0, 65504.0, 2.0**-24, 2.0**15, -128.5, math.inf, -math.inf, math.nan)


def random_float(rng):
    return rng.choice(SPECIAL) if rng.random() < 0.7 else struct.unpack("e", rng.randbytes(2))[0]


def random_tree(rng, ops, sort, depth, names=UNKNOWNS):
    if sort != "b" and (depth <= 0 or rng.random() < 0.15):
        if sort == "f":
            return rng.choice(("x", "y", random_float(rng)))
        return rng.choice((*names, *names[3:], rng.randint(-4, 4), rng.choice((0, 1, 2, 7, 8, -8, 17, 32, 2**63))))
    fitting = [name for name in ops if ops[name][0][-1] == sort and (depth > 0 or ops[name][0][0] != "b")]
    fitting = [name for name in fitting for _ in range(4 if name in ("add", "sub", *BINDERS) else 1)]
    name = rng.choice([name for name in fitting if depth > 1 or name not in BINDERS])
    scopes = [names] * 3
    if name in BINDERS:
        inner = (*names, name[-1])
        scopes = [names, inner] if name.startswith("exists") else [*scopes, *[(*inner, *CARRIED)] * 2]
    operands = zip(ops[name][0][:-2], scopes, strict=False)
    return (name, *(random_tree(rng, ops, each, depth - 1, scope) for each, scope in operands))


def evaluate(tree, values):
    if not isinstance(tree, tuple):
        return values[tree] if isinstance(tree, str) else tree
    name, *operands = tree
    if name in OPS:
        return OPS[name][1](*(evaluate(each, values) for each in operands))
    indices = range(min(evaluate(operands[0], values), MOST_TRIPS))
    if name.startswith("exists"):
        return any(evaluate(operands[1], {**values, name[-1]: at}) for at in indices)
    state = [wrap(evaluate(each, values), 4) for each in operands[1:3]]
    for at in indices:
        inner = {**values, name[-1]: at, "acc": state[0], "other": state[1]}
        state = [wrap(evaluate(each, inner), 4) for each in operands[3:]]
    return state[0]


def build(tree, values):
    if not isinstance(tree, tuple):
        return values[tree] if isinstance(tree, str) else as_term(tree)
    name, *operands = tree
    if name in OPS:
        return OPS[name][2](*(build(each, values) for each in operands))
    count = terms.minimum(build(operands[0], values), MOST_TRIPS)
    index = terms.index_below(count)
    if name.startswith("exists"):
        return terms.exists(index, count, build(operands[1], {**values, name[-1]: index()}))
    heads = [Symbol(name, INT, -8, 7, local=True) for name in CARRIED]
    inner = {**values, name[-1]: index(), "acc": heads[0](), "other": heads[1]()}
    accumulators = [
        Accumulator(head, terms.signed(build(start, values), 4), terms.signed(build(step, inner), 4))
        for head, start, step in zip(heads, operands[1:3], operands[3:], strict=True)
    ]
    return terms.fold(index, count, accumulators, accumulators[0])


def as_term(value):
    return terms.constant(value, HALF) if isinstance(value, float) else terms.lift(value)


def on_constants(term):
    """The value of a term without unknowns. Binders are run here, as the verifier leaves them alone."""

    def run(term):
        if term.op not in ("exists", "fold") or term.locals:
            return term
        state = term.args[1 : len(term.data)]
        for at in range(term.args[0].data):
            stepped = terms.substitute_all(
                term.args[len(term.data) :], dict(zip(term.data, (integer(at), *state), strict=True))
            )
            state = [as_term(on_constants(each)) for each in stepped] if term.op == "fold" else ()
            if term.op == "exists" and on_constants(stepped[0]):
                return terms.TRUE
        return state[0] if state else terms.FALSE

    (result,) = terms.transform([term], run)
    assert result.is_constant, result
    return result.data


class Sample:
    """A tree, ranges for its unknowns, and some points within them."""

    def __init__(self, family, rng):
        self.rng, self.ops = rng, FAMILIES[family]
        self.tree = random_tree(rng, self.ops, rng.choice("fffib" if family == "floats" else "iib"), rng.randint(2, 4))
        self.ranges = {name: rng.choice(RANGES * 3 + OPEN_RANGES) for name in UNKNOWNS}
        self.symbols = {name: Symbol(name, INT, *self.ranges[name], local=name == "c") for name in UNKNOWNS}
        self.symbols.update({name: Symbol(name, HALF) for name in "xy"})
        self.points = [self.point() for _ in range(4)]

    def point(self):
        def within(low, high):
            ends = (max(low, -(2**70)), min(high, 2**70))
            return max(
                low, min(high, self.rng.choice((*ends, self.rng.randint(*ends), *self.rng.sample(range(-9, 10), 3))))
            )

        return {
            **{name: within(*self.ranges[name]) for name in UNKNOWNS},
            **{name: random_float(self.rng) for name in "xy"},
        }

    @functools.cached_property
    def term(self):
        return build(self.tree, {name: symbol() for name, symbol in self.symbols.items()})

    def at(self, point):
        return {self.symbols[name]: as_term(value) for name, value in point.items()}

    def __repr__(self):
        return f"{self.tree} over {self.ranges} at {self.points}"


def samples(family):
    return st.randoms(use_true_random=True).map(lambda rng: Sample(family, rng))
