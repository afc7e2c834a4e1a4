// RUN: mlir-opt %s --canonicalize

func.func @never(%t: tensor<?xi8>) -> tensor<?xi1> {
  %r = arith.cmpi ult, %t, %t : tensor<?xi8>
  return %r : tensor<?xi1>
}
