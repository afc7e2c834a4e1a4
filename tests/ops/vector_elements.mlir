func.func @extract_scalar(%a: vector<2x3xi8>) -> i8 {
  %r = vector.extract %a[1, 2] : i8 from vector<2x3xi8>
  return %r : i8
}

func.func @extract_row(%a: vector<2x3xi8>) -> vector<3xi8> {
  %r = vector.extract %a[1] : vector<3xi8> from vector<2x3xi8>
  return %r : vector<3xi8>
}

func.func @extract_rank_0(%a: vector<i8>) -> i8 {
  %r = vector.extract %a[] : i8 from vector<i8>
  return %r : i8
}

// args: [[[1, 2, 3], [4, 5, 6]], 2]
func.func @extract_dynamic(%a: vector<2x3xi8>, %b: index) -> i8 {
  %r = vector.extract %a[1, %b] : i8 from vector<2x3xi8>
  return %r : i8
}

func.func @insert_scalar(%a: i8, %b: vector<2x3xi8>) -> vector<2x3xi8> {
  %r = vector.insert %a, %b[1, 0] : i8 into vector<2x3xi8>
  return %r : vector<2x3xi8>
}

func.func @insert_row(%a: vector<3xi8>, %b: vector<2x3xi8>) -> vector<2x3xi8> {
  %r = vector.insert %a, %b[1] : vector<3xi8> into vector<2x3xi8>
  return %r : vector<2x3xi8>
}

// args: [9, [1, 2, 3], 1]
func.func @insert_dynamic(%a: i8, %b: vector<3xi8>, %c: index) -> vector<3xi8> {
  %r = vector.insert %a, %b[%c] : i8 into vector<3xi8>
  return %r : vector<3xi8>
}

func.func @from_elements(%a: i8, %b: i8, %c: i8) -> vector<2x2xi8> {
  %r = vector.from_elements %a, %b, %b, %c : vector<2x2xi8>
  return %r : vector<2x2xi8>
}

func.func @to_elements(%a: vector<2x2xi8>) -> (i8, i8, i8, i8) {
  %r:4 = vector.to_elements %a : vector<2x2xi8>
  return %r#0, %r#1, %r#2, %r#3 : i8, i8, i8, i8
}

func.func @extract_slice(%a: vector<3x2x2xi8>) -> vector<2x1x2xi8> {
  %r = vector.extract_strided_slice %a {offsets = [1, 1], sizes = [2, 1], strides = [1, 1]} : vector<3x2x2xi8> to vector<2x1x2xi8>
  return %r : vector<2x1x2xi8>
}

func.func @insert_slice(%a: vector<1x2xi8>, %b: vector<2x2x3xi8>) -> vector<2x2x3xi8> {
  %r = vector.insert_strided_slice %a, %b {offsets = [1, 0, 1], strides = [1, 1]} : vector<1x2xi8> into vector<2x2x3xi8>
  return %r : vector<2x2x3xi8>
}

func.func @step() -> vector<5xindex> {
  %r = vector.step : vector<5xindex>
  return %r : vector<5xindex>
}

func.func @broadcast_scalar(%a: f32) -> vector<2x2xf32> {
  %r = vector.broadcast %a : f32 to vector<2x2xf32>
  return %r : vector<2x2xf32>
}

func.func @broadcast_stretch(%a: vector<2x1xi8>) -> vector<2x2x3xi8> {
  %r = vector.broadcast %a : vector<2x1xi8> to vector<2x2x3xi8>
  return %r : vector<2x2x3xi8>
}

func.func @transpose(%a: vector<2x3x4xi8>) -> vector<4x2x3xi8> {
  %r = vector.transpose %a, [2, 0, 1] : vector<2x3x4xi8> to vector<4x2x3xi8>
  return %r : vector<4x2x3xi8>
}

func.func @shape_cast_regroups(%a: vector<2x3x1x4xi8>) -> vector<3x2x2x2xi8> {
  %r = vector.shape_cast %a : vector<2x3x1x4xi8> to vector<3x2x2x2xi8>
  return %r : vector<3x2x2x2xi8>
}

