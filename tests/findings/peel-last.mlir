// RUN: mlir-opt %s --scf-for-loop-peeling

func.func @trips(%from: index, %to: index) -> i32 {
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %step = arith.constant 3 : index
  %r = scf.for %i = %from to %to step %step iter_args(%n = %none) -> i32 {
    %more = arith.addi %n, %one : i32
    scf.yield %more : i32
  }
  return %r : i32
}
