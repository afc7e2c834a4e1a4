func.func @source(%n: index, %A: memref<?xf32>, %B: memref<?xf32>, %C: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = memref.load %A[%i] : memref<?xf32>
    %1 = memref.load %A[%i] : memref<?xf32>
    %2 = arith.mulf %0, %1 : f32
    memref.store %2, %B[%i] : memref<?xf32>
  }
  scf.for %i = %c1 to %n step %c1 {
    %3 = memref.load %B[%i] : memref<?xf32>
    %4 = arith.subi %i, %c1 : index
    %5 = memref.load %B[%4] : memref<?xf32>
    %6 = arith.addf %3, %5 : f32
    memref.store %6, %C[%i] : memref<?xf32>
  }
  return
}

// proved by reordering, where memrefs are distinct
func.func @fused(%n: index, %A: memref<?xf32>, %B: memref<?xf32>, %C: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = memref.load %A[%i] : memref<?xf32>
    %1 = memref.load %A[%i] : memref<?xf32>
    %2 = arith.mulf %0, %1 : f32
    memref.store %2, %B[%i] : memref<?xf32>
    %3 = arith.cmpi sgt, %i, %c0 : index
    scf.if %3 {
      %4 = memref.load %B[%i] : memref<?xf32>
      %5 = arith.subi %i, %c1 : index
      %6 = memref.load %B[%5] : memref<?xf32>
      %7 = arith.addf %4, %6 : f32
      memref.store %7, %C[%i] : memref<?xf32>
    }
  }
  return
}

// wrong
func.func @consumer_first(%n: index, %A: memref<?xf32>, %B: memref<?xf32>, %C: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = arith.cmpi sgt, %i, %c0 : index
    scf.if %0 {
      %1 = memref.load %B[%i] : memref<?xf32>
      %2 = arith.subi %i, %c1 : index
      %3 = memref.load %B[%2] : memref<?xf32>
      %4 = arith.addf %1, %3 : f32
      memref.store %4, %C[%i] : memref<?xf32>
    }
    %5 = memref.load %A[%i] : memref<?xf32>
    %6 = memref.load %A[%i] : memref<?xf32>
    %7 = arith.mulf %5, %6 : f32
    memref.store %7, %B[%i] : memref<?xf32>
  }
  return
}
