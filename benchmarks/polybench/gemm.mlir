// C = alpha A B + beta C.
func.func @gemm(%n: index, %m: index, %p: index, %alpha: f32, %beta: f32, %C: memref<?x?xf32>, %A: memref<?x?xf32>, %B: memref<?x?xf32>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      %0 = affine.load %C[%i, %j] : memref<?x?xf32>
      %1 = arith.mulf %0, %beta : f32
      affine.store %1, %C[%i, %j] : memref<?x?xf32>
      affine.for %k = 0 to %p {
        %2 = affine.load %C[%i, %j] : memref<?x?xf32>
        %3 = affine.load %A[%i, %k] : memref<?x?xf32>
        %4 = arith.mulf %alpha, %3 : f32
        %5 = affine.load %B[%k, %j] : memref<?x?xf32>
        %6 = arith.mulf %4, %5 : f32
        %7 = arith.addf %2, %6 : f32
        affine.store %7, %C[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}
