"""IREE's util and flow ops: their syntax against `iree-opt`, their meanings against upstream ops and its folders."""

import re
import subprocess
from pathlib import Path

import pytest
from support.command import as_json, write
from support.pairs import check_text

from verifier.ir import canonical_text, verify
from verifier.semantics import Dialects

DIALECTS = Dialects.load()
T = "tensor<?xi8>"
SIZE = f"%c0 = arith.constant 0 : index\n%n = tensor.dim %t, %c0 : {T}"
SLICE = "tensor<2xi8>"

# The result's type, an op of IREE, the same in upstream ops, and a near miss of that.
SAME = {
    "barriers": (
        T,
        f"%u = iree_tensor_ext.compute_barrier.start %t : {T}{{%n}} -> {T}\n"
        f"%r = iree_tensor_ext.compute_barrier.end %u : {T}{{%n}} -> {T}",
        f"%r = tensor.cast %t : {T} to {T}",
        f"%r = linalg.elementwise <add> ins(%t, %t : {T}, {T}) outs(%t : {T}) -> {T}",
    ),
    "clone": (
        T,
        f"%r = flow.tensor.clone %t : {T}{{%n}}",
        f"%r = tensor.cast %t : {T} to {T}",
        f"%r = tensor.empty(%n) : {T}",
    ),
    "tie": (
        T,
        f"%r = flow.tensor.tie_shape %t : {T}{{%n}}",
        f"%r = tensor.cast %t : {T} to {T}",
        f"%r = tensor.splat %x[%n] : {T}",
    ),
    "barrier": (
        "i8",
        "%r = util.optimization_barrier %x : i8",
        "%r = arith.ori %x, %x : i8",
        "%r = arith.xori %x, %x : i8",
    ),
    "unfoldable": (
        "i8",
        "%r = util.unfoldable_constant 3 : i8",
        "%r = arith.constant 3 : i8",
        "%r = arith.constant 4 : i8",
    ),
    "constant": (
        SLICE,
        f"%r = flow.tensor.constant dense<[1, 2]> : {SLICE}",
        f"%r = arith.constant dense<[1, 2]> : {SLICE}",
        f"%r = arith.constant dense<1> : {SLICE}",
    ),
    "empty": (
        T,
        f"%r = flow.tensor.empty : {T}{{%n}}",
        f"%r = tensor.empty(%n) : {T}",
        f"%r = tensor.empty(%c0) : {T}",
    ),
    "splat": (
        T,
        f"%r = flow.tensor.splat %x : {T}{{%n}}",
        f"%r = tensor.splat %x[%n] : {T}",
        f"%r = tensor.cast %t : {T} to {T}",
    ),
    "load": (
        "i8",
        f"%r = flow.tensor.load %t[%i] : {T}{{%n}}",
        f"%r = tensor.extract %t[%i] : {T}",
        f"%r = tensor.extract %t[%c0] : {T}",
    ),
    "store": (
        T,
        f"%r = flow.tensor.store %x, %t[%i] : {T}{{%n}}",
        f"%r = tensor.insert %x into %t[%i] : {T}",
        f"%r = tensor.insert %x into %t[%c0] : {T}",
    ),
    "slice": (
        SLICE,
        f"%c2 = arith.constant 2 : index\n%r = flow.tensor.slice %t[%i for %c2] : {T}{{%n}} -> {SLICE}",
        f"%r = tensor.extract_slice %t[%i] [2] [1] : {T} to {SLICE}",
        f"%r = tensor.extract_slice %t[0] [2] [1] : {T} to {SLICE}",
    ),
    "update": (
        T,
        f"%r = flow.tensor.update %s, %t[%i] : {SLICE} -> %t as {T}{{%n}}",
        f"%r = tensor.insert_slice %s into %t[%i] [2] [1] : {SLICE} into {T}",
        f"%r = tensor.insert_slice %s into %t[0] [2] [1] : {SLICE} into {T}",
    ),
    "reshape": (
        "tensor<1x?xi8>",
        f"%r = flow.tensor.reshape %t : {T}{{%n}} -> tensor<1x?xi8>{{%n}}",
        f"%r = tensor.expand_shape %t [[0, 1]] output_shape [1, %n] : {T} into tensor<1x?xi8>",
        "%r = tensor.splat %x[%n] : tensor<1x?xi8>",
    ),
    "region": (
        T,
        f"%r = flow.dispatch.region -> ({T}{{%n}}) {{\n%u = arith.addi %t, %t : {T}\nflow.return %u : {T}\n}}",
        f"%r = arith.addi %t, %t : {T}",
        f"%r = arith.muli %t, %t : {T}",
    ),
}


