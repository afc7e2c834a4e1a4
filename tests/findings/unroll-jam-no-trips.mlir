// RUN: mlir-opt %s --transform-interpreter

func.func @nothing(%m: memref<index>) {
  %one = arith.constant 1 : index
  scf.for %i = %one to %one step %one {
    memref.store %i, %m[] : memref<index>
  }
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %found = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.unroll_and_jam %found {factor = 2} : !op
    transform.yield
  }
}
