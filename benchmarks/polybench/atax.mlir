// y = transpose(A) (A x), by way of t.
func.func @atax(%n: index, %m: index, %y: memref<?xf32>, %t: memref<?xf32>, %A: memref<?x?xf32>, %x: memref<?xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %j = 0 to %m {
    affine.store %zero, %y[%j] : memref<?xf32>
  }
  affine.for %i = 0 to %n {
    affine.store %zero, %t[%i] : memref<?xf32>
    affine.for %j = 0 to %m {
      %0 = affine.load %t[%i] : memref<?xf32>
      %1 = affine.load %A[%i, %j] : memref<?x?xf32>
      %2 = affine.load %x[%j] : memref<?xf32>
      %3 = arith.mulf %1, %2 : f32
      %4 = arith.addf %0, %3 : f32
      affine.store %4, %t[%i] : memref<?xf32>
    }
    affine.for %j = 0 to %m {
      %5 = affine.load %y[%j] : memref<?xf32>
      %6 = affine.load %A[%i, %j] : memref<?x?xf32>
      %7 = affine.load %t[%i] : memref<?xf32>
      %8 = arith.mulf %6, %7 : f32
      %9 = arith.addf %5, %8 : f32
      affine.store %9, %y[%j] : memref<?xf32>
    }
  }
  return
}
