// RUN: mlir-opt %s --scf-for-loop-peeling=peel-front=true

func.func @trips(%to: index) -> i32 {
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %from = arith.constant 0 : index
  %step = arith.constant 3 : index
  %r = scf.for %i = %from to %to step %step iter_args(%n = %none) -> i32 {
    %more = arith.addi %n, %one : i32
    scf.yield %more : i32
  }
  return %r : i32
}
