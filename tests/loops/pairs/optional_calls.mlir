func.func private @next(i32) -> (i32)

func.func @source(%n: index, %c: i1, %x: i32) -> (i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%1 = %x) -> (i32) {
    %2 = scf.if %c -> (i32) {
      %3 = func.call @next(%1) : (i32) -> (i32)
      scf.yield %3 : i32
    } else {
      scf.yield %1 : i32
    }
    scf.yield %2 : i32
  }
  return %0 : i32
}

// proved by affine induction
func.func @unrolled(%n: index, %c: i1, %x: i32) -> (i32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %0 = arith.maxsi %n, %c0 : index
  %1 = arith.divsi %0, %c2 : index
  %2 = arith.muli %1, %c2 : index
  %3 = scf.for %i = %c0 to %2 step %c2 iter_args(%4 = %x) -> (i32) {
    %5 = scf.if %c -> (i32) {
      %6 = func.call @next(%4) : (i32) -> (i32)
      scf.yield %6 : i32
    } else {
      scf.yield %4 : i32
    }
    %7 = scf.if %c -> (i32) {
      %8 = func.call @next(%5) : (i32) -> (i32)
      scf.yield %8 : i32
    } else {
      scf.yield %5 : i32
    }
    scf.yield %7 : i32
  }
  %9 = scf.for %i = %2 to %n step %c1 iter_args(%10 = %3) -> (i32) {
    %11 = scf.if %c -> (i32) {
      %12 = func.call @next(%10) : (i32) -> (i32)
      scf.yield %12 : i32
    } else {
      scf.yield %10 : i32
    }
    scf.yield %11 : i32
  }
  return %9 : i32
}

// wrong
func.func @one_copy_unguarded(%n: index, %c: i1, %x: i32) -> (i32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %0 = arith.maxsi %n, %c0 : index
  %1 = arith.divsi %0, %c2 : index
  %2 = arith.muli %1, %c2 : index
  %3 = scf.for %i = %c0 to %2 step %c2 iter_args(%4 = %x) -> (i32) {
    %5 = scf.if %c -> (i32) {
      %6 = func.call @next(%4) : (i32) -> (i32)
      scf.yield %6 : i32
    } else {
      scf.yield %4 : i32
    }
    %7 = func.call @next(%5) : (i32) -> (i32)
    scf.yield %7 : i32
  }
  %8 = scf.for %i = %2 to %n step %c1 iter_args(%9 = %3) -> (i32) {
    %10 = scf.if %c -> (i32) {
      %11 = func.call @next(%9) : (i32) -> (i32)
      scf.yield %11 : i32
    } else {
      scf.yield %9 : i32
    }
    scf.yield %10 : i32
  }
  return %8 : i32
}
