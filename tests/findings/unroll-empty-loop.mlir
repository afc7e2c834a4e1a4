// RUN: mlir-opt %s --test-loop-unrolling=unroll-factor=2

func.func @trips(%from: index) -> i32 {
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %to = arith.constant 0 : index
  %step = arith.constant 2 : index
  %r = scf.for %i = %from to %to step %step iter_args(%n = %none) -> i32 {
    %more = arith.addi %n, %one : i32
    scf.yield %more : i32
  }
  return %r : i32
}
