func.func @source(%n: index, %m: index, %A: memref<?x?xf32>) {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  scf.for %i = %c1 to %n step %c1 {
    scf.for %j = %c0 to %m step %c1 {
      %0 = arith.subi %i, %c1 : index
      %1 = arith.addi %j, %c1 : index
      %2 = memref.load %A[%0, %1] : memref<?x?xf32>
      %3 = memref.load %A[%i, %j] : memref<?x?xf32>
      %4 = arith.addf %2, %3 : f32
      memref.store %4, %A[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// proved by lockstep
func.func @columns_in_parallel(%n: index, %m: index, %A: memref<?x?xf32>) {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  scf.for %i = %c1 to %n step %c1 {
    scf.parallel (%j) = (%c0) to (%m) step (%c1) {
      %0 = arith.subi %i, %c1 : index
      %1 = arith.addi %j, %c1 : index
      %2 = memref.load %A[%0, %1] : memref<?x?xf32>
      %3 = memref.load %A[%i, %j] : memref<?x?xf32>
      %4 = arith.addf %2, %3 : f32
      memref.store %4, %A[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// wrong
func.func @swapped(%n: index, %m: index, %A: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %j = %c0 to %m step %c1 {
    scf.for %i = %c1 to %n step %c1 {
      %0 = arith.subi %i, %c1 : index
      %1 = arith.addi %j, %c1 : index
      %2 = memref.load %A[%0, %1] : memref<?x?xf32>
      %3 = memref.load %A[%i, %j] : memref<?x?xf32>
      %4 = arith.addf %2, %3 : f32
      memref.store %4, %A[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// wrong
func.func @tiled(%n: index, %m: index, %A: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %c1 = arith.constant 1 : index
  scf.for %t = %c0 to %m step %c64 {
    scf.for %i = %c1 to %n step %c1 {
      %0 = arith.addi %t, %c64 : index
      %1 = arith.minsi %0, %m : index
      scf.for %j = %t to %1 step %c1 {
        %2 = arith.subi %i, %c1 : index
        %3 = arith.addi %j, %c1 : index
        %4 = memref.load %A[%2, %3] : memref<?x?xf32>
        %5 = memref.load %A[%i, %j] : memref<?x?xf32>
        %6 = arith.addf %4, %5 : f32
        memref.store %6, %A[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}
