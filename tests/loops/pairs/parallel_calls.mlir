func.func @source(%m: i16) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.index_castui %m : i16 to index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %even = arith.addi %i, %i : index
    %odd = arith.addi %even, %c1 : index
    vector.print %even : index
    vector.print %odd : index
  }
  return
}

// proved by affine induction
func.func @multiplied(%m: i16) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = arith.index_castui %m : i16 to index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %even = arith.muli %i, %c2 : index
    %odd = arith.addi %even, %c1 : index
    vector.print %even : index
    vector.print %odd : index
  }
  return
}

// wrong, in some orders
func.func @pairs_split(%m: i16) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.index_castui %m : i16 to index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    vector.print %i : index
  }
  %end = arith.addi %n, %n : index
  scf.for %i = %n to %end step %c1 {
    vector.print %i : index
  }
  return
}
