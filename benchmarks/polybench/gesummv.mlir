// y = alpha A x + beta B x, by way of t.
func.func @gesummv(%n: index, %alpha: f32, %beta: f32, %y: memref<?xf32>, %t: memref<?xf32>, %A: memref<?x?xf32>, %B: memref<?x?xf32>, %x: memref<?xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to %n {
    affine.store %zero, %t[%i] : memref<?xf32>
    affine.store %zero, %y[%i] : memref<?xf32>
    affine.for %j = 0 to %n {
      %0 = affine.load %t[%i] : memref<?xf32>
      %1 = affine.load %A[%i, %j] : memref<?x?xf32>
      %2 = affine.load %x[%j] : memref<?xf32>
      %3 = arith.mulf %1, %2 : f32
      %4 = arith.addf %0, %3 : f32
      affine.store %4, %t[%i] : memref<?xf32>
      %5 = affine.load %y[%i] : memref<?xf32>
      %6 = affine.load %B[%i, %j] : memref<?x?xf32>
      %7 = affine.load %x[%j] : memref<?xf32>
      %8 = arith.mulf %6, %7 : f32
      %9 = arith.addf %5, %8 : f32
      affine.store %9, %y[%i] : memref<?xf32>
    }
    %10 = affine.load %t[%i] : memref<?xf32>
    %11 = arith.mulf %alpha, %10 : f32
    affine.store %11, %t[%i] : memref<?xf32>
    %12 = affine.load %t[%i] : memref<?xf32>
    %13 = affine.load %y[%i] : memref<?xf32>
    %14 = arith.mulf %beta, %13 : f32
    %15 = arith.addf %12, %14 : f32
    affine.store %15, %y[%i] : memref<?xf32>
  }
  return
}
