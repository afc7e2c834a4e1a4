func.func @source(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> (i32) {
    %a = memref.load %A[%i] : memref<?xi32>
    %larger = arith.cmpi sgt, %a, %s : i32
    %v = arith.select %larger, %a, %s : i32
    scf.yield %v : i32
  }
  return %r : i32
}

// proved by reduction
func.func @reversed(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> (i32) {
    %last = arith.subi %n, %c1 : index
    %j = arith.subi %last, %i : index
    %a = memref.load %A[%j] : memref<?xi32>
    %larger = arith.cmpi sge, %a, %s : i32
    %v = arith.select %larger, %a, %s : i32
    scf.yield %v : i32
  }
  return %r : i32
}

// wrong
func.func @unsigned(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> (i32) {
    %last = arith.subi %n, %c1 : index
    %j = arith.subi %last, %i : index
    %a = memref.load %A[%j] : memref<?xi32>
    %larger = arith.cmpi ugt, %a, %s : i32
    %v = arith.select %larger, %a, %s : i32
    scf.yield %v : i32
  }
  return %r : i32
}

// wrong
func.func @smallest(%n: index, %x: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> (i32) {
    %last = arith.subi %n, %c1 : index
    %j = arith.subi %last, %i : index
    %a = memref.load %A[%j] : memref<?xi32>
    %larger = arith.cmpi slt, %a, %s : i32
    %v = arith.select %larger, %a, %s : i32
    scf.yield %v : i32
  }
  return %r : i32
}
