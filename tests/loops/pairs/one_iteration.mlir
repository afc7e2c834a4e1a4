func.func @source(%n: index, %m: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3_i32 = arith.constant 3 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> (i32) {
    %go = arith.cmpi eq, %i, %m : index
    %g = scf.if %go -> (i32) {
      %a = memref.load %A[%i] : memref<?xi32>
      %p = arith.muli %s, %c3_i32 : i32
      %v = arith.xori %p, %a : i32
      scf.yield %v : i32
    } else {
      scf.yield %s : i32
    }
    scf.yield %g : i32
  }
  return %r : i32
}

// proved by guarded range
func.func @without_loop(%n: index, %m: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c3_i32 = arith.constant 3 : i32
  %above = arith.cmpi sge, %m, %c0 : index
  %below = arith.cmpi slt, %m, %n : index
  %go = arith.andi %above, %below : i1
  %r = scf.if %go -> (i32) {
    %a = memref.load %A[%m] : memref<?xi32>
    %p = arith.muli %x, %c3_i32 : i32
    %v = arith.xori %p, %a : i32
    scf.yield %v : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}

// wrong
func.func @not_the_first(%n: index, %m: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c3_i32 = arith.constant 3 : i32
  %above = arith.cmpi sgt, %m, %c0 : index
  %below = arith.cmpi slt, %m, %n : index
  %go = arith.andi %above, %below : i1
  %r = scf.if %go -> (i32) {
    %a = memref.load %A[%m] : memref<?xi32>
    %p = arith.muli %x, %c3_i32 : i32
    %v = arith.xori %p, %a : i32
    scf.yield %v : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}
