// RUN: mlir-opt %s --arith-emulate-wide-int=widest-int-supported=32

func.func @widened(%x: i32) -> index {
  %wide = arith.extui %x : i32 to i64
  %r = arith.index_cast %wide : i64 to index
  return %r : index
}
