// An update of rank one, and then two products with the new matrix.
func.func @gemver(%n: index, %alpha: f32, %A: memref<?x?xf32>, %u: memref<?xf32>, %v: memref<?xf32>, %w: memref<?xf32>, %x: memref<?xf32>, %y: memref<?xf32>, %z: memref<?xf32>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %0 = affine.load %A[%i, %j] : memref<?x?xf32>
      %1 = affine.load %u[%i] : memref<?xf32>
      %2 = affine.load %v[%j] : memref<?xf32>
      %3 = arith.mulf %1, %2 : f32
      %4 = arith.addf %0, %3 : f32
      affine.store %4, %A[%i, %j] : memref<?x?xf32>
    }
  }
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %5 = affine.load %x[%i] : memref<?xf32>
      %6 = affine.load %A[%j, %i] : memref<?x?xf32>
      %7 = affine.load %y[%j] : memref<?xf32>
      %8 = arith.mulf %6, %7 : f32
      %9 = arith.addf %5, %8 : f32
      affine.store %9, %x[%i] : memref<?xf32>
    }
  }
  affine.for %i = 0 to %n {
    %10 = affine.load %x[%i] : memref<?xf32>
    %11 = affine.load %z[%i] : memref<?xf32>
    %12 = arith.addf %10, %11 : f32
    affine.store %12, %x[%i] : memref<?xf32>
  }
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %13 = affine.load %w[%i] : memref<?xf32>
      %14 = affine.load %A[%i, %j] : memref<?x?xf32>
      %15 = arith.mulf %alpha, %14 : f32
      %16 = affine.load %x[%j] : memref<?xf32>
      %17 = arith.mulf %15, %16 : f32
      %18 = arith.addf %13, %17 : f32
      affine.store %18, %w[%i] : memref<?xf32>
    }
  }
  return
}
