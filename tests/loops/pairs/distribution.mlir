func.func @source(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = memref.load %A[%i] : memref<?xf32>
    %1 = memref.load %A[%i] : memref<?xf32>
    %2 = arith.mulf %0, %1 : f32
    %3 = arith.addi %i, %c1 : index
    memref.store %2, %A[%3] : memref<?xf32>
    %4 = memref.load %A[%i] : memref<?xf32>
    %5 = memref.load %B[%i] : memref<?xf32>
    %6 = arith.addf %4, %5 : f32
    memref.store %6, %B[%i] : memref<?xf32>
  }
  return
}

// proved by reordering, where memrefs are distinct
func.func @fission(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = memref.load %A[%i] : memref<?xf32>
    %1 = memref.load %A[%i] : memref<?xf32>
    %2 = arith.mulf %0, %1 : f32
    %3 = arith.addi %i, %c1 : index
    memref.store %2, %A[%3] : memref<?xf32>
  }
  scf.for %i = %c0 to %n step %c1 {
    %4 = memref.load %A[%i] : memref<?xf32>
    %5 = memref.load %B[%i] : memref<?xf32>
    %6 = arith.addf %4, %5 : f32
    memref.store %6, %B[%i] : memref<?xf32>
  }
  return
}

// wrong
func.func @consumer_first(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = memref.load %A[%i] : memref<?xf32>
    %1 = memref.load %B[%i] : memref<?xf32>
    %2 = arith.addf %0, %1 : f32
    memref.store %2, %B[%i] : memref<?xf32>
  }
  scf.for %i = %c0 to %n step %c1 {
    %3 = memref.load %A[%i] : memref<?xf32>
    %4 = memref.load %A[%i] : memref<?xf32>
    %5 = arith.mulf %3, %4 : f32
    %6 = arith.addi %i, %c1 : index
    memref.store %5, %A[%6] : memref<?xf32>
  }
  return
}
