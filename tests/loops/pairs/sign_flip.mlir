func.func @source(%n: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> i32 {
    %t = arith.subi %zero, %s : i32
    scf.yield %t : i32
  }
  return %r : i32
}

// proved by alternation
func.func @by_parity(%n: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %trips = arith.maxsi %n, %c0 : index
  %odd = arith.index_cast %trips : index to i1
  %negated = arith.subi %zero, %x : i32
  %r = arith.select %odd, %negated, %x : i32
  return %r : i32
}

// wrong
func.func @flipped_once(%n: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %runs = arith.cmpi sgt, %n, %c0 : index
  %negated = arith.subi %zero, %x : i32
  %r = arith.select %runs, %negated, %x : i32
  return %r : i32
}
