#matmul = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}
#dot = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> ()>],
  iterator_types = ["reduction", "reduction"]
}

func.func @reduce_add(%a: vector<3xi8>) -> i8 {
  %r = vector.reduction <add>, %a : vector<3xi8> into i8
  return %r : i8
}

func.func @reduce_mul(%a: vector<3xi8>) -> i8 {
  %r = vector.reduction <mul>, %a : vector<3xi8> into i8
  return %r : i8
}

func.func @reduce_minsi(%a: vector<3xi8>) -> i8 {
  %r = vector.reduction <minsi>, %a : vector<3xi8> into i8
  return %r : i8
}

func.func @reduce_minui(%a: vector<3xi8>) -> i8 {
  %r = vector.reduction <minui>, %a : vector<3xi8> into i8
  return %r : i8
}

func.func @reduce_maxsi(%a: vector<3xi8>) -> i8 {
  %r = vector.reduction <maxsi>, %a : vector<3xi8> into i8
  return %r : i8
}

func.func @reduce_maxui(%a: vector<3xi8>) -> i8 {
  %r = vector.reduction <maxui>, %a : vector<3xi8> into i8
  return %r : i8
}

func.func @reduce_and(%a: vector<3xi8>) -> i8 {
  %r = vector.reduction <and>, %a : vector<3xi8> into i8
  return %r : i8
}

func.func @reduce_or(%a: vector<3xi8>) -> i8 {
  %r = vector.reduction <or>, %a : vector<3xi8> into i8
  return %r : i8
}

func.func @reduce_xor(%a: vector<3xi8>) -> i8 {
  %r = vector.reduction <xor>, %a : vector<3xi8> into i8
  return %r : i8
}

func.func @reduce_float_add(%a: vector<3xf32>, %b: f32) -> f32 {
  %r = vector.reduction <add>, %a, %b : vector<3xf32> into f32
  return %r : f32
}

func.func @reduce_float_mul(%a: vector<3xf32>, %b: f32) -> f32 {
  %r = vector.reduction <mul>, %a, %b : vector<3xf32> into f32
  return %r : f32
}

func.func @reduce_float_minimumf(%a: vector<3xf32>, %b: f32) -> f32 {
  %r = vector.reduction <minimumf>, %a, %b : vector<3xf32> into f32
  return %r : f32
}

func.func @reduce_float_maximumf(%a: vector<3xf32>, %b: f32) -> f32 {
  %r = vector.reduction <maximumf>, %a, %b : vector<3xf32> into f32
  return %r : f32
}

func.func @reduce_float_minnumf(%a: vector<3xf32>, %b: f32) -> f32 {
  %r = vector.reduction <minnumf>, %a, %b : vector<3xf32> into f32
  return %r : f32
}

func.func @reduce_float_maxnumf(%a: vector<3xf32>, %b: f32) -> f32 {
  %r = vector.reduction <maxnumf>, %a, %b : vector<3xf32> into f32
  return %r : f32
}

func.func @reduce_in_any_order(%a: vector<4xf32>) -> f32 {
  %r = vector.reduction <add>, %a fastmath<reassoc> : vector<4xf32> into f32
  return %r : f32
}

func.func @masked_reduction(%a: vector<3xi8>, %b: vector<3xi1>) -> i8 {
  %r = vector.mask %b { vector.reduction <minsi>, %a : vector<3xi8> into i8 } : vector<3xi1> -> i8
  return %r : i8
}

func.func @multi_reduction(%a: vector<2x3x2xi8>, %b: vector<3xi8>) -> vector<3xi8> {
  %r = vector.multi_reduction <add>, %a, %b [0, 2] : vector<2x3x2xi8> to vector<3xi8>
  return %r : vector<3xi8>
}

func.func @multi_reduction_to_scalar(%a: vector<2x2xi8>, %b: i8) -> i8 {
  %r = vector.multi_reduction <maxui>, %a, %b [0, 1] : vector<2x2xi8> to i8
  return %r : i8
}

func.func @masked_multi_reduction(%a: vector<2x3xi8>, %b: vector<2xi8>, %c: vector<2x3xi1>) -> vector<2xi8> {
  %r = vector.mask %c { vector.multi_reduction <mul>, %a, %b [1] : vector<2x3xi8> to vector<2xi8> } : vector<2x3xi1> -> vector<2xi8>
  return %r : vector<2xi8>
}

