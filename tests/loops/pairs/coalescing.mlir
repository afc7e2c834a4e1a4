func.func @source(%A: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %A, %c0 : memref<?x?xf32>
  %m = memref.dim %A, %c1 : memref<?x?xf32>
  %0 = arith.cmpi sgt, %n, %c0 : index
  scf.if %0 {
    %1 = arith.cmpi sgt, %m, %c0 : index
    scf.if %1 {
      scf.for %i = %c0 to %n step %c1 {
        scf.for %j = %c0 to %m step %c1 {
          %2 = memref.load %A[%i, %j] : memref<?x?xf32>
          %3 = memref.load %A[%i, %j] : memref<?x?xf32>
          %4 = arith.mulf %2, %3 : f32
          memref.store %4, %A[%i, %j] : memref<?x?xf32>
        }
      }
    }
  }
  return
}

// proved by reordering
func.func @coalesced(%A: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %A, %c0 : memref<?x?xf32>
  %m = memref.dim %A, %c1 : memref<?x?xf32>
  %0 = arith.cmpi sgt, %n, %c0 : index
  scf.if %0 {
    %1 = arith.cmpi sgt, %m, %c0 : index
    scf.if %1 {
      %2 = arith.muli %n, %m : index
      scf.for %k = %c0 to %2 step %c1 {
        %3 = arith.divsi %k, %m : index
        %4 = arith.remsi %k, %m : index
        %5 = memref.load %A[%3, %4] : memref<?x?xf32>
        %6 = arith.divsi %k, %m : index
        %7 = arith.remsi %k, %m : index
        %8 = memref.load %A[%6, %7] : memref<?x?xf32>
        %9 = arith.mulf %5, %8 : f32
        %10 = arith.divsi %k, %m : index
        %11 = arith.remsi %k, %m : index
        memref.store %9, %A[%10, %11] : memref<?x?xf32>
      }
    }
  }
  return
}

// wrong
func.func @wrong_divisor(%A: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %A, %c0 : memref<?x?xf32>
  %m = memref.dim %A, %c1 : memref<?x?xf32>
  %0 = arith.cmpi sgt, %n, %c0 : index
  scf.if %0 {
    %1 = arith.cmpi sgt, %m, %c0 : index
    scf.if %1 {
      %2 = arith.muli %n, %m : index
      scf.for %k = %c0 to %2 step %c1 {
        %3 = arith.divsi %k, %n : index
        %4 = arith.remsi %k, %n : index
        %5 = memref.load %A[%3, %4] : memref<?x?xf32>
        %6 = arith.divsi %k, %n : index
        %7 = arith.remsi %k, %n : index
        %8 = memref.load %A[%6, %7] : memref<?x?xf32>
        %9 = arith.mulf %5, %8 : f32
        %10 = arith.divsi %k, %n : index
        %11 = arith.remsi %k, %n : index
        memref.store %9, %A[%10, %11] : memref<?x?xf32>
      }
    }
  }
  return
}
