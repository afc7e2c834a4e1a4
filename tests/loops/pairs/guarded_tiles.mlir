func.func private @use(index)
func.func private @ask() -> i1

func.func @source(%n: index, %size: index) -> i1 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c1000 = arith.constant 1000 : index
  %positive = arith.cmpi sgt, %size, %c0 : index
  %small = arith.cmpi slt, %size, %c1000 : index
  %full = arith.cmpi sge, %n, %size : index
  %fits = arith.andi %positive, %small : i1
  %go = arith.andi %fits, %full : i1
  scf.if %go {
    scf.for %j = %c0 to %c2 step %c1 {
      scf.for %tile = %c0 to %c2 step %c1 {
        %start = arith.muli %tile, %size : index
        %left = arith.subi %n, %start : index
        %count = arith.minsi %left, %size : index
        scf.for %k = %c0 to %count step %c1 {
          func.call @use(%k) : (index) -> ()
        }
      }
      %more = func.call @ask() : () -> i1
      scf.if %more {
        func.call @use(%j) : (index) -> ()
      }
    }
  }
  %answer = func.call @ask() : () -> i1
  return %answer : i1
}

// wrong
func.func @differs_at_a_negative_size(%n: index, %size: index) -> i1 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c1000 = arith.constant 1000 : index
  %positive = arith.cmpi sgt, %size, %c0 : index
  %small = arith.cmpi slt, %size, %c1000 : index
  %full = arith.cmpi sge, %n, %size : index
  %fits = arith.andi %positive, %small : i1
  %go = arith.andi %fits, %full : i1
  scf.if %go {
    scf.for %j = %c0 to %c2 step %c1 {
      scf.for %tile = %c0 to %c2 step %c1 {
        %start = arith.muli %tile, %size : index
        %left = arith.subi %n, %start : index
        %count = arith.minsi %left, %size : index
        scf.for %k = %c0 to %count step %c1 {
          func.call @use(%k) : (index) -> ()
        }
      }
      %more = func.call @ask() : () -> i1
      scf.if %more {
        func.call @use(%j) : (index) -> ()
      }
    }
  }
  %answer = func.call @ask() : () -> i1
  %rare = arith.constant -100 : index
  %usual = arith.cmpi ne, %size, %rare : index
  %r = arith.andi %answer, %usual : i1
  return %r : i1
}
