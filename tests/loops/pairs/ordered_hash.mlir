func.func @source(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3_i32 = arith.constant 3 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> (i32) {
    %a = memref.load %A[%i] : memref<?xi32>
    %p = arith.muli %s, %c3_i32 : i32
    %v = arith.xori %p, %a : i32
    scf.yield %v : i32
  }
  return %r : i32
}

// proved by alignment
func.func @padded_tiles(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c1 = arith.constant 1 : index
  %c3_i32 = arith.constant 3 : i32
  %r = scf.for %t = %c0 to %n step %c16 iter_args(%outer = %x) -> (i32) {
    %tile = scf.for %j = %c0 to %c16 step %c1 iter_args(%s = %outer) -> (i32) {
      %i = arith.addi %t, %j : index
      %go = arith.cmpi slt, %i, %n : index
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
    scf.yield %tile : i32
  }
  return %r : i32
}

// wrong from 16 trips on
func.func @padded_tiles_too_short(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c15 = arith.constant 15 : index
  %c1 = arith.constant 1 : index
  %c3_i32 = arith.constant 3 : i32
  %r = scf.for %t = %c0 to %n step %c16 iter_args(%outer = %x) -> (i32) {
    %tile = scf.for %j = %c0 to %c15 step %c1 iter_args(%s = %outer) -> (i32) {
      %i = arith.addi %t, %j : index
      %go = arith.cmpi slt, %i, %n : index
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
    scf.yield %tile : i32
  }
  return %r : i32
}

// proved by alignment
func.func @remainder_first(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %c3_i32 = arith.constant 3 : i32
  %count = arith.maxsi %n, %c0 : index
  %rest = arith.remsi %count, %c2 : index
  %head = scf.for %i = %c0 to %rest step %c1 iter_args(%s = %x) -> (i32) {
    %a = memref.load %A[%i] : memref<?xi32>
    %p = arith.muli %s, %c3_i32 : i32
    %v = arith.xori %p, %a : i32
    scf.yield %v : i32
  }
  %r = scf.for %i = %rest to %count step %c2 iter_args(%s = %head) -> (i32) {
    %a = memref.load %A[%i] : memref<?xi32>
    %p = arith.muli %s, %c3_i32 : i32
    %v = arith.xori %p, %a : i32
    %j = arith.addi %i, %c1 : index
    %a2 = memref.load %A[%j] : memref<?xi32>
    %p2 = arith.muli %v, %c3_i32 : i32
    %v2 = arith.xori %p2, %a2 : i32
    scf.yield %v2 : i32
  }
  return %r : i32
}

// wrong
func.func @remainder_repeated(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %c3_i32 = arith.constant 3 : i32
  %count = arith.maxsi %n, %c0 : index
  %rest = arith.remsi %count, %c2 : index
  %head = scf.for %i = %c0 to %rest step %c1 iter_args(%s = %x) -> (i32) {
    %a = memref.load %A[%i] : memref<?xi32>
    %p = arith.muli %s, %c3_i32 : i32
    %v = arith.xori %p, %a : i32
    scf.yield %v : i32
  }
  %r = scf.for %i = %c0 to %count step %c2 iter_args(%s = %head) -> (i32) {
    %a = memref.load %A[%i] : memref<?xi32>
    %p = arith.muli %s, %c3_i32 : i32
    %v = arith.xori %p, %a : i32
    %j = arith.addi %i, %c1 : index
    %a2 = memref.load %A[%j] : memref<?xi32>
    %p2 = arith.muli %v, %c3_i32 : i32
    %v2 = arith.xori %p2, %a2 : i32
    scf.yield %v2 : i32
  }
  return %r : i32
}
