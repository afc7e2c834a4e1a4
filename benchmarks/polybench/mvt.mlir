// x = x + A u and y = y + transpose(A) v.
func.func @mvt(%n: index, %x: memref<?xf32>, %y: memref<?xf32>, %A: memref<?x?xf32>, %u: memref<?xf32>, %v: memref<?xf32>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %0 = affine.load %x[%i] : memref<?xf32>
      %1 = affine.load %A[%i, %j] : memref<?x?xf32>
      %2 = affine.load %u[%j] : memref<?xf32>
      %3 = arith.mulf %1, %2 : f32
      %4 = arith.addf %0, %3 : f32
      affine.store %4, %x[%i] : memref<?xf32>
    }
  }
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %5 = affine.load %y[%i] : memref<?xf32>
      %6 = affine.load %A[%j, %i] : memref<?x?xf32>
      %7 = affine.load %v[%j] : memref<?xf32>
      %8 = arith.mulf %6, %7 : f32
      %9 = arith.addf %5, %8 : f32
      affine.store %9, %y[%i] : memref<?xf32>
    }
  }
  return
}
