from verifier.compilers.pipelines import leaves
from verifier.outline import SPLIT_MARKER, Chunk, definitions, isolate, split
from verifier.sources.origins import relocate, restore_names

TEXT = """#map = affine_map<(d0) -> (d0)>
func.func private @declared(i32) attributes {note = "return }"}
// func.func @commented() { return }
func.func @callee(%x: i32)
    -> tensor<4xf32> attributes {a = 1} {
  // }
  return
}
#later = affine_map<(d0) -> (d0 + 1)>
module {
  func.func @caller() { call @callee() : () -> ()
    return }
  "func.func"() <{sym_name = "generic one"}> ({
    "func.return"() : () -> ()
  }) : () -> ()
}
"""


def test_finds_the_functions_that_have_a_body():
    assert [(span.name, span.line) for span in definitions(TEXT)] == [
        ("callee", 4),
        ("caller", 11),
        ("generic one", 13),
    ]


def test_isolating_keeps_callees_lines_and_all_that_is_no_function():
    parts = {part.only: part.text for part in isolate(Chunk(TEXT))}
    assert [(span.name, span.line) for span in definitions(parts["caller"])] == [("callee", 4), ("caller", 11)]
    assert [(span.name, span.line) for span in definitions(parts["generic one"])] == [("generic one", 13)]
    assert all("#later" in text and "@declared" in text and text.endswith("}\n") for text in parts.values())


def test_chunks_know_their_line_and_empty_ones_go():
    chunks = split("a\n// -----\n// nothing\n// -----\nb\n", SPLIT_MARKER)
    assert [(chunk.index, chunk.line) for chunk in chunks] == [(0, 1), (2, 4)]


def test_locations_of_both_styles_point_into_the_file():
    output = 'loc("<stdin>":8:2) loc("within split at <stdin>:6 offset ":3:2) loc("<stdin>":8:2 to 9:1) loc("b":1:1)'
    name = '"a\\22.mlir"'
    assert relocate(output, 'a".mlir', 10) == f'loc({name}:18:2) loc({name}:18:2) loc({name}:18:2 to 19:1) loc("b":1:1)'


def test_restored_names_stay_distinct_where_an_op_was_copied():
    user = Chunk("func.func @f(%x: i32) {\n  %y = a.b %x\n}", line=5)
    generic = """"func.func"() ({
^bb0(%arg0: i32 loc("f":5:14)):
  %0 = "a.b"(%arg0) {s = "%0"} : (i32) -> i32 loc(#loc1)
  %1 = "a.b"(%0) : (i32) -> i32 loc(#loc1)
  %2 = "a.b"(%1) : (i32) -> i32 loc(unknown)
}) : () -> ()
#loc1 = loc("f":6:8)
"""
    restored = restore_names(generic, user)
    assert '%y = "a.b"(%x) {s = "%0"}' in restored
    assert '%y_2 = "a.b"(%y)' in restored
    assert '%_3 = "a.b"(%y_2)' in restored


def test_a_pipeline_splits_into_passes_under_their_anchors():
    assert leaves("builtin.module(\n a{x=1,2 p=f(g)}, func.func(b, c{s='}'}), d)") == [
        ("a", "builtin.module(a{x=1,2 p=f(g)})"),
        ("b", "builtin.module(func.func(b))"),
        ("c", "builtin.module(func.func(c{s='}'}))"),
        ("d", "builtin.module(d)"),
    ]
