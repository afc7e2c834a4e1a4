func.func @source(%flag: memref<i32>) {
  %zero = arith.constant 0 : i32
  scf.while : () -> () {
    %v = memref.atomic_rmw ori %zero, %flag[] : (i32, memref<i32>) -> i32
    %wait = arith.cmpi eq, %v, %zero : i32
    scf.condition(%wait)
  } do {
    scf.yield
  }
  return
}

// proved by lockstep
func.func @swapped_test(%flag: memref<i32>) {
  %zero = arith.constant 0 : i32
  scf.while : () -> () {
    %v = memref.atomic_rmw ori %zero, %flag[] : (i32, memref<i32>) -> i32
    %wait = arith.cmpi eq, %zero, %v : i32
    scf.condition(%wait)
  } do {
    scf.yield
  }
  return
}

// wrong, beside another thread
func.func @plain_load(%flag: memref<i32>) {
  %zero = arith.constant 0 : i32
  scf.while : () -> () {
    %v = memref.load %flag[] : memref<i32>
    %wait = arith.cmpi eq, %v, %zero : i32
    scf.condition(%wait)
  } do {
    scf.yield
  }
  return
}

// wrong, beside another thread
func.func @deleted(%flag: memref<i32>) {
  %zero = arith.constant 0 : i32
  return
}
