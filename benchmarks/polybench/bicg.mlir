// s = transpose(A) r and q = A p.
func.func @bicg(%n: index, %m: index, %s: memref<?xf32>, %q: memref<?xf32>, %A: memref<?x?xf32>, %r: memref<?xf32>, %p: memref<?xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %j = 0 to %m {
    affine.store %zero, %s[%j] : memref<?xf32>
  }
  affine.for %i = 0 to %n {
    affine.store %zero, %q[%i] : memref<?xf32>
    affine.for %j = 0 to %m {
      %0 = affine.load %s[%j] : memref<?xf32>
      %1 = affine.load %r[%i] : memref<?xf32>
      %2 = affine.load %A[%i, %j] : memref<?x?xf32>
      %3 = arith.mulf %1, %2 : f32
      %4 = arith.addf %0, %3 : f32
      affine.store %4, %s[%j] : memref<?xf32>
      %5 = affine.load %q[%i] : memref<?xf32>
      %6 = affine.load %A[%i, %j] : memref<?x?xf32>
      %7 = affine.load %p[%j] : memref<?xf32>
      %8 = arith.mulf %6, %7 : f32
      %9 = arith.addf %5, %8 : f32
      affine.store %9, %q[%i] : memref<?xf32>
    }
  }
  return
}
