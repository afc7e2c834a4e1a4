// args: [2, 7]
func.func @empty(%small: i4, %x: i8) -> (i8, index) {
  %c1 = arith.constant 1 : index
  %n = arith.index_cast %small : i4 to index
  %e = tensor.empty(%n) : tensor<2x?xi8>
  %t = tensor.insert %x into %e[%c1, %c1] : tensor<2x?xi8>
  %y = tensor.extract %t[%c1, %c1] : tensor<2x?xi8>
  %d = tensor.dim %t, %c1 : tensor<2x?xi8>
  return %y, %d : i8, index
}

func.func @dimensions(%t: tensor<?x3xi8>, %at: index) -> (index, index) {
  %d = tensor.dim %t, %at : tensor<?x3xi8>
  %r = tensor.rank %t : tensor<?x3xi8>
  return %d, %r : index, index
}

func.func @splat(%x: f32, %n: index) -> tensor<?x2xf32> {
  %r = tensor.splat %x[%n] : tensor<?x2xf32>
  return %r : tensor<?x2xf32>
}

func.func @from_elements(%a: i8, %b: i8, %c: i8) -> tensor<2x2xi8> {
  %r = tensor.from_elements %a, %b, %c, %a : tensor<2x2xi8>
  return %r : tensor<2x2xi8>
}

func.func @generate(%n: index) -> tensor<2x?xindex> {
  %r = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    %d = arith.subi %i, %j : index
    tensor.yield %d : index
  } : tensor<2x?xindex>
  return %r : tensor<2x?xindex>
}

func.func @cast(%t: tensor<?x2xi8>) -> tensor<2x?xi8> {
  %r = tensor.cast %t : tensor<?x2xi8> to tensor<2x?xi8>
  return %r : tensor<2x?xi8>
}

// not run: MLIR cannot bufferize tensor.bitcast
func.func @bitcast(%t: tensor<2xi32>) -> tensor<2xf32> {
  %r = tensor.bitcast %t : tensor<2xi32> to tensor<2xf32>
  return %r : tensor<2xf32>
}

// args: [[[1, 2, 3], [4, 5, 6]], [3, 2]]
func.func @reshape(%t: tensor<2x3xi8>, %shape: tensor<2xindex>) -> tensor<?x?xi8> {
  %r = tensor.reshape %t(%shape) : (tensor<2x3xi8>, tensor<2xindex>) -> tensor<?x?xi8>
  return %r : tensor<?x?xi8>
}

// args: [[[1, 2, 3], [4, 5, 6]], [6]]
func.func @reshape_static(%t: tensor<2x3xi8>, %shape: tensor<1xi32>) -> tensor<6xi8> {
  %r = tensor.reshape %t(%shape) : (tensor<2x3xi8>, tensor<1xi32>) -> tensor<6xi8>
  return %r : tensor<6xi8>
}

func.func @collapse(%t: tensor<2x?x2x3xi8>) -> tensor<?x6xi8> {
  %r = tensor.collapse_shape %t [[0, 1], [2, 3]] : tensor<2x?x2x3xi8> into tensor<?x6xi8>
  return %r : tensor<?x6xi8>
}

// args: [[[1, 2], [3, 4], [5, 6], [7, 8], [9, 10], [11, 12]], 3]
func.func @expand(%t: tensor<?x2xi8>, %n: index) -> tensor<2x?x2xi8> {
  %r = tensor.expand_shape %t [[0, 1], [2]] output_shape [2, %n, 2] : tensor<?x2xi8> into tensor<2x?x2xi8>
  return %r : tensor<2x?x2xi8>
}

func.func @through_rank_zero(%t: tensor<1x1xi8>) -> tensor<1xi8> {
  %s = tensor.collapse_shape %t [] : tensor<1x1xi8> into tensor<i8>
  %r = tensor.expand_shape %s [] output_shape [1] : tensor<i8> into tensor<1xi8>
  return %r : tensor<1xi8>
}

