func.func @source(%n: index, %x: f32, %A: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %x) -> (f32) {
    %2 = memref.load %A[%i] : memref<?xf32>
    %3 = arith.addf %s_1, %2 : f32
    scf.yield %3 : f32
  }
  return %s_0 : f32
}

// proved by reduction
func.func @strip_mined(%n: index, %x: f32, %A: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %t = %c0 to %n step %c8 iter_args(%s_1 = %x) -> (f32) {
    %3 = arith.addi %t, %c8 : index
    %4 = arith.minsi %3, %n : index
    %s_2 = scf.for %i = %t to %4 step %c1 iter_args(%s_5 = %s_1) -> (f32) {
      %6 = memref.load %A[%i] : memref<?xf32>
      %7 = arith.addf %s_5, %6 : f32
      scf.yield %7 : f32
    }
    scf.yield %s_2 : f32
  }
  return %s_0 : f32
}

// wrong
func.func @reversed(%n: index, %x: f32, %A: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %x) -> (f32) {
    %2 = arith.subi %n, %c1 : index
    %3 = arith.subi %2, %i : index
    %4 = memref.load %A[%3] : memref<?xf32>
    %5 = arith.addf %s_1, %4 : f32
    scf.yield %5 : f32
  }
  return %s_0 : f32
}

// wrong
func.func @gains_reassociation(%n: index, %x: f32, %A: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %x) -> (f32) {
    %2 = arith.subi %n, %c1 : index
    %3 = arith.subi %2, %i : index
    %4 = memref.load %A[%3] : memref<?xf32>
    %5 = arith.addf %s_1, %4 fastmath<reassoc> : f32
    scf.yield %5 : f32
  }
  return %s_0 : f32
}
