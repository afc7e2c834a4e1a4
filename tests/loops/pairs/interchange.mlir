func.func @source(%A: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %A, %c0 : memref<?x?xf32>
  %m = memref.dim %A, %c1 : memref<?x?xf32>
  scf.for %i = %c1 to %n step %c1 {
    scf.for %j = %c1 to %m step %c1 {
      %0 = arith.subi %i, %c1 : index
      %1 = memref.load %A[%0, %j] : memref<?x?xf32>
      %2 = arith.subi %j, %c1 : index
      %3 = memref.load %A[%i, %2] : memref<?x?xf32>
      %4 = arith.addf %1, %3 : f32
      memref.store %4, %A[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// proved by reordering
func.func @swapped(%A: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %A, %c0 : memref<?x?xf32>
  %m = memref.dim %A, %c1 : memref<?x?xf32>
  scf.for %j = %c1 to %m step %c1 {
    scf.for %i = %c1 to %n step %c1 {
      %0 = arith.subi %i, %c1 : index
      %1 = memref.load %A[%0, %j] : memref<?x?xf32>
      %2 = arith.subi %j, %c1 : index
      %3 = memref.load %A[%i, %2] : memref<?x?xf32>
      %4 = arith.addf %1, %3 : f32
      memref.store %4, %A[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// proved by reordering
func.func @tiled(%A: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c4 = arith.constant 4 : index
  %n = memref.dim %A, %c0 : memref<?x?xf32>
  %m = memref.dim %A, %c1 : memref<?x?xf32>
  scf.for %s = %c1 to %n step %c8 {
    scf.for %t = %c1 to %m step %c4 {
      %0 = arith.addi %s, %c8 : index
      %1 = arith.minsi %0, %n : index
      scf.for %i = %s to %1 step %c1 {
        %2 = arith.addi %t, %c4 : index
        %3 = arith.minsi %2, %m : index
        scf.for %j = %t to %3 step %c1 {
          %4 = arith.subi %i, %c1 : index
          %5 = memref.load %A[%4, %j] : memref<?x?xf32>
          %6 = arith.subi %j, %c1 : index
          %7 = memref.load %A[%i, %6] : memref<?x?xf32>
          %8 = arith.addf %5, %7 : f32
          memref.store %8, %A[%i, %j] : memref<?x?xf32>
        }
      }
    }
  }
  return
}

// wrong
func.func @last_column_lost(%A: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %A, %c0 : memref<?x?xf32>
  %m = memref.dim %A, %c1 : memref<?x?xf32>
  %0 = arith.subi %m, %c1 : index
  scf.for %j = %c1 to %0 step %c1 {
    scf.for %i = %c1 to %n step %c1 {
      %1 = arith.subi %i, %c1 : index
      %2 = memref.load %A[%1, %j] : memref<?x?xf32>
      %3 = arith.subi %j, %c1 : index
      %4 = memref.load %A[%i, %3] : memref<?x?xf32>
      %5 = arith.addf %2, %4 : f32
      memref.store %5, %A[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// wrong
func.func @tiles_overlap(%A: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c9 = arith.constant 9 : index
  %n = memref.dim %A, %c0 : memref<?x?xf32>
  %m = memref.dim %A, %c1 : memref<?x?xf32>
  scf.for %s = %c1 to %n step %c8 {
    %0 = arith.addi %s, %c9 : index
    %1 = arith.minsi %0, %n : index
    scf.for %i = %s to %1 step %c1 {
      scf.for %j = %c1 to %m step %c1 {
        %2 = arith.subi %i, %c1 : index
        %3 = memref.load %A[%2, %j] : memref<?x?xf32>
        %4 = memref.load %A[%i, %j] : memref<?x?xf32>
        %5 = arith.addf %3, %4 : f32
        memref.store %5, %A[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}

// wrong
func.func @rows_in_parallel(%A: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %A, %c0 : memref<?x?xf32>
  %m = memref.dim %A, %c1 : memref<?x?xf32>
  scf.parallel (%i) = (%c1) to (%n) step (%c1) {
    scf.for %j = %c1 to %m step %c1 {
      %0 = arith.subi %i, %c1 : index
      %1 = memref.load %A[%0, %j] : memref<?x?xf32>
      %2 = arith.subi %j, %c1 : index
      %3 = memref.load %A[%i, %2] : memref<?x?xf32>
      %4 = arith.addf %1, %3 : f32
      memref.store %4, %A[%i, %j] : memref<?x?xf32>
    }
  }
  return
}
