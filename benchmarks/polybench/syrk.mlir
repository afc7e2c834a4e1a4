// The lower triangle of C = A transpose(A) + beta C.
func.func @syrk(%n: index, %m: index, %beta: f32, %C: memref<?x?xf32>, %A: memref<?x?xf32>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) {
      %0 = affine.load %C[%i, %j] : memref<?x?xf32>
      %1 = arith.mulf %0, %beta : f32
      affine.store %1, %C[%i, %j] : memref<?x?xf32>
    }
    affine.for %k = 0 to %m {
      affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) {
        %2 = affine.load %C[%i, %j] : memref<?x?xf32>
        %3 = affine.load %A[%i, %k] : memref<?x?xf32>
        %4 = affine.load %A[%j, %k] : memref<?x?xf32>
        %5 = arith.mulf %3, %4 : f32
        %6 = arith.addf %2, %5 : f32
        affine.store %6, %C[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}
