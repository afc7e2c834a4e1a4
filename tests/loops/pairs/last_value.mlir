func.func @source(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %x) -> (i32) {
    %2 = memref.load %A[%i] : memref<?xi32>
    scf.yield %2 : i32
  }
  return %s_0 : i32
}

// proved by last iteration
func.func @last_only(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %1 = arith.cmpi sgt, %n, %c0 : index
  %s_0 = scf.if %1 -> (i32) {
    %2 = arith.subi %n, %c1 : index
    %3 = memref.load %A[%2] : memref<?xi32>
    scf.yield %3 : i32
  } else {
    scf.yield %x : i32
  }
  return %s_0 : i32
}

// wrong
func.func @no_iterations(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c1 = arith.constant 1 : index
  %0 = arith.subi %n, %c1 : index
  %1 = memref.load %A[%0] : memref<?xi32>
  return %1 : i32
}
