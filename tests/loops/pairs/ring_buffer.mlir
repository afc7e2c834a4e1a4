func.func private @use(index)

func.func @source(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = arith.remui %i, %c3 : index
    func.call @use(%0) : (index) -> ()
  }
  return
}

// proved by cyclic counter
func.func @counter(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%1 = %c0) -> (index) {
    func.call @use(%1) : (index) -> ()
    %2 = arith.cmpi eq, %1, %c2 : index
    %3 = arith.addi %1, %c1 : index
    %4 = arith.select %2, %c0, %3 : index
    scf.yield %4 : index
  }
  return
}

// wrong
func.func @wraps_late(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%1 = %c0) -> (index) {
    func.call @use(%1) : (index) -> ()
    %2 = arith.cmpi eq, %1, %c3 : index
    %3 = arith.addi %1, %c1 : index
    %4 = arith.select %2, %c0, %3 : index
    scf.yield %4 : index
  }
  return
}

// wrong
func.func @wraps_to_one(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%1 = %c0) -> (index) {
    func.call @use(%1) : (index) -> ()
    %2 = arith.cmpi eq, %1, %c2 : index
    %3 = arith.addi %1, %c1 : index
    %4 = arith.select %2, %c1, %3 : index
    scf.yield %4 : index
  }
  return
}

// wrong
func.func @backwards(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%1 = %c0) -> (index) {
    func.call @use(%1) : (index) -> ()
    %2 = arith.cmpi eq, %1, %c0 : index
    %3 = arith.subi %1, %c1 : index
    %4 = arith.select %2, %c2, %3 : index
    scf.yield %4 : index
  }
  return
}
