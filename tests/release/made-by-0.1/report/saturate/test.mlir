// RUN: mlir-verify check --encoding=dsp.py %s

"func.func"() <{function_type = (i8, i8) -> i8, sym_name = "src"}> ({
^bb0(%a: i8, %b: i8):
  %sum = "dsp.add_sat"(%a, %b) : (i8, i8) -> i8
  "func.return"(%sum) : (i8) -> ()
}) : () -> ()

"func.func"() <{function_type = (i8, i8) -> i8, sym_name = "tgt"}> ({
^bb0(%a: i8, %b: i8):
  %sum = "arith.addi"(%a, %b) <{overflowFlags = #arith.overflow<none>}> : (i8, i8) -> i8
  "func.return"(%sum) : (i8) -> ()
}) : () -> ()
