func.func @source(%n: index, %x: i8, %k: i8, %A: memref<?xi8>) -> (i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%1 = %x) -> (i8) {
    %2 = memref.load %A[%i] : memref<?xi8>
    %3 = arith.muli %2, %k : i8
    %4 = arith.subi %1, %3 : i8
    scf.yield %4 : i8
  }
  return %0 : i8
}

// proved by reduction
func.func @factored_and_widened(%n: index, %x: i8, %k: i8, %A: memref<?xi8>) -> (i8) {
  %c0_i32 = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%1 = %c0_i32) -> (i32) {
    %2 = memref.load %A[%i] : memref<?xi8>
    %3 = arith.extsi %2 : i8 to i32
    %4 = arith.addi %1, %3 : i32
    scf.yield %4 : i32
  }
  %5 = arith.trunci %0 : i32 to i8
  %6 = arith.muli %5, %k : i8
  %7 = arith.subi %x, %6 : i8
  return %7 : i8
}

// wrong
func.func @added(%n: index, %x: i8, %k: i8, %A: memref<?xi8>) -> (i8) {
  %c0_i32 = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%1 = %c0_i32) -> (i32) {
    %2 = memref.load %A[%i] : memref<?xi8>
    %3 = arith.extsi %2 : i8 to i32
    %4 = arith.addi %1, %3 : i32
    scf.yield %4 : i32
  }
  %5 = arith.trunci %0 : i32 to i8
  %6 = arith.muli %5, %k : i8
  %7 = arith.addi %x, %6 : i8
  return %7 : i8
}

// wrong
func.func @too_narrow(%n: index, %x: i8, %k: i8, %A: memref<?xi8>) -> (i8) {
  %c0_i4 = arith.constant 0 : i4
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%1 = %c0_i4) -> (i4) {
    %2 = memref.load %A[%i] : memref<?xi8>
    %3 = arith.trunci %2 : i8 to i4
    %4 = arith.addi %1, %3 : i4
    scf.yield %4 : i4
  }
  %5 = arith.extsi %0 : i4 to i8
  %6 = arith.muli %5, %k : i8
  %7 = arith.subi %x, %6 : i8
  return %7 : i8
}
