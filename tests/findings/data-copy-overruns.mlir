// RUN: mlir-opt %s --affine-data-copy-generate='generate-dma=false fast-mem-space=0 skip-non-unit-stride-loops'

func.func @spread(%m: memref<4xi8>) {
  affine.for %i = 0 to 4 step 2 {
    affine.for %j = 0 to 4 step 2 {
      %x = affine.load %m[%i + 1] : memref<4xi8>
      affine.store %x, %m[%j + 1] : memref<4xi8>
    }
  }
  return
}
