func.func @source(%n: index, %x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %x) -> (i32) {
    %3 = arith.cmpi slt, %x, %y : i32
    %s_2 = scf.if %3 -> (i32) {
      scf.yield %y : i32
    } else {
      scf.yield %s_1 : i32
    }
    scf.yield %s_2 : i32
  }
  return %s_0 : i32
}

// proved by settles at once
func.func @once(%n: index, %x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %1 = arith.cmpi sgt, %n, %c0 : index
  %s_0 = scf.if %1 -> (i32) {
    %3 = arith.cmpi slt, %x, %y : i32
    %s_2 = scf.if %3 -> (i32) {
      scf.yield %y : i32
    } else {
      scf.yield %x : i32
    }
    scf.yield %s_2 : i32
  } else {
    scf.yield %x : i32
  }
  return %s_0 : i32
}

// wrong
func.func @no_iterations(%n: index, %x: i32, %y: i32) -> i32 {
  %1 = arith.cmpi slt, %x, %y : i32
  %s_0 = scf.if %1 -> (i32) {
    scf.yield %y : i32
  } else {
    scf.yield %x : i32
  }
  return %s_0 : i32
}
