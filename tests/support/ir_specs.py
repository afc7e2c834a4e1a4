"""A few real ops, described apart from the encodings, so that the IR layer is tested alone."""

from verifier.ir import (
    FUNCTION_ATTRIBUTES,
    I1,
    INDEX,
    OpSpec,
    ShapedType,
    element_of,
    function_syntax,
    parse,
    verify,
)


def for_syntax(p):
    induction = p.argument()
    p.expect("=")
    bounds = [p.operand("lower")]
    p.expect("to")
    bounds.append(p.operand("upper"))
    p.expect("step")
    bounds.append(p.operand("step"))
    carried, inits = p.assignments("inits") if p.accept("iter_args") else ([], [])
    types = p.arrow_types()
    induction.type = p.type() if p.accept(":") else INDEX
    p.typed(bounds, induction.type)
    p.typed(inits, types)
    p.results(types)
    p.region([induction, *p.declare(carried, types)])
    p.attr_dict()


def same_types(check, op):
    for operand in op.operands:
        check.same(operand, op.type)


def cast_types(check, op):
    check.compatible(check.expect(op.operand("source"), ShapedType).shape, check.expect(op.type, ShapedType).shape)


def terminator(name, expected):
    return OpSpec(
        name,
        operands="values*",
        results="",
        terminator=True,
        syntax="attr-dict ($values : type($values))?",
        types=lambda check, op: check.same(op.operands, expected(check), "its operands and the results"),
    )


SPECS = {
    spec.name: spec
    for spec in [
        OpSpec("func.func", "", "", FUNCTION_ATTRIBUTES, regions=1, syntax=function_syntax, isolated=True),
        terminator("func.return", lambda check: check.function.type.results),
        terminator("scf.yield", lambda check: check.parent.results),
        OpSpec(
            "func.call",
            "inputs*",
            "outputs*",
            syntax="$callee `(` $inputs `)` attr-dict : functional-type(operands, results)",
        ),
        OpSpec("arith.constant", syntax="attr-dict $value", infer="value"),
        OpSpec(
            "arith.addi",
            "lhs, rhs",
            syntax="$lhs, $rhs (overflow angled($overflowFlags, #arith.overflow))? attr-dict : type($result)",
            defaults={"overflowFlags": "#arith.overflow<none>"},
            types=same_types,
        ),
        OpSpec(
            "arith.cmpi",
            "lhs, rhs",
            syntax="enum($predicate, eq ne slt sle sgt sge ult ule ugt uge), $lhs, $rhs attr-dict : type($lhs, $rhs)",
            infer=I1,
        ),
        OpSpec(
            "scf.for",
            "lower, upper, step, inits*",
            "results*",
            regions=1,
            syntax=for_syntax,
            implicit_terminator="scf.yield",
        ),
        OpSpec(
            "scf.if",
            "condition",
            "results*",
            regions="then, otherwise",
            syntax="$condition arrow-types($results) $then (else $otherwise)? attr-dict",
            implicit_terminator="scf.yield",
        ),
        OpSpec("cf.br", "values*", "", successors="dest(values)", syntax="$dest attr-dict", terminator=True),
        OpSpec(
            "cf.cond_br",
            "condition, yes*, no*",
            "",
            successors="trueDest(yes), falseDest(no)",
            syntax="$condition, $trueDest, $falseDest attr-dict",
            terminator=True,
        ),
        OpSpec("tensor.cast", "source", syntax="$source attr-dict : type($source) to type($result)", types=cast_types),
        OpSpec(
            "tensor.extract_slice",
            "source, offsets*, sizes*, strides*",
            syntax="$source mixed($offsets, $static_offsets) mixed($sizes, $static_sizes) "
            "mixed($strides, $static_strides) attr-dict : type($source) to type($result)",
        ),
        OpSpec(
            "affine.load",
            "memref, indices*",
            syntax="$memref affine($map, $indices) attr-dict : type($memref)",
            infer=lambda op: element_of(op.operand("memref").type),
        ),
        OpSpec("gpu.thread_id", syntax="keyword($dimension, #gpu<dim>) attr-dict", infer=INDEX),
        OpSpec(
            "memref.global",
            results="",
            syntax="(string($sym_visibility))? (constant unit($constant))? symbol($sym_name) : $type attr-dict",
        ),
        OpSpec("memref.get_global", syntax="$name : type($result) attr-dict"),
    ]
}


def read(text, **options):
    return parse(text, "test.mlir", SPECS.get, **options)


def violations(text, **options):
    module = read(text, **options)
    return [found for function in module.functions.values() for found in verify(module, function, SPECS.get)]
