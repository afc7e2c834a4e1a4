func.func @source(%n: index, %A: memref<?xf32>) {
  %c1 = arith.constant 1 : index
  scf.for %i = %c1 to %n step %c1 {
    %0 = arith.subi %i, %c1 : index
    %1 = memref.load %A[%0] : memref<?xf32>
    %2 = memref.load %A[%i] : memref<?xf32>
    %3 = arith.addf %1, %2 : f32
    memref.store %3, %A[%i] : memref<?xf32>
  }
  return
}

// proved by alignment
func.func @forwarded(%n: index, %A: memref<?xf32>) {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %0 = arith.cmpi sgt, %n, %c1 : index
  scf.if %0 {
    %1 = memref.load %A[%c0] : memref<?xf32>
    %s_2 = scf.for %i = %c1 to %n step %c1 iter_args(%s_3 = %1) -> (f32) {
      %4 = memref.load %A[%i] : memref<?xf32>
      %5 = arith.addf %s_3, %4 : f32
      memref.store %5, %A[%i] : memref<?xf32>
      scf.yield %5 : f32
    }
  }
  return
}

// wrong
func.func @all_from_the_first(%n: index, %A: memref<?xf32>) {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %0 = arith.cmpi sgt, %n, %c1 : index
  scf.if %0 {
    %1 = memref.load %A[%c0] : memref<?xf32>
    scf.for %i = %c1 to %n step %c1 {
      %2 = memref.load %A[%i] : memref<?xf32>
      %3 = arith.addf %1, %2 : f32
      memref.store %3, %A[%i] : memref<?xf32>
    }
  }
  return
}
