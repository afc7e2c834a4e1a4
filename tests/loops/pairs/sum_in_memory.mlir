func.func @source(%n: index, %m: index, %A: memref<?x?xi32>, %S: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %m step %c1 {
      %0 = memref.load %S[%c0] : memref<?xi32>
      %1 = memref.load %A[%i, %j] : memref<?x?xi32>
      %2 = arith.addi %0, %1 : i32
      memref.store %2, %S[%c0] : memref<?xi32>
    }
  }
  return
}

// proved by commuting updates, where memrefs are distinct
func.func @swapped(%n: index, %m: index, %A: memref<?x?xi32>, %S: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %j = %c0 to %m step %c1 {
    scf.for %i = %c0 to %n step %c1 {
      %0 = memref.load %S[%c0] : memref<?xi32>
      %1 = memref.load %A[%i, %j] : memref<?x?xi32>
      %2 = arith.addi %0, %1 : i32
      memref.store %2, %S[%c0] : memref<?xi32>
    }
  }
  return
}

// wrong
func.func @stale_total(%n: index, %m: index, %A: memref<?x?xi32>, %S: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %j = %c0 to %m step %c1 {
    %0 = memref.load %S[%c0] : memref<?xi32>
    scf.for %i = %c0 to %n step %c1 {
      %1 = memref.load %A[%i, %j] : memref<?x?xi32>
      %2 = arith.addi %0, %1 : i32
      memref.store %2, %S[%c0] : memref<?xi32>
    }
  }
  return
}

// wrong
func.func @parallel(%n: index, %m: index, %A: memref<?x?xi32>, %S: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%j) = (%c0) to (%m) step (%c1) {
    scf.for %i = %c0 to %n step %c1 {
      %0 = memref.load %S[%c0] : memref<?xi32>
      %1 = memref.load %A[%i, %j] : memref<?x?xi32>
      %2 = arith.addi %0, %1 : i32
      memref.store %2, %S[%c0] : memref<?xi32>
    }
  }
  return
}
