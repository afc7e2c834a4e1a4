// A horizontal and then a vertical sum of neighbours, by way of a local buffer.
func.func @blur(%n: index, %m: index, %B: memref<?x?xf32>, %A: memref<?x?xf32>) {
  %T = memref.alloc(%n, %m) : memref<?x?xf32>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<()[m] -> (m - 1)>()[%m] {
      %0 = affine.load %A[%i, %j] : memref<?x?xf32>
      %1 = affine.load %A[%i, %j + 1] : memref<?x?xf32>
      %2 = arith.addf %0, %1 : f32
      affine.store %2, %T[%i, %j] : memref<?x?xf32>
    }
  }
  affine.for %i = 0 to affine_map<()[n] -> (n - 1)>()[%n] {
    affine.for %j = 0 to affine_map<()[m] -> (m - 1)>()[%m] {
      %3 = affine.load %T[%i, %j] : memref<?x?xf32>
      %4 = affine.load %T[%i + 1, %j] : memref<?x?xf32>
      %5 = arith.addf %3, %4 : f32
      affine.store %5, %B[%i, %j] : memref<?x?xf32>
    }
  }
  return
}