func.func @shape_cast_rank_0(%a: vector<1x1xi8>) -> vector<i8> {
  %r = vector.shape_cast %a : vector<1x1xi8> to vector<i8>
  return %r : vector<i8>
}

func.func @shuffle_rows(%a: vector<2x2xi8>, %b: vector<1x2xi8>) -> vector<4x2xi8> {
  %r = vector.shuffle %a, %b [2, 0, 1, 2] : vector<2x2xi8>, vector<1x2xi8>
  return %r : vector<4x2xi8>
}

func.func @shuffle_poison(%a: vector<2xi8>, %b: vector<2xi8>) -> vector<3xi8> {
  %r = vector.shuffle %a, %b [3, -1, 0] : vector<2xi8>, vector<2xi8>
  return %r : vector<3xi8>
}

func.func @shuffle_rank_0(%a: vector<i8>, %b: vector<i8>) -> vector<2xi8> {
  %r = vector.shuffle %a, %b [1, 0] : vector<i8>, vector<i8>
  return %r : vector<2xi8>
}

func.func @interleave(%a: vector<2x2xi8>, %b: vector<2x2xi8>) -> vector<2x4xi8> {
  %r = vector.interleave %a, %b : vector<2x2xi8> -> vector<2x4xi8>
  return %r : vector<2x4xi8>
}

func.func @deinterleave(%a: vector<2x4xi8>) -> (vector<2x2xi8>, vector<2x2xi8>) {
  %r:2 = vector.deinterleave %a : vector<2x4xi8> -> vector<2x2xi8>
  return %r#0, %r#1 : vector<2x2xi8>, vector<2x2xi8>
}

func.func @bitcast_splits(%a: vector<2x2xi16>) -> vector<2x4xi8> {
  %r = vector.bitcast %a : vector<2x2xi16> to vector<2x4xi8>
  return %r : vector<2x4xi8>
}

func.func @bitcast_joins(%a: vector<4xi16>) -> vector<2xf32> {
  %r = vector.bitcast %a : vector<4xi16> to vector<2xf32>
  return %r : vector<2xf32>
}

func.func @bitcast_straddles(%a: vector<3xi16>) -> vector<2xi24> {
  %r = vector.bitcast %a : vector<3xi16> to vector<2xi24>
  return %r : vector<2xi24>
}

func.func @bitcast_bits(%a: vector<8xi1>) -> vector<2xi4> {
  %r = vector.bitcast %a : vector<8xi1> to vector<2xi4>
  return %r : vector<2xi4>
}

func.func @bitcast_same_width(%a: vector<2xf32>) -> vector<2xi32> {
  %r = vector.bitcast %a : vector<2xf32> to vector<2xi32>
  return %r : vector<2xi32>
}

// args: [1, 2]
// args: [-1, 7]
func.func @create_mask(%a: index, %b: index) -> vector<2x3xi1> {
  %r = vector.create_mask %a, %b : vector<2x3xi1>
  return %r : vector<2x3xi1>
}

func.func @constant_mask() -> vector<2x3xi1> {
  %r = vector.constant_mask [1, 2] : vector<2x3xi1>
  return %r : vector<2x3xi1>
}

// not run: mlir-runner has no scalable vectors on this machine
func.func @vscale() -> index {
  %r = vector.vscale
  return %r : index
}

// not run: mlir-runner has no scalable vectors on this machine
func.func @scalable_extract(%a: vector<[4]xi8>) -> vector<2xi8> {
  %r = vector.scalable.extract %a[2] : vector<2xi8> from vector<[4]xi8>
  return %r : vector<2xi8>
}

// not run: mlir-runner has no scalable vectors on this machine
func.func @scalable_insert(%a: vector<[2]xi8>, %b: vector<[4]xi8>) -> vector<[4]xi8> {
  %r = vector.scalable.insert %a, %b[2] : vector<[2]xi8> into vector<[4]xi8>
  return %r : vector<[4]xi8>
}

// not run: its output is no result
func.func @print(%a: vector<2xi8>) {
  vector.print %a : vector<2xi8>
  vector.print str "text"
  vector.print punctuation <comma>
  return
}
