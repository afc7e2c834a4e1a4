func.func @source(%n: index, %m: index, %A: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %m step %c1 {
      %0 = memref.load %A[%i, %j] : memref<?x?xf32>
      %1 = arith.negf %0 : f32
      %2 = arith.addi %i, %c1 : index
      memref.store %1, %A[%2, %j] : memref<?x?xf32>
    }
  }
  return
}

// proved by reordering
func.func @jammed(%n: index, %m: index, %A: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %0 = arith.maxsi %n, %c0 : index
  %1 = arith.divsi %0, %c2 : index
  %2 = arith.muli %1, %c2 : index
  scf.for %i = %c0 to %2 step %c2 {
    scf.for %j = %c0 to %m step %c1 {
      %3 = memref.load %A[%i, %j] : memref<?x?xf32>
      %4 = arith.negf %3 : f32
      %5 = arith.addi %i, %c1 : index
      memref.store %4, %A[%5, %j] : memref<?x?xf32>
      %6 = arith.addi %i, %c1 : index
      %7 = memref.load %A[%6, %j] : memref<?x?xf32>
      %8 = arith.negf %7 : f32
      %9 = arith.addi %i, %c2 : index
      memref.store %8, %A[%9, %j] : memref<?x?xf32>
    }
  }
  scf.for %i = %2 to %n step %c1 {
    scf.for %j = %c0 to %m step %c1 {
      %10 = memref.load %A[%i, %j] : memref<?x?xf32>
      %11 = arith.negf %10 : f32
      %12 = arith.addi %i, %c1 : index
      memref.store %11, %A[%12, %j] : memref<?x?xf32>
    }
  }
  return
}

// wrong
func.func @copies_swapped(%n: index, %m: index, %A: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %0 = arith.maxsi %n, %c0 : index
  %1 = arith.divsi %0, %c2 : index
  %2 = arith.muli %1, %c2 : index
  scf.for %i = %c0 to %2 step %c2 {
    scf.for %j = %c0 to %m step %c1 {
      %3 = arith.addi %i, %c1 : index
      %4 = memref.load %A[%3, %j] : memref<?x?xf32>
      %5 = arith.negf %4 : f32
      %6 = arith.addi %i, %c2 : index
      memref.store %5, %A[%6, %j] : memref<?x?xf32>
      %7 = memref.load %A[%i, %j] : memref<?x?xf32>
      %8 = arith.negf %7 : f32
      %9 = arith.addi %i, %c1 : index
      memref.store %8, %A[%9, %j] : memref<?x?xf32>
    }
  }
  scf.for %i = %2 to %n step %c1 {
    scf.for %j = %c0 to %m step %c1 {
      %10 = memref.load %A[%i, %j] : memref<?x?xf32>
      %11 = arith.negf %10 : f32
      %12 = arith.addi %i, %c1 : index
      memref.store %11, %A[%12, %j] : memref<?x?xf32>
    }
  }
  return
}

// wrong
func.func @no_remainder(%n: index, %m: index, %A: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %0 = arith.maxsi %n, %c0 : index
  %1 = arith.divsi %0, %c2 : index
  %2 = arith.muli %1, %c2 : index
  scf.for %i = %c0 to %2 step %c2 {
    scf.for %j = %c0 to %m step %c1 {
      %3 = memref.load %A[%i, %j] : memref<?x?xf32>
      %4 = arith.negf %3 : f32
      %5 = arith.addi %i, %c1 : index
      memref.store %4, %A[%5, %j] : memref<?x?xf32>
      %6 = arith.addi %i, %c1 : index
      %7 = memref.load %A[%6, %j] : memref<?x?xf32>
      %8 = arith.negf %7 : f32
      %9 = arith.addi %i, %c2 : index
      memref.store %8, %A[%9, %j] : memref<?x?xf32>
    }
  }
  return
}
