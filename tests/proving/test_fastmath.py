"""A freedom belongs to one op, and a free value is chosen once."""

import re
from dataclasses import replace

import pytest
from support.pairs import check_text, pair_of
from support.proofs import BY_DEFAULT, provers_that_prove

from verifier.proving.provers import REGROUPING, UNROLL_SMALL, WITH_GIVEN_FLAGS
from verifier.semantics.fastmath import NEGATIONS

ARGUMENTS = (
    "%a: f16, %b: f16, %c: f16, %p: i1, %i: index, %n: index, %t: tensor<?xf16>, %u: tensor<?xf16>, %o: tensor<f16>,"
    " %m: tensor<?x?xf16>, %v: vector<3xf16>, %w: vector<3xf16>, %out: memref<?xf16>, %cell: tensor<1x1xf16>"
)
# The sum of three in the source's order, and in another.
S = "%ab = addf %a, %b <reassoc>; %s = addf %ab, %c <reassoc>;"
T = "%bc = addf %b, %c; %r = addf %a, %bc;"
FOR = "%c0 = arith.constant 0 : index; %c1 = arith.constant 1 : index; %l = scf.for %k = %c0 to %n step %c1"
LANES = "".join(f"%{x}{k} = vector.extract %{x}[{k}] : f16 from vector<3xf16>;" for x in "vw" for k in range(3))
DOT = (
    "%d = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],"
    ' iterator_types = ["reduction"], kind = #vector.kind<KIND>} %v, %w, %a : vector<3xf16>, vector<3xf16> into f16;'
)


def function(name, body):
    """`addf %a, %b <flags>` and the like are ops on f16, and `return` may list f16 values without types."""
    body = re.sub(r"= (add|sub|mul|div|neg|maximum|minnum)f ([^;<]*)(<[a-z,]*>)?;", _spelt, body)
    body, returned = body.rsplit("return ", 1)
    values, _, types = returned.partition(" : ")
    types = types or ", ".join(["f16"] * values.count("%"))
    lines = body.replace(";", "\n")
    return f"func.func @{name}({ARGUMENTS}) -> ({types}) {{\n{lines} return {values} : {types}\n}}\n"


def _spelt(match):
    return f"= arith.{match[1]}f {match[2]} {'fastmath' + match[3] if match[3] else ''} : f16;"


def module(source, target):
    return "func.func private @see(f16)\n" + function("src", source) + function("tgt", target)


def generic(body, result="%g", init="%o", maps="(j, k) -> (j, k)"):
    """A reduction of %m, whose payload takes %x and %acc and yields %y."""
    return (
        f"{result}t = linalg.generic {{indexing_maps = [affine_map<{maps}>, affine_map<(j, k) -> ()>],"
        f' iterator_types = ["reduction", "reduction"]}} ins(%m : tensor<?x?xf16>) outs({init} : tensor<f16>) {{;'
        f"^bb0(%x: f16, %acc: f16):; {body} linalg.yield %y : f16; }} -> tensor<f16>;"
        f"{result} = tensor.extract {result}t[] : tensor<f16>;"
    )


def each_cell(body):
    """A tensor like %t, whose element %y at %k comes from %x."""
    return (
        "%c0 = arith.constant 0 : index; %size = tensor.dim %t, %c0 : tensor<?xf16>;"
        "%e = tensor.generate %size {; ^bb0(%k: index):; %x = tensor.extract %t[%k] : tensor<?xf16>;"
        f"{body} tensor.yield %y : f16; }} : tensor<?xf16>;"
    )


def parallel(body, trips=2):
    return (
        "%c0 = arith.constant 0 : index; %c1 = arith.constant 1 : index; %c2 = arith.constant 2 : index;"
        f"%l = scf.parallel (%k) = (%c0) to (%c{trips}) step (%c1) init(%a) -> f16 {{;"
        "%x = vector.extract %v[%k] : f16 from vector<3xf16>;"
        f"scf.reduce(%x : f16) {{; ^bb0(%acc: f16, %e: f16):; {body} scf.reduce.return %y : f16; }}; }}; return %l"
    )


def multi(result, vector, start):
    return f"{result} = vector.multi_reduction <add>, {vector}, {start} [0] : vector<3xf16> to f16;"


