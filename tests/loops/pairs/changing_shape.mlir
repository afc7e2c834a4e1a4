func.func @source(%n: index, %t: tensor<?xi32>, %u: tensor<?xi32>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %t) -> tensor<?xi32> {
    scf.yield %u : tensor<?xi32>
  }
  %d = tensor.dim %r, %c0 : tensor<?xi32>
  return %d : index
}

// wrong
func.func @first_size(%n: index, %t: tensor<?xi32>, %u: tensor<?xi32>) -> index {
  %c0 = arith.constant 0 : index
  %d = tensor.dim %t, %c0 : tensor<?xi32>
  return %d : index
}
