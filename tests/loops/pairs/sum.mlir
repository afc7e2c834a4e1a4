func.func @source(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %x) -> (i32) {
    %2 = memref.load %A[%i] : memref<?xi32>
    %3 = arith.addi %s_1, %2 : i32
    scf.yield %3 : i32
  }
  return %s_0 : i32
}

// proved by reduction
func.func @reversed(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %x) -> (i32) {
    %2 = arith.subi %n, %c1 : index
    %3 = arith.subi %2, %i : index
    %4 = memref.load %A[%3] : memref<?xi32>
    %5 = arith.addi %s_1, %4 : i32
    scf.yield %5 : i32
  }
  return %s_0 : i32
}

// proved by reduction
func.func @start_added_last(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0_i32 = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %c0_i32) -> (i32) {
    %2 = memref.load %A[%i] : memref<?xi32>
    %3 = arith.addi %s_1, %2 : i32
    scf.yield %3 : i32
  }
  %4 = arith.addi %s_0, %x : i32
  return %4 : i32
}

// proved by reduction
func.func @partial_sums(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c0_i32 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %t = %c0 to %n step %c8 iter_args(%s_1 = %x) -> (i32) {
    %3 = arith.addi %t, %c8 : index
    %4 = arith.minsi %3, %n : index
    %p_2 = scf.for %i = %t to %4 step %c1 iter_args(%p_5 = %c0_i32) -> (i32) {
      %6 = memref.load %A[%i] : memref<?xi32>
      %7 = arith.addi %p_5, %6 : i32
      scf.yield %7 : i32
    }
    %8 = arith.addi %s_1, %p_2 : i32
    scf.yield %8 : i32
  }
  return %s_0 : i32
}

// proved by reduction
func.func @two_accumulators(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0_i32 = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %0 = arith.maxsi %n, %c0 : index
  %1 = arith.divsi %0, %c2 : index
  %2 = arith.muli %1, %c2 : index
  %s_3, %p_4 = scf.for %i = %c0 to %2 step %c2 iter_args(%s_5 = %x, %p_6 = %c0_i32) -> (i32, i32) {
    %7 = memref.load %A[%i] : memref<?xi32>
    %8 = arith.addi %s_5, %7 : i32
    %9 = arith.addi %i, %c1 : index
    %10 = memref.load %A[%9] : memref<?xi32>
    %11 = arith.addi %p_6, %10 : i32
    scf.yield %8, %11 : i32, i32
  }
  %s_12 = scf.for %i = %2 to %n step %c1 iter_args(%s_13 = %s_3) -> (i32) {
    %14 = memref.load %A[%i] : memref<?xi32>
    %15 = arith.addi %s_13, %14 : i32
    scf.yield %15 : i32
  }
  %16 = arith.addi %s_12, %p_4 : i32
  return %16 : i32
}

// wrong
func.func @reversed_without_first(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %1 = arith.subi %n, %c1 : index
  %s_0 = scf.for %i = %c0 to %1 step %c1 iter_args(%s_2 = %x) -> (i32) {
    %3 = arith.subi %n, %c1 : index
    %4 = arith.subi %3, %i : index
    %5 = memref.load %A[%4] : memref<?xi32>
    %6 = arith.addi %s_2, %5 : i32
    scf.yield %6 : i32
  }
  return %s_0 : i32
}

// wrong
func.func @tiles_overlap(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %c65 = arith.constant 65 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %t = %c0 to %n step %c64 iter_args(%s_1 = %x) -> (i32) {
    %3 = arith.addi %t, %c65 : index
    %4 = arith.minsi %3, %n : index
    %s_2 = scf.for %i = %t to %4 step %c1 iter_args(%s_5 = %s_1) -> (i32) {
      %6 = memref.load %A[%i] : memref<?xi32>
      %7 = arith.addi %s_5, %6 : i32
      scf.yield %7 : i32
    }
    scf.yield %s_2 : i32
  }
  return %s_0 : i32
}

// wrong
func.func @start_added_twice(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %x) -> (i32) {
    %2 = memref.load %A[%i] : memref<?xi32>
    %3 = arith.addi %s_1, %2 : i32
    scf.yield %3 : i32
  }
  %4 = arith.addi %s_0, %x : i32
  return %4 : i32
}
