"""Functions of one long loop, from the lines of its body."""

CONSTANTS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in (0, 1, 2, 3))


def counted(body, start="%c0", type="index", arguments="", before="", step="%c1"):
    """The body reads %i and %s, and makes the next %s as %t."""
    return f"""func.func private @emit(index)
func.func private @next() -> index
func.func @f(%n: index{arguments}) -> {type} {{
{CONSTANTS}{before}
%r = scf.for %i = %c0 to %n step {step} iter_args(%s = {start}) -> ({type}) {{
{body}
scf.yield %t : {type}
}}
return %r : {type}
}}
"""


def until(predicate, body="%t = arith.addi %j, %c2 : index", before=""):
    """Goes on while the counter compares so with %n. The body reads it as %j."""
    return f"""func.func private @emit(index)
func.func @f(%n: index) -> index {{
{CONSTANTS}{before}
%r = scf.while (%i = %c0) : (index) -> index {{
%go = arith.cmpi {predicate}, %i, %n : index
scf.condition(%go) %i : index
}} do {{
^bb0(%j: index):
{body}
scf.yield %t : index
}}
return %r : index
}}
"""


def late(at, value, otherwise, type="index"):
    """%u is `value` in iteration `at`, and else `otherwise`."""
    return f"""%k = arith.constant {at} : index
%late = arith.cmpi eq, %i, %k : index
%u = arith.select %late, {value}, {otherwise} : {type}
"""