def chain(op, *values):
    """%y, from left to right."""
    names = [values[0], *[f"%y{k}" for k in range(len(values) - 2)], "%y"]
    return "".join(f"{new} = {op} {old}, {x};" for new, old, x in zip(names[1:], names, values[1:], strict=False))


SUM, SWAPPED = "%y = addf %acc, %x;", "(j, k) -> (k, j)"
SEE = "func.call @see({}) : (f16) -> ();".format
RELU = "%neg = arith.cmpf olt, {}, %c : f16; %y = arith.select %neg, %c, {} : f16; return %y".format
CELL_S = "%xa = addf %x, %a <reassoc>; %y = addf %xa, %b <reassoc>;"
CELL_T = "%xb = addf %x, %b; %y = addf %xb, %a;"
FIRST = "%zero = arith.constant 0 : index; %first = arith.cmpi eq, %k, %zero : index;"
AT_I = "%at = tensor.extract %e[%i] : tensor<?xf16>;"
OWN_AT_I = "%xi = tensor.extract %t[%i] : tensor<?xf16>; %ia = addf %xi, %a; %at = addf %ia, %b;"
WITH_CELLS = "return %e, %at : tensor<?xf16>, f16"
FUSED = LANES + "%f0 = math.fma %v2, %w2, %a : f16; %f1 = math.fma %v0, %w0, %f0 : f16;"
ZEROS = "%c0 = arith.constant 0 : index; %c1 = arith.constant 1 : index; %c2 = arith.constant 2 : index;"
REASSOC = "%y = addf %acc, %x <reassoc,contract>;"
ONE_CELL = "%m : tensor<?x?", "%cell : tensor<1x1"
OPEN = "%y = subf %x, %acc;"


def rows(body):
    """Like `generic`, but with a reduction of its own for each row."""
    return (
        ZEROS + "%rows = tensor.dim %m, %c0 : tensor<?x?xf16>; %columns = tensor.dim %m, %c1 : tensor<?x?xf16>;"
        "%l = scf.for %j = %c0 to %rows step %c1 iter_args(%so_far = %o) -> tensor<f16> {;"
        "%row = tensor.extract_slice %m[%j, 0] [1, %columns] [1, 1] : tensor<?x?xf16> to tensor<1x?xf16>;"
        + generic(body, "%h", "%so_far").replace("%m : tensor<?x?", "%row : tensor<1x?")
        + "scf.yield %ht : tensor<f16>; }; %g = tensor.extract %l[] : tensor<f16>; return %g"
    )


def into_memory(row):
    """Adds up the rows of %m in a buffer, each by a reduction of its own. `row` is that of iteration %j."""
    return (
        ZEROS + "%rows = tensor.dim %m, %c0 : tensor<?x?xf16>; %last = arith.subi %rows, %c1 : index;"
        f"scf.for %j = %c0 to %rows step %c1 {{; %back = arith.subi %last, %j : index;"
        f"%x = tensor.extract %m[{row}, %c0] : tensor<?x?xf16>; %lane = vector.broadcast %x : f16 to vector<1xf16>;"
        "%old = memref.load %out[%c0] : memref<?xf16>;"
        "%y = vector.multi_reduction <add>, %lane, %old [0] : vector<1xf16> to f16;"
        "memref.store %y, %out[%c0] : memref<?xf16>; }; return %a"
    )


def square(body, result):
    """A matrix whose element %y comes from %x and %z, the elements of %t at its row %j and its column %k."""
    return (
        f"{result} = tensor.generate %size, %size {{; ^bb0(%j: index, %k: index):;"
        "%x = tensor.extract %t[%j] : tensor<?xf16>; %z = tensor.extract %t[%k] : tensor<?xf16>;"
        f"{body} tensor.yield %y : f16; }} : tensor<?x?xf16>;"
    )


