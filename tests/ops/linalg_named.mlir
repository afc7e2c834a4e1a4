func.func @exp(%a: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.exp ins(%a : tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @log(%a: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.log ins(%a : tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @abs(%a: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.abs ins(%a : tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @ceil(%a: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.ceil ins(%a : tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @floor(%a: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.floor ins(%a : tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @negf(%a: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.negf ins(%a : tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @reciprocal(%a: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.reciprocal ins(%a : tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @round(%a: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.round ins(%a : tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @sqrt(%a: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.sqrt ins(%a : tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @rsqrt(%a: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.rsqrt ins(%a : tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @square(%a: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.square ins(%a : tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @tanh(%a: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.tanh ins(%a : tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @erf(%a: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.erf ins(%a : tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @add_f32(%a: tensor<2xf32>, %b: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.add ins(%a, %b : tensor<2xf32>, tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @add_i8(%a: tensor<2xi8>, %b: tensor<2xi8>, %init: tensor<2xi8>) -> tensor<2xi8> {
  %r = linalg.add ins(%a, %b : tensor<2xi8>, tensor<2xi8>) outs(%init : tensor<2xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

func.func @add_i1(%a: tensor<2xi1>, %b: tensor<2xi1>, %init: tensor<2xi1>) -> tensor<2xi1> {
  %r = linalg.add ins(%a, %b : tensor<2xi1>, tensor<2xi1>) outs(%init : tensor<2xi1>) -> tensor<2xi1>
  return %r : tensor<2xi1>
}

func.func @sub_f32(%a: tensor<2xf32>, %b: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.sub ins(%a, %b : tensor<2xf32>, tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @sub_i8(%a: tensor<2xi8>, %b: tensor<2xi8>, %init: tensor<2xi8>) -> tensor<2xi8> {
  %r = linalg.sub ins(%a, %b : tensor<2xi8>, tensor<2xi8>) outs(%init : tensor<2xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

func.func @mul_f32(%a: tensor<2xf32>, %b: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.mul ins(%a, %b : tensor<2xf32>, tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @mul_i8(%a: tensor<2xi8>, %b: tensor<2xi8>, %init: tensor<2xi8>) -> tensor<2xi8> {
  %r = linalg.mul ins(%a, %b : tensor<2xi8>, tensor<2xi8>) outs(%init : tensor<2xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

func.func @mul_i1(%a: tensor<2xi1>, %b: tensor<2xi1>, %init: tensor<2xi1>) -> tensor<2xi1> {
  %r = linalg.mul ins(%a, %b : tensor<2xi1>, tensor<2xi1>) outs(%init : tensor<2xi1>) -> tensor<2xi1>
  return %r : tensor<2xi1>
}

func.func @div_f32(%a: tensor<2xf32>, %b: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.div ins(%a, %b : tensor<2xf32>, tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @div_i8(%a: tensor<2xi8>, %b: tensor<2xi8>, %init: tensor<2xi8>) -> tensor<2xi8> {
  %r = linalg.div ins(%a, %b : tensor<2xi8>, tensor<2xi8>) outs(%init : tensor<2xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

func.func @div_unsigned_i8(%a: tensor<2xi8>, %b: tensor<2xi8>, %init: tensor<2xi8>) -> tensor<2xi8> {
  %r = linalg.div_unsigned ins(%a, %b : tensor<2xi8>, tensor<2xi8>) outs(%init : tensor<2xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

func.func @max_f32(%a: tensor<2xf32>, %b: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.max ins(%a, %b : tensor<2xf32>, tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @max_i8(%a: tensor<2xi8>, %b: tensor<2xi8>, %init: tensor<2xi8>) -> tensor<2xi8> {
  %r = linalg.max ins(%a, %b : tensor<2xi8>, tensor<2xi8>) outs(%init : tensor<2xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

func.func @min_f32(%a: tensor<2xf32>, %b: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.min ins(%a, %b : tensor<2xf32>, tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @min_i8(%a: tensor<2xi8>, %b: tensor<2xi8>, %init: tensor<2xi8>) -> tensor<2xi8> {
  %r = linalg.min ins(%a, %b : tensor<2xi8>, tensor<2xi8>) outs(%init : tensor<2xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

func.func @powf_f32(%a: tensor<2xf32>, %b: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.powf ins(%a, %b : tensor<2xf32>, tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @select(%a: tensor<2xi1>, %b: tensor<2xf32>, %c: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.select ins(%a, %b, %c : tensor<2xi1>, tensor<2xf32>, tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @add_scalar(%a: tensor<2xi8>, %b: i8, %init: tensor<2xi8>) -> tensor<2xi8> {
  %r = linalg.add ins(%a, %b : tensor<2xi8>, i8) outs(%init : tensor<2xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

func.func @fill(%a: f32, %init: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %r = linalg.fill ins(%a : f32) outs(%init : tensor<?x2xf32>) -> tensor<?x2xf32>
  return %r : tensor<?x2xf32>
}

func.func @copy_i8_i32(%a: tensor<2xi8>, %init: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.copy ins(%a : tensor<2xi8>) outs(%init : tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

func.func @copy_unsigned_i8_i32(%a: tensor<2xi8>, %init: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%a : tensor<2xi8>) outs(%init : tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

func.func @copy_i8_f32(%a: tensor<2xi8>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.copy ins(%a : tensor<2xi8>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @copy_unsigned_i8_f32(%a: tensor<2xi8>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%a : tensor<2xi8>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @copy_f32_i8(%a: tensor<2xf32>, %init: tensor<2xi8>) -> tensor<2xi8> {
  %r = linalg.copy ins(%a : tensor<2xf32>) outs(%init : tensor<2xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

func.func @copy_unsigned_f32_i8(%a: tensor<2xf32>, %init: tensor<2xi8>) -> tensor<2xi8> {
  %r = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%a : tensor<2xf32>) outs(%init : tensor<2xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

func.func @copy_i32_i8(%a: tensor<2xi32>, %init: tensor<2xi8>) -> tensor<2xi8> {
  %r = linalg.copy ins(%a : tensor<2xi32>) outs(%init : tensor<2xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

func.func @copy_f32_f64(%a: tensor<2xf32>, %init: tensor<2xf64>) -> tensor<2xf64> {
  %r = linalg.copy ins(%a : tensor<2xf32>) outs(%init : tensor<2xf64>) -> tensor<2xf64>
  return %r : tensor<2xf64>
}

func.func @copy_f64_f32(%a: tensor<2xf64>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.copy ins(%a : tensor<2xf64>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @copy_index_i32(%a: tensor<2xindex>, %init: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.copy ins(%a : tensor<2xindex>) outs(%init : tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

func.func @elementwise_exp(%a: tensor<2xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%a : tensor<2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @elementwise_mapped(%a: tensor<3x2xi8>, %b: tensor<2xi8>, %init: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %r = linalg.elementwise kind=#linalg.elementwise_kind<max_unsigned> indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>] ins(%a, %b : tensor<3x2xi8>, tensor<2xi8>) outs(%init : tensor<2x3xi8>) -> tensor<2x3xi8>
  return %r : tensor<2x3xi8>
}

func.func @matmul_unsigned(%a: tensor<2x2xi8>, %b: tensor<2x2xi8>, %init: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : tensor<2x2xi8>, tensor<2x2xi8>) outs(%init : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

func.func @matmul_booleans(%a: tensor<2x2xi1>, %b: tensor<2x2xi1>, %init: tensor<2x2xi1>) -> tensor<2x2xi1> {
  %r = linalg.matmul ins(%a, %b : tensor<2x2xi1>, tensor<2x2xi1>) outs(%init : tensor<2x2xi1>) -> tensor<2x2xi1>
  return %r : tensor<2x2xi1>
}

// args: [[[1.0, 2.0]], [[3.0], [4.0]], [[0.5]]]
func.func @matmul_dynamic(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %init: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%init : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

func.func @matmul_mapped(%a: tensor<3x2xi8>, %b: tensor<3xi8>, %init: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %r = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k)>, affine_map<(m, n, k) -> (m, n)>] ins(%a, %b : tensor<3x2xi8>, tensor<3xi8>) outs(%init : tensor<2x2xi8>) -> tensor<2x2xi8>
  return %r : tensor<2x2xi8>
}

func.func @contract(%a: tensor<3x2xi8>, %b: tensor<2x3xi8>, %init: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.contract indexing_maps = [affine_map<(k, m, n) -> (k, m)>, affine_map<(k, m, n) -> (n, k)>, affine_map<(k, m, n) -> (n, m)>] ins(%a, %b : tensor<3x2xi8>, tensor<2x3xi8>) outs(%init : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

func.func @matmul(%a: tensor<2x3xi8>, %b: tensor<3x2xi8>, %init: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<2x3xi8>, tensor<3x2xi8>) outs(%init : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

func.func @batch_matmul(%a: tensor<2x2x3xi8>, %b: tensor<2x3x2xi8>, %init: tensor<2x2x2xi32>) -> tensor<2x2x2xi32> {
  %r = linalg.batch_matmul ins(%a, %b : tensor<2x2x3xi8>, tensor<2x3x2xi8>) outs(%init : tensor<2x2x2xi32>) -> tensor<2x2x2xi32>
  return %r : tensor<2x2x2xi32>
}

func.func @batch_reduce_matmul(%a: tensor<2x2x3xi8>, %b: tensor<2x3x2xi8>, %init: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.batch_reduce_matmul ins(%a, %b : tensor<2x2x3xi8>, tensor<2x3x2xi8>) outs(%init : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

func.func @dot(%a: tensor<3xi8>, %b: tensor<3xi8>, %init: tensor<i32>) -> tensor<i32> {
  %r = linalg.dot ins(%a, %b : tensor<3xi8>, tensor<3xi8>) outs(%init : tensor<i32>) -> tensor<i32>
  return %r : tensor<i32>
}

func.func @matvec(%a: tensor<2x3xi8>, %b: tensor<3xi8>, %init: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.matvec ins(%a, %b : tensor<2x3xi8>, tensor<3xi8>) outs(%init : tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

func.func @vecmat(%a: tensor<3xi8>, %b: tensor<3x2xi8>, %init: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.vecmat ins(%a, %b : tensor<3xi8>, tensor<3x2xi8>) outs(%init : tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

func.func @batch_matvec(%a: tensor<2x2x3xi8>, %b: tensor<2x3xi8>, %init: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.batch_matvec ins(%a, %b : tensor<2x2x3xi8>, tensor<2x3xi8>) outs(%init : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

func.func @batch_vecmat(%a: tensor<2x3xi8>, %b: tensor<2x3x2xi8>, %init: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.batch_vecmat ins(%a, %b : tensor<2x3xi8>, tensor<2x3x2xi8>) outs(%init : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

func.func @mmt4d(%a: tensor<2x2x2x2xi8>, %b: tensor<1x2x2x2xi8>, %init: tensor<2x1x2x2xi32>) -> tensor<2x1x2x2xi32> {
  %r = linalg.mmt4d ins(%a, %b : tensor<2x2x2x2xi8>, tensor<1x2x2x2xi8>) outs(%init : tensor<2x1x2x2xi32>) -> tensor<2x1x2x2xi32>
  return %r : tensor<2x1x2x2xi32>
}

func.func @batch_mmt4d(%a: tensor<1x2x2x2x2xi8>, %b: tensor<1x1x2x2x2xi8>, %init: tensor<1x2x1x2x2xi32>) -> tensor<1x2x1x2x2xi32> {
  %r = linalg.batch_mmt4d ins(%a, %b : tensor<1x2x2x2x2xi8>, tensor<1x1x2x2x2xi8>) outs(%init : tensor<1x2x1x2x2xi32>) -> tensor<1x2x1x2x2xi32>
  return %r : tensor<1x2x1x2x2xi32>
}

func.func @quantized_matmul(%a: tensor<2x3xi8>, %b: tensor<3x2xi8>, %c: i32, %d: i32, %init: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.quantized_matmul ins(%a, %b, %c, %d : tensor<2x3xi8>, tensor<3x2xi8>, i32, i32) outs(%init : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

func.func @quantized_batch_matmul(%a: tensor<2x2x3xi8>, %b: tensor<2x3x2xi8>, %c: i32, %d: i32, %init: tensor<2x2x2xi32>) -> tensor<2x2x2xi32> {
  %r = linalg.quantized_batch_matmul ins(%a, %b, %c, %d : tensor<2x2x3xi8>, tensor<2x3x2xi8>, i32, i32) outs(%init : tensor<2x2x2xi32>) -> tensor<2x2x2xi32>
  return %r : tensor<2x2x2xi32>
}
