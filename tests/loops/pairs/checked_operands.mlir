func.func @source(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %x) -> (i32) {
    %2 = memref.load %A[%i] : memref<?xi32>
    %3 = arith.addi %2, %x overflow<nsw> : i32
    %4 = arith.xori %s_1, %3 : i32
    scf.yield %4 : i32
  }
  return %s_0 : i32
}

// proved by sticky flag
func.func @unchecked(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %x) -> (i32) {
    %2 = memref.load %A[%i] : memref<?xi32>
    %3 = arith.addi %2, %x : i32
    %4 = arith.xori %s_1, %3 : i32
    scf.yield %4 : i32
  }
  return %s_0 : i32
}

// wrong
func.func @checks_more(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %x) -> (i32) {
    %2 = memref.load %A[%i] : memref<?xi32>
    %3 = memref.load %A[%i] : memref<?xi32>
    %4 = arith.addi %2, %3 overflow<nsw> : i32
    %5 = memref.load %A[%i] : memref<?xi32>
    %6 = arith.subi %4, %5 : i32
    %7 = arith.addi %6, %x : i32
    %8 = arith.xori %s_1, %7 : i32
    scf.yield %8 : i32
  }
  return %s_0 : i32
}
