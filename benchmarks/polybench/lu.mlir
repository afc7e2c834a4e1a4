// LU decomposition in place, without pivots.
func.func @lu(%n: index, %A: memref<?x?xf32>) {
  affine.for %k = 0 to %n {
    affine.for %i = affine_map<(k) -> (k + 1)>(%k) to %n {
      %0 = affine.load %A[%i, %k] : memref<?x?xf32>
      %1 = affine.load %A[%k, %k] : memref<?x?xf32>
      %2 = arith.divf %0, %1 : f32
      affine.store %2, %A[%i, %k] : memref<?x?xf32>
      affine.for %j = affine_map<(k) -> (k + 1)>(%k) to %n {
        %3 = affine.load %A[%i, %j] : memref<?x?xf32>
        %4 = affine.load %A[%i, %k] : memref<?x?xf32>
        %5 = affine.load %A[%k, %j] : memref<?x?xf32>
        %6 = arith.mulf %4, %5 : f32
        %7 = arith.subf %3, %6 : f32
        affine.store %7, %A[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}
