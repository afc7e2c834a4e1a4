func.func @source(%n: index, %m: index, %x: i32, %A: memref<?x?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %x) -> (i32) {
    %s_2 = scf.for %j = %c0 to %m step %c1 iter_args(%s_3 = %s_1) -> (i32) {
      %4 = memref.load %A[%i, %j] : memref<?x?xi32>
      %5 = arith.maxsi %s_3, %4 : i32
      scf.yield %5 : i32
    }
    scf.yield %s_2 : i32
  }
  return %s_0 : i32
}

// proved by reduction
func.func @swapped(%n: index, %m: index, %x: i32, %A: memref<?x?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %j = %c0 to %m step %c1 iter_args(%s_1 = %x) -> (i32) {
    %s_2 = scf.for %i = %c0 to %n step %c1 iter_args(%s_3 = %s_1) -> (i32) {
      %4 = memref.load %A[%i, %j] : memref<?x?xi32>
      %5 = arith.maxsi %s_3, %4 : i32
      scf.yield %5 : i32
    }
    scf.yield %s_2 : i32
  }
  return %s_0 : i32
}

// wrong
func.func @rows_start_at_zero(%n: index, %m: index, %x: i32, %A: memref<?x?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %x) -> (i32) {
    %p_2 = scf.for %j = %c0 to %m step %c1 iter_args(%p_3 = %c0_i32) -> (i32) {
      %4 = memref.load %A[%i, %j] : memref<?x?xi32>
      %5 = arith.maxsi %p_3, %4 : i32
      scf.yield %5 : i32
    }
    %6 = arith.maxsi %s_1, %p_2 : i32
    scf.yield %6 : i32
  }
  return %s_0 : i32
}
