func.func @pack(%a: tensor<3x1x4xi8>, %out: tensor<1x2x2x2x2xi8>, %padding: i8) -> tensor<1x2x2x2x2xi8> {
  %r = linalg.pack %a padding_value(%padding : i8) outer_dims_perm = [1, 2, 0] inner_dims_pos = [2, 0] inner_tiles = [2, 2]
    into %out : tensor<3x1x4xi8> -> tensor<1x2x2x2x2xi8>
  return %r : tensor<1x2x2x2x2xi8>
}

func.func @pack_whole_tiles(%a: tensor<2x6xi8>, %out: tensor<2x2x3xi8>) -> tensor<2x2x3xi8> {
  %r = linalg.pack %a inner_dims_pos = [1] inner_tiles = [3] into %out : tensor<2x6xi8> -> tensor<2x2x3xi8>
  return %r : tensor<2x2x3xi8>
}

func.func @unpack(%a: tensor<1x2x2x2x2xi8>, %out: tensor<3x1x4xi8>) -> tensor<3x1x4xi8> {
  %r = linalg.unpack %a outer_dims_perm = [1, 2, 0] inner_dims_pos = [2, 0] inner_tiles = [2, 2]
    into %out : tensor<1x2x2x2x2xi8> -> tensor<3x1x4xi8>
  return %r : tensor<3x1x4xi8>
}

func.func @softmax(%a: tensor<2x3xf32>, %out: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.softmax dimension(1) ins(%a : tensor<2x3xf32>) outs(%out : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
