func.func @source(%n: index, %x: i32, %A: memref<?xi32>) -> i1 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %false) -> (i1) {
    %a = memref.load %A[%i] : memref<?xi32>
    %hit = arith.cmpi eq, %a, %x : i32
    %v = arith.ori %s, %hit : i1
    scf.yield %v : i1
  }
  return %r : i1
}

// proved by any or all
func.func @not_all_differ(%n: index, %x: i32, %A: memref<?xi32>) -> i1 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %true) -> (i1) {
    %a = memref.load %A[%i] : memref<?xi32>
    %hit = arith.cmpi ne, %a, %x : i32
    %v = arith.andi %s, %hit : i1
    scf.yield %v : i1
  }
  %any = arith.xori %r, %true : i1
  return %any : i1
}

// wrong
func.func @first_is_skipped(%n: index, %x: i32, %A: memref<?xi32>) -> i1 {
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%s = %true) -> (i1) {
    %a = memref.load %A[%i] : memref<?xi32>
    %hit = arith.cmpi ne, %a, %x : i32
    %v = arith.andi %s, %hit : i1
    scf.yield %v : i1
  }
  %any = arith.xori %r, %true : i1
  return %any : i1
}

// wrong
func.func @parity(%n: index, %x: i32, %A: memref<?xi32>) -> i1 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %false) -> (i1) {
    %a = memref.load %A[%i] : memref<?xi32>
    %hit = arith.cmpi eq, %a, %x : i32
    %v = arith.xori %s, %hit : i1
    scf.yield %v : i1
  }
  return %r : i1
}

// proved by any or all
func.func @leaves_early(%n: index, %x: i32, %A: memref<?xi32>) -> i1 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %false = arith.constant false
  %end, %r = scf.while (%i = %c0, %found = %false) : (index, i1) -> (index, i1) {
    %more = arith.cmpi slt, %i, %n : index
    %open = arith.xori %found, %true : i1
    %go = arith.andi %more, %open : i1
    scf.condition(%go) %i, %found : index, i1
  } do {
  ^bb0(%j: index, %unused: i1):
    %a = memref.load %A[%j] : memref<?xi32>
    %hit = arith.cmpi eq, %a, %x : i32
    %next = arith.addi %j, %c1 : index
    scf.yield %next, %hit : index, i1
  }
  return %r : i1
}

// wrong
func.func @leaves_before_the_last(%n: index, %x: i32, %A: memref<?xi32>) -> i1 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %false = arith.constant false
  %count = arith.maxsi %n, %c0 : index
  %last = arith.subi %count, %c1 : index
  %end, %r = scf.while (%i = %c0, %found = %false) : (index, i1) -> (index, i1) {
    %more = arith.cmpi slt, %i, %last : index
    %open = arith.xori %found, %true : i1
    %go = arith.andi %more, %open : i1
    scf.condition(%go) %i, %found : index, i1
  } do {
  ^bb0(%j: index, %unused: i1):
    %a = memref.load %A[%j] : memref<?xi32>
    %hit = arith.cmpi eq, %a, %x : i32
    %next = arith.addi %j, %c1 : index
    scf.yield %next, %hit : index, i1
  }
  return %r : i1
}
