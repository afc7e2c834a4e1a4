// A stencil of five points, in place.
func.func @seidel_2d(%steps: index, %n: index, %weight: f32, %A: memref<?x?xf32>) {
  affine.for %t = 0 to %steps {
    affine.for %i = 1 to affine_map<()[n] -> (n - 1)>()[%n] {
      affine.for %j = 1 to affine_map<()[n] -> (n - 1)>()[%n] {
        %0 = affine.load %A[%i - 1, %j] : memref<?x?xf32>
        %1 = affine.load %A[%i, %j - 1] : memref<?x?xf32>
        %2 = arith.addf %0, %1 : f32
        %3 = affine.load %A[%i, %j] : memref<?x?xf32>
        %4 = arith.addf %2, %3 : f32
        %5 = affine.load %A[%i, %j + 1] : memref<?x?xf32>
        %6 = arith.addf %4, %5 : f32
        %7 = affine.load %A[%i + 1, %j] : memref<?x?xf32>
        %8 = arith.addf %6, %7 : f32
        %9 = arith.mulf %weight, %8 : f32
        affine.store %9, %A[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}
