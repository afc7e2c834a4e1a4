// RUN: mlir-opt %s --affine-data-copy-generate='generate-dma=false fast-mem-space=0'

func.func @odd_cells(%m: memref<4xi8>, %x: i8) {
  affine.for %i = 0 to 4 step 2 {
    affine.store %x, %m[%i + 1] : memref<4xi8>
  }
  return
}
