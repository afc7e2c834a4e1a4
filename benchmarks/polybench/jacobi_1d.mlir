// A stencil of three points, from A to B and back.
func.func @jacobi_1d(%steps: index, %n: index, %weight: f32, %A: memref<?xf32>, %B: memref<?xf32>) {
  affine.for %t = 0 to %steps {
    affine.for %i = 1 to affine_map<()[n] -> (n - 1)>()[%n] {
      %0 = affine.load %A[%i - 1] : memref<?xf32>
      %1 = affine.load %A[%i] : memref<?xf32>
      %2 = arith.addf %0, %1 : f32
      %3 = affine.load %A[%i + 1] : memref<?xf32>
      %4 = arith.addf %2, %3 : f32
      %5 = arith.mulf %weight, %4 : f32
      affine.store %5, %B[%i] : memref<?xf32>
    }
    affine.for %i = 1 to affine_map<()[n] -> (n - 1)>()[%n] {
      %6 = affine.load %B[%i - 1] : memref<?xf32>
      %7 = affine.load %B[%i] : memref<?xf32>
      %8 = arith.addf %6, %7 : f32
      %9 = affine.load %B[%i + 1] : memref<?xf32>
      %10 = arith.addf %8, %9 : f32
      %11 = arith.mulf %weight, %10 : f32
      affine.store %11, %A[%i] : memref<?xf32>
    }
  }
  return
}
