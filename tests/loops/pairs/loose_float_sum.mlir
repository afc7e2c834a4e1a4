func.func @source(%n: index, %x: f32, %A: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %x) -> (f32) {
    %2 = memref.load %A[%i] : memref<?xf32>
    %3 = arith.addf %s_1, %2 fastmath<reassoc> : f32
    scf.yield %3 : f32
  }
  return %s_0 : f32
}

// proved by reduction
func.func @reversed(%n: index, %x: f32, %A: memref<?xf32>) -> f32 {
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
