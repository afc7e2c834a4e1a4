func.func @source(%A: memref<?x?xi32>, %sum: memref<i64>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %A, %c0 : memref<?x?xi32>
  %m = memref.dim %A, %c1 : memref<?x?xi32>
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %m step %c1 {
      %0 = memref.load %A[%i, %j] : memref<?x?xi32>
      %1 = memref.load %sum[] : memref<i64>
      %2 = arith.extsi %0 : i32 to i64
      %3 = arith.addi %1, %2 : i64
      memref.store %3, %sum[] : memref<i64>
      memref.store %x, %A[%i, %j] : memref<?x?xi32>
    }
  }
  return
}

// proved by commuting updates
func.func @swapped(%A: memref<?x?xi32>, %sum: memref<i64>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %A, %c0 : memref<?x?xi32>
  %m = memref.dim %A, %c1 : memref<?x?xi32>
  scf.for %j = %c0 to %m step %c1 {
    scf.for %i = %c0 to %n step %c1 {
      %0 = memref.load %A[%i, %j] : memref<?x?xi32>
      %1 = memref.load %sum[] : memref<i64>
      %2 = arith.extsi %0 : i32 to i64
      %3 = arith.addi %1, %2 : i64
      memref.store %3, %sum[] : memref<i64>
      memref.store %x, %A[%i, %j] : memref<?x?xi32>
    }
  }
  return
}