func.func @scan_inclusive(%a: vector<3x3xi8>, %b: vector<3xi8>) -> (vector<3x3xi8>, vector<3xi8>) {
  %r:2 = vector.scan <add>, %a, %b {inclusive = true, reduction_dim = 0} : vector<3x3xi8>, vector<3xi8>
  return %r#0, %r#1 : vector<3x3xi8>, vector<3xi8>
}

func.func @scan_exclusive(%a: vector<3x3xi8>, %b: vector<3xi8>) -> (vector<3x3xi8>, vector<3xi8>) {
  %r:2 = vector.scan <add>, %a, %b {inclusive = false, reduction_dim = 1} : vector<3x3xi8>, vector<3xi8>
  return %r#0, %r#1 : vector<3x3xi8>, vector<3xi8>
}

func.func @matmul(%a: vector<2x3xf32>, %b: vector<3x2xf32>, %c: vector<2x2xf32>) -> vector<2x2xf32> {
  %r = vector.contract #matmul %a, %b, %c : vector<2x3xf32>, vector<3x2xf32> into vector<2x2xf32>
  return %r : vector<2x2xf32>
}

// not run: the default lowering cannot widen
func.func @matmul_widens(%a: vector<2x3xi8>, %b: vector<3x2xi8>, %c: vector<2x2xi32>) -> vector<2x2xi32> {
  %r = vector.contract #matmul %a, %b, %c : vector<2x3xi8>, vector<3x2xi8> into vector<2x2xi32>
  return %r : vector<2x2xi32>
}

func.func @dot(%a: vector<2x3xi8>, %b: vector<3x2xi8>, %c: i8) -> i8 {
  %r = vector.contract #dot %a, %b, %c : vector<2x3xi8>, vector<3x2xi8> into i8
  return %r : i8
}

func.func @masked_matmul(%a: vector<2x3xi8>, %b: vector<3x2xi8>, %c: vector<2x2xi8>, %d: vector<2x2x3xi1>) -> vector<2x2xi8> {
  %r = vector.mask %d { vector.contract #matmul %a, %b, %c : vector<2x3xi8>, vector<3x2xi8> into vector<2x2xi8> } : vector<2x2x3xi1> -> vector<2x2xi8>
  return %r : vector<2x2xi8>
}

func.func @fma(%a: vector<2xf32>, %b: vector<2xf32>, %c: vector<2xf32>) -> vector<2xf32> {
  %r = vector.fma %a, %b, %c : vector<2xf32>
  return %r : vector<2xf32>
}

func.func @outerproduct(%a: vector<2xi8>, %b: vector<3xi8>) -> vector<2x3xi8> {
  %r = vector.outerproduct %a, %b : vector<2xi8>, vector<3xi8>
  return %r : vector<2x3xi8>
}

// args: [[4097.0], [4097.0, 3.0], [[-16785408.0, 1.0]]]
func.func @outerproduct_is_fused(%a: vector<1xf32>, %b: vector<2xf32>, %c: vector<1x2xf32>) -> vector<1x2xf32> {
  %r = vector.outerproduct %a, %b, %c : vector<1xf32>, vector<2xf32>
  return %r : vector<1x2xf32>
}

func.func @axpy_maximum(%a: vector<2xi8>, %b: i8, %c: vector<2xi8>) -> vector<2xi8> {
  %r = vector.outerproduct %a, %b, %c {kind = #vector.kind<maxsi>} : vector<2xi8>, i8
  return %r : vector<2xi8>
}

func.func @masked_outerproduct(%a: vector<2xi8>, %b: vector<2xi8>, %c: vector<2x2xi8>, %d: vector<2x2xi1>) -> vector<2x2xi8> {
  %r = vector.mask %d { vector.outerproduct %a, %b, %c : vector<2xi8>, vector<2xi8> } : vector<2x2xi1> -> vector<2x2xi8>
  return %r : vector<2x2xi8>
}

func.func @empty_mask(%a: vector<3xi8>, %b: vector<3xi8>, %c: vector<3xi1>) -> vector<3xi8> {
  %r = vector.mask %c, %b { vector.yield %a : vector<3xi8> } : vector<3xi1> -> vector<3xi8>
  return %r : vector<3xi8>
}
