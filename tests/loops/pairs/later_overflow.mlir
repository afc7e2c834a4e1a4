func.func @source(%n: index, %x: index) -> (i32, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 16777216 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %one) -> i32 {
    %t = arith.muli %s, %three : i32
    scf.yield %t : i32
  }
  %q = arith.divui %three, %r : i32
  %y = arith.muli %x, %k : index
  return %q, %y : i32, index
}

// wrong, on one input
func.func @zero_before_the_overflow(%n: index, %x: index) -> (i32, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 16777216 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %one) -> i32 {
    %t = arith.muli %s, %three : i32
    %magic = arith.constant 4398046518495 : index
    %late = arith.constant 500 : index
    %is_magic = arith.cmpi eq, %x, %magic : index
    %is_late = arith.cmpi eq, %i, %late : index
    %hit = arith.andi %is_magic, %is_late : i1
    %u = arith.select %hit, %zero, %t : i32
    scf.yield %u : i32
  }
  %q = arith.divui %three, %r : i32
  %y = affine.apply affine_map<()[s] -> (s * 16777216)>()[%x]
  return %q, %y : i32, index
}
