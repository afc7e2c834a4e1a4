func.func private @use(index)

func.func @source() {
  %n = arith.constant 20 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %n step %c1 {
    %left = arith.subi %c4, %i : index
    %q = arith.divui %c4, %left : index
    func.call @use(%q) : (index) -> ()
    %last = arith.cmpi eq, %i, %c3 : index
    scf.if %last {
      func.call @use(%c0) : (index) -> ()
      %undefined = arith.divui %c1, %c0 : index
    }
  }
  return
}

// wrong
func.func @other_last_call() {
  %n = arith.constant 20 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %n step %c1 {
    %left = arith.subi %c4, %i : index
    %q = arith.divui %c4, %left : index
    func.call @use(%q) : (index) -> ()
    %last = arith.cmpi eq, %i, %c3 : index
    scf.if %last {
      func.call @use(%c1) : (index) -> ()
      %undefined = arith.divui %c1, %c0 : index
    }
  }
  return
}
