func.func @source(%n: index, %m: index, %A: memref<?x?xf32>, %S: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %m step %c1 {
      %0 = memref.load %S[%i] : memref<?xf32>
      %1 = memref.load %A[%i, %j] : memref<?x?xf32>
      %2 = arith.addf %0, %1 : f32
      memref.store %2, %S[%i] : memref<?xf32>
    }
  }
  return
}

// proved by cell by cell, where memrefs are distinct
func.func @in_a_register(%n: index, %m: index, %A: memref<?x?xf32>, %S: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = arith.cmpi sgt, %m, %c0 : index
  scf.if %0 {
    scf.for %i = %c0 to %n step %c1 {
      %1 = memref.load %S[%i] : memref<?xf32>
      %s_2 = scf.for %j = %c0 to %m step %c1 iter_args(%s_3 = %1) -> (f32) {
        %4 = memref.load %A[%i, %j] : memref<?x?xf32>
        %5 = arith.addf %s_3, %4 : f32
        scf.yield %5 : f32
      }
      memref.store %s_2, %S[%i] : memref<?xf32>
    }
  }
  return
}

// wrong
func.func @in_a_register_without_guard(%n: index, %m: index, %A: memref<?x?xf32>, %S: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = memref.load %S[%i] : memref<?xf32>
    %s_1 = scf.for %j = %c0 to %m step %c1 iter_args(%s_2 = %0) -> (f32) {
      %3 = memref.load %A[%i, %j] : memref<?x?xf32>
      %4 = arith.addf %s_2, %3 : f32
      scf.yield %4 : f32
    }
    memref.store %s_1, %S[%i] : memref<?xf32>
  }
  return
}
