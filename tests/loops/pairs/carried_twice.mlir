func.func @source(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3_i32 = arith.constant 3 : i32
  %r, %copy = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x, %t = %x) -> (i32, i32) {
    %a = memref.load %A[%i] : memref<?xi32>
    %p = arith.muli %s, %c3_i32 : i32
    %q = arith.addi %p, %t : i32
    %v = arith.xori %q, %a : i32
    scf.yield %v, %v : i32, i32
  }
  return %r : i32
}

// proved by copy
func.func @without_the_copy(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4_i32 = arith.constant 4 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> (i32) {
    %a = memref.load %A[%i] : memref<?xi32>
    %p = arith.muli %s, %c4_i32 : i32
    %v = arith.xori %p, %a : i32
    scf.yield %v : i32
  }
  return %r : i32
}

// wrong
func.func @copy_starts_at_zero(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  %c3_i32 = arith.constant 3 : i32
  %r, %copy = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x, %t = %c0_i32) -> (i32, i32) {
    %a = memref.load %A[%i] : memref<?xi32>
    %p = arith.muli %s, %c3_i32 : i32
    %q = arith.addi %p, %t : i32
    %v = arith.xori %q, %a : i32
    scf.yield %v, %v : i32, i32
  }
  return %r : i32
}

// wrong
func.func @copy_lags(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3_i32 = arith.constant 3 : i32
  %r, %copy = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x, %t = %x) -> (i32, i32) {
    %a = memref.load %A[%i] : memref<?xi32>
    %p = arith.muli %s, %c3_i32 : i32
    %q = arith.addi %p, %t : i32
    %v = arith.xori %q, %a : i32
    scf.yield %v, %s : i32, i32
  }
  return %r : i32
}
