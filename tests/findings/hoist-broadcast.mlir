// RUN: mlir-opt %s --transform-interpreter

func.func @double_twice(%v: vector<2xi8>) -> vector<2xi8> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %r = scf.for %i = %zero to %two step %one iter_args(%all = %v) -> vector<2xi8> {
    %x = vector.extract %all[0] : i8 from vector<2xi8>
    %twice = arith.addi %x, %x : i8
    %spread = vector.broadcast %twice : i8 to vector<2xi8>
    scf.yield %spread : vector<2xi8>
  }
  return %r : vector<2xi8>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %found = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %made = transform.structured.hoist_redundant_vector_broadcasts %found : (!op) -> !op
    transform.yield
  }
}
