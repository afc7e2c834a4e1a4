// D = D + (A B) C, by way of T.
func.func @two_mm(%n: index, %m: index, %p: index, %q: index, %D: memref<?x?xf32>, %T: memref<?x?xf32>, %A: memref<?x?xf32>, %B: memref<?x?xf32>, %C: memref<?x?xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      affine.store %zero, %T[%i, %j] : memref<?x?xf32>
      affine.for %k = 0 to %p {
        %0 = affine.load %T[%i, %j] : memref<?x?xf32>
        %1 = affine.load %A[%i, %k] : memref<?x?xf32>
        %2 = affine.load %B[%k, %j] : memref<?x?xf32>
        %3 = arith.mulf %1, %2 : f32
        %4 = arith.addf %0, %3 : f32
        affine.store %4, %T[%i, %j] : memref<?x?xf32>
      }
    }
  }
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %q {
      affine.for %k = 0 to %m {
        %5 = affine.load %D[%i, %j] : memref<?x?xf32>
        %6 = affine.load %T[%i, %k] : memref<?x?xf32>
        %7 = affine.load %C[%k, %j] : memref<?x?xf32>
        %8 = arith.mulf %6, %7 : f32
        %9 = arith.addf %5, %8 : f32
        affine.store %9, %D[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}
