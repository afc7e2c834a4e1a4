func.func @source(%n: index, %m: index, %A: memref<?x?xf32>, %S: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %m step %c1 {
      %0 = memref.load %S[%c0] : memref<?xf32>
      %1 = memref.load %A[%i, %j] : memref<?x?xf32>
      %2 = arith.addf %0, %1 : f32
      memref.store %2, %S[%c0] : memref<?xf32>
    }
  }
  return
}

// wrong
func.func @swapped(%n: index, %m: index, %A: memref<?x?xf32>, %S: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %j = %c0 to %m step %c1 {
    scf.for %i = %c0 to %n step %c1 {
      %0 = memref.load %S[%c0] : memref<?xf32>
      %1 = memref.load %A[%i, %j] : memref<?x?xf32>
      %2 = arith.addf %0, %1 : f32
      memref.store %2, %S[%c0] : memref<?xf32>
    }
  }
  return
}
