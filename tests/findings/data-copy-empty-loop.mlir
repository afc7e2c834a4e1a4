// RUN: mlir-opt %s --affine-data-copy-generate='generate-dma=false fast-mem-space=0'

func.func @never(%m: memref<2xi8>, %out: memref<i8>) {
  affine.for %i = 0 to -1 {
    %x = affine.load %m[2] : memref<2xi8>
    affine.store %x, %out[] : memref<i8>
  }
  return
}
