// RUN: mlir-opt %s --canonicalize

func.func @once_around(%start: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %r:3 = scf.while (%x = %zero) : (i8) -> (i8, i8, i8) {
    %first = arith.cmpi eq, %x, %zero : i8
    %v = scf.if %first -> i8 {
      %odd = arith.ori %start, %one : i8
      scf.yield %odd : i8
    } else {
      scf.yield %one : i8
    }
    scf.condition(%first) %v, %v, %x : i8, i8, i8
  } do {
  ^bb0(%a: i8, %b: i8, %old: i8):
    scf.yield %b : i8
  }
  return %r#2 : i8
}
