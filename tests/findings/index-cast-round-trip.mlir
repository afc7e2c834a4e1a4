// RUN: mlir-opt %s --canonicalize

func.func @low_byte(%x: index) -> index {
  %byte = arith.index_castui %x : index to i8
  %back = arith.index_castui %byte : i8 to index
  return %back : index
}