def function(name, type, body):
    head = f"util.func public @{name}(%t: {T}, %s: {SLICE}, %x: i8, %i: index) -> {type}"
    return f"{head} {{\n{SIZE}\n{body}\nutil.return %r : {type}\n}}\n"


def verdict(type, source, target, around=""):
    return check_text(around + function("src", type, source) + function("tgt", type, target)).verdict


@pytest.mark.parametrize("name", SAME)
def test_an_op_means_what_its_upstream_form_does(name):
    type, ours, upstream, other = SAME[name]
    assert [verdict(type, ours, upstream), verdict(type, upstream, ours)] == ["proved", "proved"]
    assert verdict(type, ours, other) == "refuted"


def test_a_wrong_stated_size_is_undefined():
    type, ours, upstream, _ = SAME["region"]
    assert verdict(type, upstream, ours.replace("{%n}", "{%i}")) == "refuted"


OTHERS = """
util.global private @k = 3 : i8
util.global private mutable @m : i8
util.initializer {
  %c = util.global.load immutable @k : i8
  util.global.store %c, @m : i8
  util.return
}
util.func private @never() { util.unreachable "no" }
util.func private @narrow(%x: f32) -> f32 {
  %r = util.numeric.optional_narrow %x : f32 as ui7 <min_value = 0 : ui7, max_value = 100 : ui7>
  %y = util.call @narrow(%r) : (f32) -> f32
  util.return %y : f32
}
"""


def test_both_forms_are_read_alike(iree_opt):
    text = OTHERS + "".join(function(name, type, body) for name, (type, body, _, _) in SAME.items())
    printed = [
        subprocess.run([iree_opt, *flags], input=text, text=True, capture_output=True, check=True).stdout
        for flags in ([], ["--mlir-print-op-generic"])
    ]
    custom, generic = (DIALECTS.parse(each, "f") for each in printed)
    assert canonical_text(custom.op) == canonical_text(generic.op)
    assert not any(verify(generic, each, DIALECTS.spec) for each in generic.functions.values())
    ours = {each.spec.name for each in DIALECTS if each.spec.name.startswith(("util.", "flow.", "iree_"))}
    assert ours - {op.name for op in generic.op.walk()} == {"util.assume.int", "util.global.store.indirect"}


def test_irees_own_folders_agree(iree_opt, tmp_path):
    constants = f"""%k = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi8>
        %p = arith.constant dense<[8, 9]> : {SLICE}
        %c1 = arith.constant 1 : index
        %c2 = arith.constant 2 : index
        %c7 = arith.constant 7 : i8
        %u = flow.tensor.update %p, %k[%c1] : {SLICE} -> %k as tensor<4xi8>
        %v = flow.tensor.store %c7, %u[%c2] : tensor<4xi8>
        %r = flow.tensor.slice %v[%c1 for %c2] : tensor<4xi8> -> {SLICE}"""
    assumed = """%a = util.assume.int %i<umin = 2, umax = 8, udiv = 2> : index
        %c2 = arith.constant 2 : index
        %r = arith.remui %a, %c2 : index"""
    file = write(tmp_path / "a.mlir", function("folded", SLICE, constants), function("assumed", "index", assumed))
    answer = as_json("opt", "--mlir-opt", iree_opt, file, "--", "--canonicalize", "--iree-util-optimize-int-arithmetic")
    assert [(each["verdict"], each["changed"]) for each in answer.results] == [("proved", True)] * 2


def assuming(bound):
    return f'%a = "util.assume.int"(%x) <{{assumptions = [[#util.int.assumption<umax = {bound}>]]}}> : (i8) -> i8\n'


def test_an_assumption_is_the_targets_obligation():
    masked, plain = "%m = arith.constant 7 : i8\n%r = arith.andi %a, %m : i8", "%r = arith.ori %x, %x : i8"
    assert verdict("i8", assuming(7) + masked, plain) == "proved"
    assert verdict("i8", assuming(8) + masked, plain) == "refuted"
    assert verdict("i8", plain, assuming(7) + plain) not in ("proved", "refuted")


