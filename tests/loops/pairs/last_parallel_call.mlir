func.func @source() {
  affine.parallel (%i) = (0) to (3) {
    vector.print str "open"
    vector.print %i : index
  }
  return
}

// wrong, in some orders
func.func @after_the_loop() {
  %c2 = arith.constant 2 : index
  affine.parallel (%i) = (0) to (3) {
    vector.print str "open"
    %early = arith.cmpi slt, %i, %c2 : index
    scf.if %early {
      vector.print %i : index
    }
  }
  vector.print %c2 : index
  return
}
