func.func @source(%n: index, %a: i32, %b: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%front = %a, %back = %b) -> (i32, i32) {
    scf.yield %back, %front : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

// proved by alternation
func.func @by_parity(%n: index, %a: i32, %b: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %trips = arith.maxsi %n, %c0 : index
  %parity = arith.remsi %trips, %c2 : index
  %even = arith.cmpi eq, %parity, %c0 : index
  %front = arith.select %even, %a, %b : i32
  %back = arith.select %even, %b, %a : i32
  return %front, %back : i32, i32
}

// wrong
func.func @negative_counts_too(%n: index, %a: i32, %b: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %parity = arith.remsi %n, %c2 : index
  %even = arith.cmpi eq, %parity, %c0 : index
  %front = arith.select %even, %a, %b : i32
  %back = arith.select %even, %b, %a : i32
  return %front, %back : i32, i32
}
