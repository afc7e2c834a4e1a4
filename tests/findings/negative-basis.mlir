// RUN: mlir-opt %s --canonicalize

func.func @row(%i: index) -> index {
  %width = arith.constant -3 : index
  %r:2 = affine.delinearize_index %i into (4, %width) : index, index
  return %r#0 : index
}
