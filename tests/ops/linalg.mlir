func.func @pointwise(%a: tensor<3x2xi8>, %b: tensor<3xi8>, %c: i8, %out: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> ()>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b, %c : tensor<3x2xi8>, tensor<3xi8>, i8) outs(%out : tensor<2x3xi8>) {
  ^bb0(%x: i8, %y: i8, %z: i8, %acc: i8):
    %v = arith.subi %x, %y : i8
    %w = arith.muli %v, %z : i8
    linalg.yield %w : i8
  } -> tensor<2x3xi8>
  return %r : tensor<2x3xi8>
}

func.func @indices(%out: tensor<?x3xindex>) -> tensor<?x3xindex> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>], iterator_types = ["parallel", "parallel"]}
      outs(%out : tensor<?x3xindex>) {
  ^bb0(%acc: index):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %v = arith.subi %i, %j : index
    linalg.yield %v : index
  } -> tensor<?x3xindex>
  return %r : tensor<?x3xindex>
}

func.func @outer_reduction(%a: tensor<?x2xi8>, %out: tensor<2xi8>) -> tensor<2xi8> {
  %r = linalg.generic {indexing_maps = [affine_map<(k, i) -> (k, i)>, affine_map<(k, i) -> (i)>], iterator_types = ["reduction", "parallel"]}
      ins(%a : tensor<?x2xi8>) outs(%out : tensor<2xi8>) {
  ^bb0(%x: i8, %acc: i8):
    %v = arith.addi %acc, %x : i8
    linalg.yield %v : i8
  } -> tensor<2xi8>
  return %r : tensor<2xi8>
}

func.func @ordered_reduction(%a: tensor<2x3xi8>, %out: tensor<i8>) -> tensor<i8> {
  %r = linalg.generic {indexing_maps = [affine_map<(k, l) -> (l, k)>, affine_map<(k, l) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%a : tensor<2x3xi8>) outs(%out : tensor<i8>) {
  ^bb0(%x: i8, %acc: i8):
    %v = arith.subi %x, %acc : i8
    linalg.yield %v : i8
  } -> tensor<i8>
  return %r : tensor<i8>
}

func.func @compound_input(%a: tensor<5xi8>, %b: tensor<2xi8>, %out: tensor<3xi8>) -> tensor<3xi8> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i * -2 + 4)>, affine_map<(i) -> (i floordiv 2)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a, %b : tensor<5xi8>, tensor<2xi8>) outs(%out : tensor<3xi8>) {
  ^bb0(%x: i8, %y: i8, %acc: i8):
    %v = arith.subi %x, %y : i8
    linalg.yield %v : i8
  } -> tensor<3xi8>
  return %r : tensor<3xi8>
}

func.func @constant_output(%a: tensor<2xi8>, %out: tensor<3x2xi8>) -> tensor<3x2xi8> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (1, i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<2xi8>) outs(%out : tensor<3x2xi8>) {
  ^bb0(%x: i8, %acc: i8):
    %v = arith.addi %acc, %x : i8
    linalg.yield %v : i8
  } -> tensor<3x2xi8>
  return %r : tensor<3x2xi8>
}

func.func @diagonal_output(%a: tensor<2xi8>, %out: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<2xi8>) outs(%out : tensor<2x2xi8>) {
  ^bb0(%x: i8, %acc: i8):
    %v = arith.addi %acc, %x : i8
    linalg.yield %v : i8
  } -> tensor<2x2xi8>
  return %r : tensor<2x2xi8>
}

func.func @overlapping_output(%a: tensor<2x3xi8>, %out: tensor<4xi8>) -> tensor<4xi8> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i + k)>], iterator_types = ["reduction", "reduction"]}
      ins(%a : tensor<2x3xi8>) outs(%out : tensor<4xi8>) {
  ^bb0(%x: i8, %acc: i8):
    %v = arith.addi %acc, %x : i8
    linalg.yield %v : i8
  } -> tensor<4xi8>
  return %r : tensor<4xi8>
}

func.func @transposed_outputs(%a: tensor<2x3xi8>, %out: tensor<2x3xi8>, %out1: tensor<3x2xi8>) -> (tensor<2x3xi8>, tensor<3x2xi8>) {
  %r, %s = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>], iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<2x3xi8>) outs(%out, %out1 : tensor<2x3xi8>, tensor<3x2xi8>) {
  ^bb0(%x: i8, %acc: i8, %acc1: i8):
    linalg.yield %acc1, %x : i8, i8
  } -> (tensor<2x3xi8>, tensor<3x2xi8>)
  return %r, %s : tensor<2x3xi8>, tensor<3x2xi8>
}

