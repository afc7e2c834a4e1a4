// RUN: mlir-opt %s --canonicalize

func.func @top_rows(%packed: tensor<?x1x2xi8>, %to: tensor<?x2xi8>, %rows: index) -> tensor<?x2xi8> {
  %all = linalg.unpack %packed inner_dims_pos = [1] inner_tiles = [2] into %to : tensor<?x1x2xi8> -> tensor<?x2xi8>
  %top = tensor.extract_slice %all[0, 0] [%rows, 2] [1, 1] : tensor<?x2xi8> to tensor<?x2xi8>
  return %top : tensor<?x2xi8>
}