// args: [[1, 2, 3, 4, 5], 1, 2, 3]
// args: [[1, 2, 3, 4, 5], 4, 3, -2]
func.func @extract_slice(%t: tensor<5xi8>, %offset: index, %size: index, %stride: index) -> tensor<?xi8> {
  %r = tensor.extract_slice %t[%offset] [%size] [%stride] : tensor<5xi8> to tensor<?xi8>
  return %r : tensor<?xi8>
}

func.func @extract_reduced(%t: tensor<2x3x4xi8>) -> tensor<1x2xi8> {
  %r = tensor.extract_slice %t[1, 2, 1] [1, 1, 2] [1, 1, 2] : tensor<2x3x4xi8> to tensor<1x2xi8>
  return %r : tensor<1x2xi8>
}

// args: [[8, 9], [1, 2, 3, 4, 5], 1, 2, 3]
// args: [[7, 8, 9], [1, 2, 3, 4, 5], 4, 3, -2]
func.func @insert_slice(%s: tensor<?xi8>, %t: tensor<5xi8>, %offset: index, %size: index, %stride: index) -> tensor<5xi8> {
  %r = tensor.insert_slice %s into %t[%offset] [%size] [%stride] : tensor<?xi8> into tensor<5xi8>
  return %r : tensor<5xi8>
}

func.func @insert_reduced(%s: tensor<2xi8>, %t: tensor<3x4xi8>) -> tensor<3x4xi8> {
  %r = tensor.insert_slice %s into %t[1, 0] [1, 2] [1, 3] : tensor<2xi8> into tensor<3x4xi8>
  return %r : tensor<3x4xi8>
}

func.func @parallel_insert_slice(%s: tensor<2xi8>, %t: tensor<3x4xi8>) -> tensor<3x4xi8> {
  %r = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<3x4xi8> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %out[%i, 1] [1, 2] [1, 2] : tensor<2xi8> into tensor<3x4xi8>
    }
  }
  return %r : tensor<3x4xi8>
}

func.func @pad(%t: tensor<2x2xindex>, %low: index) -> tensor<?x5xindex> {
  %r = tensor.pad %t nofold low[%low, 1] high[0, 2] {
  ^bb0(%i: index, %j: index):
    %d = arith.subi %i, %j : index
    tensor.yield %d : index
  } : tensor<2x2xindex> to tensor<?x5xindex>
  return %r : tensor<?x5xindex>
}

func.func @concat(%a: tensor<2x1xi8>, %b: tensor<2x?xi8>) -> tensor<2x?xi8> {
  %r = tensor.concat dim(1) %a, %b, %a : (tensor<2x1xi8>, tensor<2x?xi8>, tensor<2x1xi8>) -> tensor<2x?xi8>
  return %r : tensor<2x?xi8>
}

func.func @concat_static(%a: tensor<1x2xi8>, %b: tensor<2x2xi8>) -> tensor<3x2xi8> {
  %r = tensor.concat dim(0) %a, %b : (tensor<1x2xi8>, tensor<2x2xi8>) -> tensor<3x2xi8>
  return %r : tensor<3x2xi8>
}

// not run: MLIR has no lowering of tensor.gather
func.func @gather(%t: tensor<2x3xi8>, %at: tensor<2x1xindex>) -> tensor<2x2xi8> {
  %r = tensor.gather %t[%at] gather_dims([1]) : (tensor<2x3xi8>, tensor<2x1xindex>) -> tensor<2x2xi8>
  return %r : tensor<2x2xi8>
}

// not run: MLIR has no lowering of tensor.scatter
func.func @scatter(%s: tensor<2x2x1xi8>, %t: tensor<2x3xi8>, %at: tensor<2x1xindex>) -> tensor<2x3xi8> {
  %r = tensor.scatter %s into %t[%at] scatter_dims([1]) unique : (tensor<2x2x1xi8>, tensor<2x3xi8>, tensor<2x1xindex>) -> tensor<2x3xi8>
  return %r : tensor<2x3xi8>
}
