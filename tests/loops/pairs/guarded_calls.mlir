func.func private @use(index)

func.func @source(%n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = arith.cmpi sge, %i, %m : index
    scf.if %0 {
      func.call @use(%i) : (index) -> ()
    }
  }
  return
}

// proved by guarded count
func.func @tighter_bound(%n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = arith.maxsi %m, %c0 : index
  scf.for %i = %0 to %n step %c1 {
    func.call @use(%i) : (index) -> ()
  }
  return
}

// wrong
func.func @may_start_below_zero(%n: index, %m: index) {
  %c1 = arith.constant 1 : index
  scf.for %i = %m to %n step %c1 {
    func.call @use(%i) : (index) -> ()
  }
  return
}

// wrong
func.func @strict_guard(%n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = arith.cmpi sgt, %i, %m : index
    scf.if %0 {
      func.call @use(%i) : (index) -> ()
    }
  }
  return
}