def test_a_narrowing_is_the_targets_obligation():
    def narrowed(type):
        return f"%f = arith.uitofp %x : i8 to f32\n%r = util.numeric.optional_narrow %f : f32 as {type}"

    plain = "%r = arith.uitofp %x : i8 to f32"
    assert verdict("f32", plain, narrowed("ui8")) == "proved"
    assert verdict("f32", plain, narrowed("ui7")) != "proved"


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        ("@g = 3 : i8", "proved"),
        ("@g = 4 : i8", "refuted"),
        ("mutable @g = 3 : i8", "unsupported"),
        ("@g : i8", "unknown"),
    ],
)
def test_a_global_is_its_initial_value_only_if_it_is_immutable(definition, expected):
    around = f"util.global private {definition}\n"
    assert verdict("i8", "%r = util.global.load @g : i8", "%r = arith.constant 3 : i8", around) == expected


@pytest.mark.parametrize(("stored", "is_proved"), [(1, True), (2, False)])
@pytest.mark.parametrize("use", ["arith.addi %v, %x", "arith.addi %x, %v"])
def test_a_global_is_the_same_only_if_the_initializers_are(tmp_path, stored, is_proved, use):
    def module(value, use):
        initializer = f"%c = arith.constant {value} : i8\nutil.global.store %c, @g : i8\nutil.return"
        body = f"%v = util.global.load @g : i8\n%r = {use} : i8"
        return f"util.global private @g : i8\nutil.initializer {{\n{initializer}\n}}\n{function('f', 'i8', body)}"

    files = write(tmp_path / "a.mlir", module(1, "arith.addi %v, %x")), write(tmp_path / "b.mlir", module(stored, use))
    assert as_json("check", *files).verdicts["f"] == ("proved" if is_proved else "unknown")


def test_an_initializer_may_replace_an_initial_value():
    store = "%c = arith.constant 2 : i8\nutil.global.store %c, @g : i8\nutil.return"
    around = f"util.global private @g = 1 : i8\nutil.initializer {{\n{store}\n}}\n"
    assert verdict("i8", "%r = util.global.load @g : i8", "%r = arith.constant 1 : i8", around) == "unknown"


def test_a_load_does_not_pass_a_store():
    load, store = "%r = util.global.load @g : i8\n", "util.global.store %x, @g : i8\n"
    assert verdict("i8", store + load, load + store, "util.global private @g : i8\n") == "unsupported"


@pytest.mark.parametrize(
    ("attribute", "expected"),
    [
        ("inlining_policy = #util.inline.never", "refuted"),
        ("nosideeffects", "unsupported"),
        ("tied_operands = [0 : index]", "unsupported"),
    ],
)
def test_a_promise_of_a_callee_is_not_passed_over(attribute, expected):
    plain, around = "%r = arith.ori %x, %x : i8", f"util.func private @g(i8) -> i8 attributes {{{attribute}}}\n"
    assert verdict("i8", f"%u = util.call @g(%x) : (i8) -> i8\n{plain}", plain, around) == expected


# On an op in a function they are `unsupported`, unless `releases.NEUTRAL` drops them. On a symbol they are compared.
UNREAD = {
    **dict.fromkeys(("affine.load", "affine.store", "affine.vector_load", "affine.vector_store"), "alignment"),
    **dict.fromkeys(("arith.addf", "arith.divf", "arith.mulf", "arith.subf", "math.fma"), "roundingmode"),
    **dict.fromkeys(("util.func", "util.call"), "tied_operands"),
    **dict.fromkeys(("vector.contract", "vector.multi_reduction"), "fastmath"),
    "util.initializer": "arg_attrs res_attrs sym_name sym_visibility",
    "func.func": "dlti",
    "gpu.barrier": "address_spaces scope",
    "gpu.func": "private_attrib_attrs workgroup_attrib_attrs",
    "gpu.module": "dlti sym_visibility",
    "memref.load": "invariant",
    "scf.parallel": "unsignedCmp",
    "tosa.cast": "input_unsigned",
}


def test_these_are_the_attributes_of_the_newest_compiler_that_no_encoding_reads(iree_opt):
    """Its Python bindings are generated from the ops' definitions. Of llvm, only the usual attributes are read."""
    found = {}
    for file in Path(iree_opt).parents[1].glob("dialects/_*_ops_gen.py"):
        for definition in re.split(r"^class ", file.read_text(), flags=re.MULTILINE):
            name = re.search(r'OPERATION_NAME = "(?!llvm\.)(.*?)"', definition)
            if name and (spec := DIALECTS.spec(name[1])):
                unread = set(re.findall(r'attributes\["(\w+)"\]', definition)) - spec.attribute_names
                found |= {name[1]: " ".join(sorted(unread))} if unread else {}
    assert found == UNREAD
