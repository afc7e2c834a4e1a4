func.func @source(%n: index, %m: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3_i32 = arith.constant 3 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> (i32) {
    %go = arith.cmpi slt, %i, %m : index
    %g = scf.if %go -> (i32) {
      %a = memref.load %A[%i] : memref<?xi32>
      %p = arith.muli %s, %c3_i32 : i32
      %v = arith.xori %p, %a : i32
      scf.yield %v : i32
    } else {
      scf.yield %s : i32
    }
    scf.yield %g : i32
  }
  return %r : i32
}

// proved by alignment
func.func @bound_lowered(%n: index, %m: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3_i32 = arith.constant 3 : i32
  %hi = arith.minsi %m, %n : index
  %r = scf.for %i = %c0 to %hi step %c1 iter_args(%s = %x) -> (i32) {
    %a = memref.load %A[%i] : memref<?xi32>
    %p = arith.muli %s, %c3_i32 : i32
    %v = arith.xori %p, %a : i32
    scf.yield %v : i32
  }
  return %r : i32
}

// wrong
func.func @bound_of_the_guard_alone(%n: index, %m: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3_i32 = arith.constant 3 : i32
  %r = scf.for %i = %c0 to %m step %c1 iter_args(%s = %x) -> (i32) {
    %a = memref.load %A[%i] : memref<?xi32>
    %p = arith.muli %s, %c3_i32 : i32
    %v = arith.xori %p, %a : i32
    scf.yield %v : i32
  }
  return %r : i32
}

// wrong
func.func @ends_one_late(%n: index, %m: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3_i32 = arith.constant 3 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> (i32) {
    %go = arith.cmpi sle, %i, %m : index
    %g = scf.if %go -> (i32) {
      %a = memref.load %A[%i] : memref<?xi32>
      %p = arith.muli %s, %c3_i32 : i32
      %v = arith.xori %p, %a : i32
      scf.yield %v : i32
    } else {
      scf.yield %s : i32
    }
    scf.yield %g : i32
  }
  return %r : i32
}
