func.func private @outside(i32) -> i32

func.func private @twice(%a: i32) -> i32 {
  %0 = arith.addi %a, %a : i32
  return %0 : i32
}

func.func private @square(%a: i32) -> i32 attributes {no_inline} {
  %0 = arith.muli %a, %a : i32
  return %0 : i32
}

func.func @calls(%a: i32) -> (i32, i32) {
  %0 = call @twice(%a) : (i32) -> i32
  %1 = func.call @outside(%a) : (i32) -> i32
  return %0, %1 : i32, i32
}

func.func @indirect(%a: i32, %c: i1) -> (i32) {
  %f = func.constant @twice : (i32) -> i32
  %g = func.constant @square : (i32) -> i32
  %chosen = arith.select %c, %f, %g : (i32) -> i32
  %0 = func.call_indirect %chosen(%a) : (i32) -> i32
  return %0 : i32
}

// not run: only a proof knows that a cast back undoes a cast
func.func @cast_and_back(%a: i32) -> (i32) {
  %there = builtin.unrealized_conversion_cast %a : i32 to si32
  %0 = builtin.unrealized_conversion_cast %there : si32 to i32
  return %0 : i32
}

// -----

// not run: mlir-opt has no tt dialect
"tt.func"() <{function_type = (i32) -> i32, sym_name = "triton"}> ({
^bb0(%a: i32):
  %0 = "tt.call"(%a) <{callee = @triton}> : (i32) -> i32
  "tt.return"(%0) : (i32) -> ()
}) : () -> ()