SIZE = ZEROS + "%size = tensor.dim %t, %c0 : tensor<?xf16>;"
SYMMETRIC = SIZE + square("%xz = addf %x, %z <reassoc>; %y = addf %xz, %a <reassoc>;", "%e")
BOTH_WAYS = "%p1 = tensor.extract %e[%j, %k] : tensor<?x?xf16>; %p2 = tensor.extract %e[%k, %j] : tensor<?x?xf16>;"
ON_VECTORS = (
    ZEROS + "%q = addf %v, %w <reassoc,contract>;%l = scf.parallel (%k) = (%c0) to (%c1) step (%c1) init(%v) -> f16 {;"
    "scf.reduce(%q : f16) {; ^bb0(%acc: f16, %e: f16):; %y = addf %acc, %e; scf.reduce.return %y : f16; }; };"
)


def on_vectors(body):
    return re.sub(r"= (add|sub|mul|div)f ([^;<]*)(<[a-z,]*>)?;", _spelt, body).replace("f16", "vector<3xf16>")


ONE = "%one = arith.constant 1.0 : f16;"

NEGATED = "%na = negf %a; %nb = negf %b;"
AC = "%ac = mulf %a, %c <reassoc>;"
RIGHT = {
    **{
        f"both operands of {op} negated, with {flags}": (
            NEGATED.replace(";", f" {own};") + f"%y = {op} %na, %nb <{flags}>; return %y",
            f"%y = {op} %a, %b <{flags}>; return %y",
        )
        for op in ("mulf", "divf")
        for flags, own in (("reassoc", ""), ("contract", ""), ("fast", "<fast>"), ("reassoc,nsz", "<reassoc,nsz>"))
    },
    "regrouped": (S + "return %s", T + "return %r"),
    "two results": (S + "return %s, %s", T + "return %r, %r"),
    "a call and a result": (S + SEE("%s") + "return %s", T + SEE("%r") + "return %r"),
    "a comparison": (S + RELU("%s", "%s"), T + RELU("%r", "%r")),
    "a partial sum that is used too": (S + "return %s, %ab", T + "%ab = addf %a, %b; return %r, %ab"),
    "recomputed": (S + "return %s, %s", S + "%again = addf %c, %ab <reassoc>; return %s, %again"),
    "in either order, by a condition": (
        S + "return %s",
        T + "%ac = addf %a, %c; %q = addf %ac, %b; %y = arith.select %p, %r, %q : f16; return %y",
    ),
    "every cell": (each_cell(CELL_S) + AT_I + WITH_CELLS, each_cell(CELL_T) + AT_I + WITH_CELLS),
    "each cell in its own order": (
        each_cell(CELL_S) + "return %e : tensor<?xf16>",
        each_cell(
            FIRST + "%xa = addf %x, %a; %q = addf %xa, %b; %xb = addf %x, %b; %r = addf %xb, %a;"
            "%y = arith.select %first, %q, %r : f16;"
        )
        + "return %e : tensor<?xf16>",
    ),
    "constants folded": (
        ONE + "%two = addf %one, %one <fast>; %y = mulf %a, %two <fast>; return %y",
        "%two = arith.constant 2.0 : f16; %y = mulf %a, %two <fast>; return %y",
    ),
    "an op folded away": (S + ONE + "%y = mulf %s, %one <fast>; return %y", S + "return %s"),
    "fused": (
        "%ab = mulf %a, %b <contract>; %y = addf %ab, %c <contract>; return %y, %ab",
        "%ab = mulf %a, %b; %y = math.fma %a, %b, %c : f16; return %y, %ab",
    ),
    "a reduction interchanged": (generic(SUM) + "return %g, %g", generic(SUM, maps=SWAPPED) + "return %g, %g"),
    "a contraction fused": (
        DOT.replace("KIND", "add") + "return %d",
        FUSED + "%y = math.fma %v1, %w1, %f1 : f16; return %y",
    ),
    "two reductions, each in another order": (
        multi("%q", "%v", "%a") + multi("%y", "%w", "%q") + "return %y",
        LANES + chain("addf", "%v2", "%a", "%v1", "%v0", "%w2", "%w1", "%w0") + "return %y",
    ),
    "two reductions, each with its lanes reversed": (
        multi("%q", "%v", "%a") + multi("%y", "%w", "%q") + "return %y",
        "".join(f"%r{x} = vector.shuffle %{x}, %{x} [2, 1, 0] : vector<3xf16>, vector<3xf16>;" for x in "vw")
        + multi("%q", "%rv", "%a")
        + multi("%y", "%rw", "%q")
        + "return %y",
    ),
    "a reduction cut into rows": (generic(SUM) + "return %g", rows(SUM)),
    "a reduction for each row, kept": (rows(SUM), rows("%y = addf %x, %acc;")),
    "rows with reassoc made one reduction": (rows(REASSOC), generic(SUM) + "return %g"),
    "a sum after a reduction, commuted": (
        generic(SUM) + "%h = addf %g, %a <reassoc>; return %h",
        generic(SUM) + "%h = addf %a, %g; return %h",
    ),
    "scf.reduce": (parallel("%y = addf %acc, %e;"), LANES + chain("addf", "%v1", "%v0", "%a") + "return %y"),
    "an order that stays open": (
        generic("%y = subf %x, %acc;") + "%h = addf %g, %a; return %h",
        generic("%minus = negf %acc; %y = addf %minus, %x;") + "%h = addf %a, %g; return %h",
    ),
}

