func.func @source(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %x) -> (i32) {
    %2 = arith.muli %s_1, %x : i32
    %3 = memref.load %A[%i] : memref<?xi32>
    %4 = arith.addi %2, %3 : i32
    scf.yield %4 : i32
  }
  return %s_0 : i32
}

// proved by alignment
func.func @unrolled(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %0 = arith.maxsi %n, %c0 : index
  %1 = arith.divsi %0, %c2 : index
  %2 = arith.muli %1, %c2 : index
  %s_3 = scf.for %i = %c0 to %2 step %c2 iter_args(%s_4 = %x) -> (i32) {
    %5 = arith.muli %s_4, %x : i32
    %6 = memref.load %A[%i] : memref<?xi32>
    %7 = arith.addi %5, %6 : i32
    %8 = arith.muli %7, %x : i32
    %9 = arith.addi %i, %c1 : index
    %10 = memref.load %A[%9] : memref<?xi32>
    %11 = arith.addi %8, %10 : i32
    scf.yield %11 : i32
  }
  %s_12 = scf.for %i = %2 to %n step %c1 iter_args(%s_13 = %s_3) -> (i32) {
    %14 = arith.muli %s_13, %x : i32
    %15 = memref.load %A[%i] : memref<?xi32>
    %16 = arith.addi %14, %15 : i32
    scf.yield %16 : i32
  }
  return %s_12 : i32
}

// proved by counted loop
func.func @rotated(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %2 = arith.cmpi sgt, %n, %c0 : index
  %s_0, %i_1 = scf.if %2 -> (i32, index) {
    %s_3, %i_4 = scf.while (%s_5 = %x, %i_6 = %c0) : (i32, index) -> (i32, index) {
      %7 = arith.muli %s_5, %x : i32
      %8 = memref.load %A[%i_6] : memref<?xi32>
      %9 = arith.addi %7, %8 : i32
      %10 = arith.addi %i_6, %c1 : index
      %11 = arith.cmpi slt, %10, %n : index
      scf.condition(%11) %9, %10 : i32, index
    } do {
    ^bb0(%s_12: i32, %i_13: index):
      scf.yield %s_12, %i_13 : i32, index
    }
    scf.yield %s_3, %i_4 : i32, index
  } else {
    scf.yield %x, %c0 : i32, index
  }
  return %s_0 : i32
}

// wrong
func.func @rotated_without_guard(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0, %i_1 = scf.while (%s_2 = %x, %i_3 = %c0) : (i32, index) -> (i32, index) {
    %4 = arith.muli %s_2, %x : i32
    %5 = memref.load %A[%i_3] : memref<?xi32>
    %6 = arith.addi %4, %5 : i32
    %7 = arith.addi %i_3, %c1 : index
    %8 = arith.cmpi slt, %7, %n : index
    scf.condition(%8) %6, %7 : i32, index
  } do {
  ^bb0(%s_9: i32, %i_10: index):
    scf.yield %s_9, %i_10 : i32, index
  }
  return %s_0 : i32
}

// wrong
func.func @no_epilogue(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %0 = arith.maxsi %n, %c0 : index
  %1 = arith.divsi %0, %c2 : index
  %2 = arith.muli %1, %c2 : index
  %s_3 = scf.for %i = %c0 to %2 step %c2 iter_args(%s_4 = %x) -> (i32) {
    %5 = arith.muli %s_4, %x : i32
    %6 = memref.load %A[%i] : memref<?xi32>
    %7 = arith.addi %5, %6 : i32
    %8 = arith.muli %7, %x : i32
    %9 = arith.addi %i, %c1 : index
    %10 = memref.load %A[%9] : memref<?xi32>
    %11 = arith.addi %8, %10 : i32
    scf.yield %11 : i32
  }
  return %s_3 : i32
}

// wrong
func.func @reversed(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %x) -> (i32) {
    %2 = arith.muli %s_1, %x : i32
    %3 = arith.subi %n, %c1 : index
    %4 = arith.subi %3, %i : index
    %5 = memref.load %A[%4] : memref<?xi32>
    %6 = arith.addi %2, %5 : i32
    scf.yield %6 : i32
  }
  return %s_0 : i32
}
