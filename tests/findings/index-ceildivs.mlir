// RUN: mlir-opt %s --convert-index-to-llvm

func.func @halved(%x: index) -> index {
  %two = index.constant 2
  %r = index.ceildivs %x, %two
  return %r : index
}