WRONG = {
    "one operand negated": (
        NEGATED + "%y = mulf %na, %b <reassoc>; return %y",
        "%y = mulf %a, %b <reassoc>; return %y",
    ),
    "negated operands of a quotient, swapped": (
        NEGATED + "%y = divf %na, %nb <reassoc>; return %y",
        "%y = divf %b, %a <reassoc>; return %y",
    ),
    "negated operands, and a flag gained": (
        NEGATED + "%y = mulf %na, %nb <contract>; return %y",
        "%y = mulf %a, %b <contract,reassoc>; return %y",
    ),
    "a negation that kept two products apart": (
        NEGATED + AC + "%nac = negf %ac; %y = mulf %nac, %nb <reassoc>; return %y",
        AC + "%y = mulf %ac, %b <reassoc>; return %y",
    ),
    "two results": (S + "return %s, %s", S + T + "return %s, %r"),
    "two results, one without flags": (S + "return %s, %s", T + chain("addf", "%a", "%b", "%c") + "return %y, %r"),
    "kept, and without flags": (S + "return %s, %s", S + chain("addf", "%a", "%b", "%c") + "return %s, %y"),
    "a call and a result": (S + SEE("%s") + "return %s", S + T + SEE("%s") + "return %r"),
    "a store and a result": (
        S + "memref.store %s, %out[%i] : memref<?xf16>; return %s",
        S + T + "memref.store %r, %out[%i] : memref<?xf16>; return %s",
    ),
    "a comparison": (S + RELU("%s", "%s"), S + T + RELU("%s", "%r")),
    "a comparison, the other way": (S + RELU("%s", "%s"), S + T + RELU("%r", "%s")),
    "a branch around a call": (
        S + "%neg = arith.cmpf olt, %s, %c : f16; scf.if %neg {;" + SEE("%a") + "}; return %s",
        S + T + "%neg = arith.cmpf olt, %s, %c : f16; scf.if %neg {;" + SEE("%a") + "}; return %r",
    ),
    "inside a loop and after it": (
        S + FOR + " iter_args(%acc = %a) -> f16 {; %y = divf %s, %acc; scf.yield %y : f16; }; return %l, %s",
        S + T + FOR + " iter_args(%acc = %a) -> f16 {; %y = divf %s, %acc; scf.yield %y : f16; }; return %l, %r",
    ),
    "another order in the first iteration": (
        S + FOR + " iter_args(%acc = %a) -> f16 {; %y = divf %s, %acc; scf.yield %y : f16; }; return %l",
        S
        + T
        + FOR
        + " iter_args(%acc = %a) -> f16 {;"
        + FIRST
        + "%q = arith.select %first, %r, %s : f16; %y = divf %q, %acc; scf.yield %y : f16; }; return %l",
    ),
    "twice in one iteration": (
        FOR + " iter_args(%x = %c) -> f16 {;" + CELL_S + "%d = divf %y, %y; scf.yield %d : f16; }; return %l",
        FOR
        + " iter_args(%x = %c) -> f16 {;"
        + CELL_S
        + "%xb = addf %x, %b; %r = addf %xb, %a; %d = divf %y, %r; scf.yield %d : f16; }; return %l",
    ),
    "another order in the first cell": (
        S + each_cell("%y = divf %x, %s;") + "return %e : tensor<?xf16>",
        T
        + each_cell(
            FIRST + "%ac = addf %a, %c; %q = addf %ac, %b; %s = arith.select %first, %q, %r : f16;%y = divf %x, %s;"
        )
        + "return %e : tensor<?xf16>",
    ),
    "one cell again": (each_cell(CELL_S) + AT_I + WITH_CELLS, each_cell(CELL_T) + OWN_AT_I + WITH_CELLS),
    "one cell again, beside the kept ones": (
        each_cell(CELL_S) + AT_I + WITH_CELLS,
        each_cell(CELL_S) + OWN_AT_I + WITH_CELLS,
    ),
    "a reduction in two orders": (
        generic(SUM) + "return %g, %g",
        generic(SUM) + generic(SUM, "%h", maps=SWAPPED) + "return %g, %h",
    ),
    "two reductions mixed": (
        multi("%q", "%v", "%a") + multi("%y", "%w", "%q") + "return %y",
        LANES + chain("addf", "%a", "%v0", "%w0", "%v1", "%w1", "%v2", "%w2") + "return %y",
    ),
    "two reductions made one": (
        multi("%q", "%v", "%a") + multi("%y", "%w", "%q") + "return %y",
        "%both = vector.shuffle %v, %w [0, 1, 2, 3, 4, 5] : vector<3xf16>, vector<3xf16>;"
        "%y = vector.multi_reduction <add>, %both, %a [0] : vector<6xf16> to f16; return %y",
    ),
    "a reduction for each row made one": (rows(SUM), generic(SUM) + "return %g"),
    "an open order for each row made one": (rows(OPEN), generic(OPEN) + "return %g"),
    "reductions into memory in another order": (into_memory("%j"), into_memory("%back")),
    "two reductions gain reassoc": (
        generic(SUM, "%h") + generic(SUM, init="%ht") + "return %g",
        generic(REASSOC, "%h") + generic(REASSOC, init="%ht") + "return %g",
    ),
    "a sum after a reduction moved into it": (
        multi("%q", "%v", "%a") + "%y = addf %q, %b <reassoc>; return %y",
        LANES + chain("addf", "%a", "%b", "%v0", "%v1", "%v2") + "return %y",
    ),
    "a sum with reassoc beside the combining op": (
        generic("%xa = addf %x, %a <reassoc,contract>; %y = addf %acc, %xa;").replace(*ONE_CELL) + "return %g",
        "%c0 = arith.constant 0 : index; %x = tensor.extract %cell[%c0, %c0] : tensor<1x1xf16>;"
        "%acc = tensor.extract %o[] : tensor<f16>;" + chain("addf", "%acc", "%x", "%a") + "return %y",
    ),
    "the sum that made an operand of scf.reduce on vectors": (
        on_vectors(ON_VECTORS) + "return %l : vector<3xf16>",
        on_vectors("%q = addf %v, %v; %l = addf %q, %w;") + "return %l : vector<3xf16>",
    ),
    "a symmetric sum, chosen for two cells at once": (
        SYMMETRIC + square(BOTH_WAYS + "%y = divf %p1, %p2;", "%r") + "return %r : tensor<?x?xf16>",
        SIZE + square("%xa = addf %x, %a; %q = addf %xa, %z; %y = divf %q, %q;", "%r") + "return %r : tensor<?x?xf16>",
    ),
    "an op without the flag": ("%ab = addf %a, %b; %s = addf %ab, %c <reassoc>; return %s", T + "return %r"),
    "a flag gained where the op folds": (
        "%y = addf %a, %b; return %y",
        ONE + "%ab = addf %a, %b; %y = mulf %ab, %one <afn>; return %y",
    ),
    "a flag gained on a constant": (
        ONE + "%y = math.sqrt %one : f16; return %y",
        ONE + "%y = math.sqrt %one fastmath<afn> : f16; return %y",
    ),
    "a flag of an op that folds": (
        ONE + "%ab = mulf %a, %b; %q = mulf %ab, %one <contract>; %y = addf %q, %c <contract>; return %y",
        "%y = math.fma %a, %b, %c : f16; return %y",
    ),
    "another op with the same exact value": (
        "%y = addf %a, %a <afn>; return %y",
        ONE + "%aa = addf %a, %a; %y = divf %aa, %one <afn>; return %y",
    ),
    "a product that is used twice": (
        generic("%xx = mulf %x, %x; %unused = negf %xx; %y = addf %acc, %xx;") + "return %g",
        generic("%y = math.fma %x, %x, %acc : f16;") + "return %g",
    ),
    "a sum beside the combining op": (
        generic("%xa = addf %x, %a; %y = addf %acc, %xa;") + "return %g",
        generic("%first = addf %acc, %x; %y = addf %first, %a;") + "return %g",
    ),
    "the products of a contraction by mul": (
        DOT.replace("KIND", "mul") + "return %d",
        LANES + chain("mulf", "%a", "%v0", "%v1", "%v2", "%w0", "%w1", "%w2") + "return %y",
    ),
    "the other ops of scf.reduce": (
        parallel("%q = addf %acc, %e; %y = addf %q, %b;", trips=1),
        LANES + chain("addf", "%a", "%b", "%v0") + "return %y",
    ),
    "an ordered reduction made free": (
        "%y = vector.reduction <add>, %v, %a : vector<3xf16> into f16; return %y",
        multi("%y", "%v", "%a") + "return %y",
    ),
    "nsz gained on two ops": (
        "%y = mulf %a, %a; return %y",
        ONE + "%x = mulf %a, %one <nsz>; %q = divf %a, %one <nsz>; %y = mulf %x, %q; return %y",
    ),
    "nsz chosen twice": (
        "%x = addf %a, %b <nsz>; return %x, %x",
        "%x = addf %a, %b <nsz>; %y = addf %a, %b; return %x, %y",
    ),
    "minnumf chosen twice": (
        "%x = minnumf %a, %b; return %x, %x",
        "%x = minnumf %a, %b; %y = minnumf %b, %a; return %x, %y",
    ),
    "an open order gained": (
        LANES + chain("addf", "%a", "%v0", "%v1") + "return %y",
        parallel("%q = negf %e; %y = subf %acc, %q;"),
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_what_the_freedoms_allow_is_proved(name):
    result = check_text(module(*RIGHT[name]))
    assert result.verdict == "proved", result.reason


@pytest.mark.parametrize("name", WRONG)
def test_no_prover_goes_beyond_the_freedoms(name):
    text = module(*WRONG[name])
    among = BY_DEFAULT if "scf.for" in text or "linalg" in text else [UNROLL_SMALL]
    assert provers_that_prove(pair_of(text), among=among, solver_steps=2_000_000) == []


ZERO = "%zero = arith.constant 0.0 : f16;"
EMPTY = "%ot = tensor.from_elements %zero : tensor<f16>; %first = tensor.extract %o[] : tensor<f16>;"
LOOP = FOR + " iter_args(%acc = START) -> f16 {; %x = tensor.extract %t[%k] : tensor<?xf16>;"
NSZ = "%y = addf %acc, %x <reassoc,nsz>;"
PLAIN_SUM = chain("addf", "%a", "%b", "%c") + "return %y"


def loop(body, start="%a"):
    return LOOP.replace("START", start) + body + "scf.yield %y : f16; };"


# Each is proved with the first flags, and with the second is not.
GIVEN = {
    "regrouped": (PLAIN_SUM, T + "return %r", "reassoc", "contract nsz"),
    "a zero dropped": (ZERO + "%y = addf %a, %zero; return %y", "return %a", "nsz", "reassoc"),
    "fused": (
        "%ab = mulf %a, %b; %y = addf %ab, %c; return %y",
        "%y = math.fma %a, %b, %c : f16; return %y",
        "contract",
        "reassoc",
    ),
    "never NaN": (
        "%q = arith.cmpf ord, %a, %a : f16; return %q : i1",
        "%q = arith.constant true; return %q : i1",
        "nnan",
        "ninf",
    ),
    "a flag gained": ("%y = divf %a, %b; return %y", "%y = divf %a, %b <arcp>; return %y", "arcp", "afn"),
    "a short sum from zero": (
        multi("%y", "%v", "%a") + "return %y",
        ZERO + multi("%q", "%v", "%zero") + "%y = addf %q, %a; return %y",
        "nsz",
        "reassoc",
    ),
    "a sum from zero, which may be empty": (
        generic(SUM) + "return %g",
        ZERO + EMPTY + generic(SUM, init="%ot") + "%y = addf %g, %first; return %y",
        "nsz",
        "reassoc",
    ),
    "reductions merged": (rows(SUM), generic(SUM) + "return %g", "reassoc", "nsz"),
    "a loop fused": (
        loop("%xx = mulf %x, %x; %y = addf %acc, %xx;") + "return %l",
        loop("%y = math.fma %x, %x, %acc : f16;") + "return %l",
        "contract",
        "nsz",
    ),
}


@pytest.mark.parametrize("name", GIVEN)
def test_given_flags_are_the_sources_and_are_listed(name):
    source, target, enough, too_few = GIVEN[name]
    text = module(source, target)
    result = check_text(text, fastmath=(enough,))
    assert result.verdict == "proved", result.reason
    assert f"every float op of the source has the flags {enough} (--fastmath)" in result.assumptions
    among, flags = (UNROLL_SMALL, REGROUPING, *WITH_GIVEN_FLAGS), tuple(too_few.split())
    assert provers_that_prove(pair_of(text), among=among, solver_steps=2_000_000, fastmath=flags) == []


@pytest.mark.parametrize("flags", ["nsz", "reassoc", "nnan ninf nsz reassoc contract arcp afn"])
def test_given_flags_excuse_no_wrong_op(flags):
    text = module(generic(SUM) + "return %g", generic("%y = subf %acc, %x;") + "return %g")
    assert check_text(text, fastmath=tuple(flags.split())).verdict == "refuted"


def test_a_loop_without_trips_has_no_op_that_could_have_nsz():
    source, rest = loop(NSZ) + "return %l", ZERO + loop(SUM, "%zero") + "%sum = addf %l, %a;"
    guarded = rest + "%some = arith.cmpi sgt, %n, %c0 : index; %q = arith.select %some, %sum, %a : f16; return %q"
    assert provers_that_prove(pair_of(module(source, guarded)), among=[REGROUPING]) == ["regrouping"]
    assert provers_that_prove(pair_of(module(source, rest + "return %sum")), among=[REGROUPING]) == []


def test_a_sum_in_another_order_inside_an_expression():
    source, target = (generic(SUM, maps=maps) + "%h = divf %a, %g; return %h" for maps in ("(j, k) -> (j, k)", SWAPPED))
    assert check_text(module(source, target)).verdict == "proved"


def test_atomics_in_any_order_are_not_regrouped():
    atomic = "%old = memref.atomic_rmw addf {}, %out[%i] : (f16, memref<?xf16>) -> f16;".format
    threads = "scf.parallel (%k) = (%c0) to (%c2) step (%c1) {; %x = vector.extract %v[%k] : f16 from vector<3xf16>;"
    source = ZEROS + threads + atomic("%x") + "}; return %a"
    update = "%old = memref.load %out[%i] : memref<?xf16>; {} memref.store %y, %out[%i] : memref<?xf16>; return %a"
    for order, provers in ((("%old", "%v0", "%v1"), [UNROLL_SMALL.name]), (("%v0", "%v1", "%old"), [])):
        pair = pair_of(module(source, LANES + update.format(chain("addf", *order))))
        assert provers_that_prove(pair, among=[UNROLL_SMALL], solver_steps=2_000_000) == provers


def test_only_the_source_does_without_the_flags_of_a_negation():
    flagged, plain = "%y = negf %a <reassoc,nsz>; return %y", "%y = negf %a; return %y"
    waiving = [replace(UNROLL_SMALL, waived=frozenset({NEGATIONS}))]
    assert provers_that_prove(pair_of(module(flagged, plain)), among=waiving) == [UNROLL_SMALL.name]
    assert provers_that_prove(pair_of(module(plain, flagged)), among=waiving) == []
