func.func @source(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %x) -> (i32) {
    %2 = memref.load %A[%i] : memref<?xi32>
    %3 = arith.addi %s_1, %2 overflow<nsw> : i32
    scf.yield %3 : i32
  }
  return %s_0 : i32
}

// wrong
func.func @reversed(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %x) -> (i32) {
    %2 = arith.subi %n, %c1 : index
    %3 = arith.subi %2, %i : index
    %4 = memref.load %A[%3] : memref<?xi32>
    %5 = arith.addi %s_1, %4 overflow<nsw> : i32
    scf.yield %5 : i32
  }
  return %s_0 : i32
}
