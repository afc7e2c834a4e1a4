// RUN: mlir-opt %s --test-loop-unrolling=unroll-factor=4

func.func @trips() -> i32 {
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %from = arith.constant 0 : i8
  %to = arith.constant 192 : i8
  %step = arith.constant 64 : i8
  %r = scf.for unsigned %i = %from to %to step %step iter_args(%n = %none) -> i32 : i8 {
    %more = arith.addi %n, %one : i32
    scf.yield %more : i32
  }
  return %r : i32
}
