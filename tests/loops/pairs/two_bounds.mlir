func.func @source(%n: index, %m: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c3_i32 = arith.constant 3 : i32
  %c1 = arith.constant 1 : index
  %end, %r = scf.while (%i = %c0, %s = %x) : (index, i32) -> (index, i32) {
    %in_n = arith.cmpi slt, %i, %n : index
    %in_m = arith.cmpi slt, %i, %m : index
    %go = arith.andi %in_n, %in_m : i1
    scf.condition(%go) %i, %s : index, i32
  } do {
  ^bb0(%j: index, %t: i32):
    %a = memref.load %A[%j] : memref<?xi32>
    %p = arith.muli %t, %c3_i32 : i32
    %v = arith.xori %p, %a : i32
    %next = arith.addi %j, %c1 : index
    scf.yield %next, %v : index, i32
  }
  return %r : i32
}

// proved by counted loop
func.func @smaller_bound(%n: index, %m: index, %x: i32, %A: memref<?xi32>) -> i32 {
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
func.func @one_bound(%n: index, %m: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3_i32 = arith.constant 3 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> (i32) {
    %a = memref.load %A[%i] : memref<?xi32>
    %p = arith.muli %s, %c3_i32 : i32
    %v = arith.xori %p, %a : i32
    scf.yield %v : i32
  }
  return %r : i32
}
