// RUN: mlir-opt %s --expand-strided-metadata

func.func @grid(%m: memref<?xi8>, %rows: index, %columns: index) -> memref<?x?xi8> {
  %r = memref.expand_shape %m [[0, 1]] output_shape [%rows, %columns] : memref<?xi8> into memref<?x?xi8>
  return %r : memref<?x?xi8>
}
