func.func @source(%n: index, %x: i32, %A: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1_i32 = arith.constant 1 : i32
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%1 = %x) -> (i32) {
    %2 = arith.muli %1, %1 : i32
    %3 = arith.addi %2, %c1_i32 : i32
    memref.store %3, %A[%c0] : memref<1xi32>
    scf.yield %3 : i32
  }
  return
}

// proved by last write
func.func @after_the_loop(%n: index, %x: i32, %A: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1_i32 = arith.constant 1 : i32
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%1 = %x) -> (i32) {
    %2 = arith.muli %1, %1 : i32
    %3 = arith.addi %2, %c1_i32 : i32
    scf.yield %3 : i32
  }
  %4 = arith.cmpi sgt, %n, %c0 : index
  scf.if %4 {
    memref.store %0, %A[%c0] : memref<1xi32>
  }
  return
}

// wrong
func.func @without_guard(%n: index, %x: i32, %A: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1_i32 = arith.constant 1 : i32
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%1 = %x) -> (i32) {
    %2 = arith.muli %1, %1 : i32
    %3 = arith.addi %2, %c1_i32 : i32
    scf.yield %3 : i32
  }
  memref.store %0, %A[%c0] : memref<1xi32>
  return
}
