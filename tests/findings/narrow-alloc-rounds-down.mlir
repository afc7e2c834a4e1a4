// RUN: mlir-opt %s --test-emulate-narrow-int=memref-load-bitwidth=8

func.func @keep(%n: index, %at: index, %x: i4) -> i4 {
  %m = memref.alloc(%n) : memref<?xi4>
  memref.store %x, %m[%at] : memref<?xi4>
  %y = memref.load %m[%at] : memref<?xi4>
  return %y : i4
}
