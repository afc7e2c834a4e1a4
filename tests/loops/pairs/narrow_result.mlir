func.func @source(%n: index, %x: i32, %A: memref<?xi32>) -> i16 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3_i32 = arith.constant 3 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> (i32) {
    %a = memref.load %A[%i] : memref<?xi32>
    %p = arith.muli %s, %c3_i32 : i32
    %v = arith.addi %p, %a : i32
    scf.yield %v : i32
  }
  %low = arith.trunci %r : i32 to i16
  return %low : i16
}

// proved by in 16 bits
func.func @narrow_loop(%n: index, %x: i32, %A: memref<?xi32>) -> i16 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3_i16 = arith.constant 3 : i16
  %start = arith.trunci %x : i32 to i16
  %low = scf.for %i = %c0 to %n step %c1 iter_args(%s = %start) -> (i16) {
    %a = memref.load %A[%i] : memref<?xi32>
    %b = arith.trunci %a : i32 to i16
    %p = arith.muli %s, %c3_i16 : i16
    %v = arith.addi %p, %b : i16
    scf.yield %v : i16
  }
  return %low : i16
}

// wrong
func.func @too_narrow(%n: index, %x: i32, %A: memref<?xi32>) -> i16 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3_i8 = arith.constant 3 : i8
  %start = arith.trunci %x : i32 to i8
  %low = scf.for %i = %c0 to %n step %c1 iter_args(%s = %start) -> (i8) {
    %a = memref.load %A[%i] : memref<?xi32>
    %b = arith.trunci %a : i32 to i8
    %p = arith.muli %s, %c3_i8 : i8
    %v = arith.addi %p, %b : i8
    scf.yield %v : i8
  }
  %r = arith.extsi %low : i8 to i16
  return %r : i16
}