func.func @unlike_outputs(%a: tensor<2x3xi8>, %out: tensor<2x3xi8>, %out1: tensor<2xi8>) -> (tensor<2x3xi8>, tensor<2xi8>) {
  %r, %s = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<2x3xi8>) outs(%out, %out1 : tensor<2x3xi8>, tensor<2xi8>) {
  ^bb0(%x: i8, %acc: i8, %acc1: i8):
    %v = arith.addi %acc1, %x : i8
    linalg.yield %v, %v : i8, i8
  } -> (tensor<2x3xi8>, tensor<2xi8>)
  return %r, %s : tensor<2x3xi8>, tensor<2xi8>
}

func.func @buffers(%a: memref<?x2xi8>, %out: memref<2xi8>) {
  linalg.generic {indexing_maps = [affine_map<(k, i) -> (k, i)>, affine_map<(k, i) -> (i)>], iterator_types = ["reduction", "parallel"]}
      ins(%a : memref<?x2xi8>) outs(%out : memref<2xi8>) {
  ^bb0(%x: i8, %acc: i8):
    %v = arith.addi %acc, %x : i8
    linalg.yield %v : i8
  }
  return
}

func.func @buffer_window(%a: memref<4xi8>, %b: memref<2xi8>, %out: memref<3xi8>) {
  linalg.generic {indexing_maps = [affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a, %b : memref<4xi8>, memref<2xi8>) outs(%out : memref<3xi8>) {
  ^bb0(%x: i8, %y: i8, %acc: i8):
    %v = arith.addi %acc, %x : i8
    linalg.yield %v : i8
  }
  return
}

func.func @buffer_diagonal(%a: memref<2xi8>, %out: memref<2x2xi8>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%a : memref<2xi8>) outs(%out : memref<2x2xi8>) {
  ^bb0(%x: i8, %acc: i8):
    %v = arith.addi %acc, %x : i8
    linalg.yield %v : i8
  }
  return
}

func.func private @opaque(i8) -> i8

func.func @calls(%a: tensor<2xi8>, %out: tensor<2xi8>) -> tensor<2xi8> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["reduction"]}
      ins(%a : tensor<2xi8>) outs(%out : tensor<2xi8>) {
  ^bb0(%x: i8, %acc: i8):
    %v = func.call @opaque(%x) : (i8) -> i8
    linalg.yield %v : i8
  } -> tensor<2xi8>
  return %r : tensor<2xi8>
}

func.func @in_place(%a: memref<3xi8>) {
  linalg.mul ins(%a, %a : memref<3xi8>, memref<3xi8>) outs(%a : memref<3xi8>)
  return
}

func.func @map(%a: tensor<3xi8>, %b: tensor<3xi8>) -> tensor<3xi8> {
  %s = linalg.map { arith.subi } ins(%a, %b : tensor<3xi8>, tensor<3xi8>) outs(%a : tensor<3xi8>)
  %r = linalg.map ins(%s : tensor<3xi8>) outs(%b : tensor<3xi8>) (%x: i8, %unused: i8) {
    %v = arith.muli %x, %x : i8
    linalg.yield %v : i8
  }
  return %r : tensor<3xi8>
}

func.func @reduce(%a: tensor<2x2x3xi8>, %out: tensor<2xi8>) -> tensor<2xi8> {
  %r = linalg.reduce { arith.subi } ins(%a : tensor<2x2x3xi8>) outs(%out : tensor<2xi8>) dimensions = [0, 2]
  return %r : tensor<2xi8>
}

func.func @reduce_two(%a: tensor<3xi8>, %out: tensor<i8>) -> (tensor<i8>, tensor<i8>) {
  %r, %s = linalg.reduce ins(%a, %a : tensor<3xi8>, tensor<3xi8>) outs(%out, %out : tensor<i8>, tensor<i8>) dimensions = [0]
    (%x: i8, %y: i8, %low: i8, %high: i8) {
      %v = arith.minsi %x, %low : i8
      %w = arith.maxsi %y, %high : i8
      linalg.yield %v, %w : i8, i8
    }
  return %r, %s : tensor<i8>, tensor<i8>
}

func.func @transpose(%a: tensor<1x2x3xi8>, %out: tensor<2x3x1xi8>) -> tensor<2x3x1xi8> {
  %r = linalg.transpose ins(%a : tensor<1x2x3xi8>) outs(%out : tensor<2x3x1xi8>) permutation = [1, 2, 0]
  return %r : tensor<2x3x1xi8>
}

func.func @broadcast(%a: memref<3xi8>, %out: memref<2x3x?xi8>) {
  linalg.broadcast ins(%a : memref<3xi8>) outs(%out : memref<2x3x?xi8>) dimensions = [0, 2]
  return
}
