// args: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], 2, 1, -1]
// args: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], 0, 4, -1]
func.func @read_memref_pads(%a: memref<?x?xi8>, %b: index, %c: index, %d: i8) -> vector<2x3xi8> {
  %r = vector.transfer_read %a[%b, %c], %d : memref<?x?xi8>, vector<2x3xi8>
  return %r : vector<2x3xi8>
}

// args: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], 1, 1, -1, [[true, false, true], [false, true, true]]]
func.func @read_memref_transposed(%a: memref<?x?xi8>, %b: index, %c: index, %d: i8, %e: vector<2x3xi1>) -> vector<3x2xi8> {
  %r = vector.transfer_read %a[%b, %c], %d, %e {in_bounds = [false, true], permutation_map = affine_map<(i, j) -> (j, i)>} : memref<?x?xi8>, vector<3x2xi8>
  return %r : vector<3x2xi8>
}

// args: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], 1, 2, [[10, 20], [30, 40]]]
func.func @write_memref_clips(%a: memref<?x?xi8>, %b: index, %c: index, %d: vector<2x2xi8>) {
  vector.transfer_write %d, %a[%b, %c] : vector<2x2xi8>, memref<?x?xi8>
  return
}

// args: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], 1, 0, [[10, 20], [30, 40], [50, 60]], [[true, false, true], [false, true, true]]]
func.func @write_memref_transposed(%a: memref<?x?xi8>, %b: index, %c: index, %d: vector<3x2xi8>, %e: vector<2x3xi1>) {
  vector.transfer_write %d, %a[%b, %c], %e {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<3x2xi8>, memref<?x?xi8>
  return
}

// args: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], 2, 1, -1]
// args: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], 0, 4, -1]
func.func @read_tensor_pads(%a: tensor<3x3xi8>, %b: index, %c: index, %d: i8) -> vector<2x3xi8> {
  %r = vector.transfer_read %a[%b, %c], %d : tensor<3x3xi8>, vector<2x3xi8>
  return %r : vector<2x3xi8>
}

// args: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], 1, 1, -1, [[true, false, true], [false, true, true]]]
func.func @read_tensor_transposed(%a: tensor<3x3xi8>, %b: index, %c: index, %d: i8, %e: vector<2x3xi1>) -> vector<3x2xi8> {
  %r = vector.transfer_read %a[%b, %c], %d, %e {in_bounds = [false, true], permutation_map = affine_map<(i, j) -> (j, i)>} : tensor<3x3xi8>, vector<3x2xi8>
  return %r : vector<3x2xi8>
}

// args: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], 1, 2, [[10, 20], [30, 40]]]
func.func @write_tensor_clips(%a: tensor<3x3xi8>, %b: index, %c: index, %d: vector<2x2xi8>) -> tensor<3x3xi8> {
  %r = vector.transfer_write %d, %a[%b, %c] : vector<2x2xi8>, tensor<3x3xi8>
  return %r : tensor<3x3xi8>
}

// args: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], 1, 0, [[10, 20], [30, 40], [50, 60]], [[true, false, true], [false, true, true]]]
func.func @write_tensor_transposed(%a: tensor<3x3xi8>, %b: index, %c: index, %d: vector<3x2xi8>, %e: vector<2x3xi1>) -> tensor<3x3xi8> {
  %r = vector.transfer_write %d, %a[%b, %c], %e {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<3x2xi8>, tensor<3x3xi8>
  return %r : tensor<3x3xi8>
}

// args: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], 1, 2, -1]
func.func @read_broadcasts(%a: memref<3x3xi8>, %b: index, %c: index, %d: i8) -> vector<3x2xi8> {
  %r = vector.transfer_read %a[%b, %c], %d {in_bounds = [false, true], permutation_map = affine_map<(i, j) -> (i, 0)>} : memref<3x3xi8>, vector<3x2xi8>
  return %r : vector<3x2xi8>
}

func.func @read_rank_0(%a: memref<i8>, %b: i8) -> vector<i8> {
  %r = vector.transfer_read %a[], %b : memref<i8>, vector<i8>
  return %r : vector<i8>
}

// args: [[1, 2, 3, 4, 5], 3, -1, [false, true, false]]
func.func @masked_read(%a: memref<5xi8>, %b: index, %c: i8, %d: vector<3xi1>) -> vector<3xi8> {
  %r = vector.mask %d { vector.transfer_read %a[%b], %c {in_bounds = [true]} : memref<5xi8>, vector<3xi8> } : vector<3xi1> -> vector<3xi8>
  return %r : vector<3xi8>
}

// args: [[1, 2, 3, 4, 5], 3, [10, 20, 30], [false, true, true]]
func.func @masked_write(%a: memref<5xi8>, %b: index, %c: vector<3xi8>, %d: vector<3xi1>) {
  vector.mask %d { vector.transfer_write %c, %a[%b] : vector<3xi8>, memref<5xi8> } : vector<3xi1>
  return
}

// args: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], 1, 1]
func.func @load(%a: memref<3x3xi8>, %b: index, %c: index) -> vector<2xi8> {
  %r = vector.load %a[%b, %c] : memref<3x3xi8>, vector<2xi8>
  return %r : vector<2xi8>
}

// args: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], 2, 1, [10, 20]]
func.func @store(%a: memref<3x3xi8>, %b: index, %c: index, %d: vector<2xi8>) {
  vector.store %d, %a[%b, %c] {nontemporal = true} : memref<3x3xi8>, vector<2xi8>
  return
}

// args: [[1, 2, 3, 4, 5], 3, [true, true, false], [10, 20, 30]]
// args: [[1, 2, 3, 4, 5], 1, [true, false, true], [10, 20, 30]]
func.func @maskedload(%a: memref<5xi8>, %b: index, %c: vector<3xi1>, %d: vector<3xi8>) -> vector<3xi8> {
  %r = vector.maskedload %a[%b], %c, %d : memref<5xi8>, vector<3xi1>, vector<3xi8> into vector<3xi8>
  return %r : vector<3xi8>
}

// args: [[1, 2, 3, 4, 5], 3, [true, true, false], [10, 20, 30]]
// args: [[1, 2, 3, 4, 5], 1, [true, false, true], [10, 20, 30]]
func.func @maskedstore(%a: memref<5xi8>, %b: index, %c: vector<3xi1>, %d: vector<3xi8>) {
  vector.maskedstore %a[%b], %c, %d : memref<5xi8>, vector<3xi1>, vector<3xi8>
  return
}

// args: [[1, 2, 3, 4, 5], 3, [true, true, false], [10, 20, 30]]
// args: [[1, 2, 3, 4, 5], 1, [true, false, true], [10, 20, 30]]
func.func @expandload(%a: memref<5xi8>, %b: index, %c: vector<3xi1>, %d: vector<3xi8>) -> vector<3xi8> {
  %r = vector.expandload %a[%b], %c, %d : memref<5xi8>, vector<3xi1>, vector<3xi8> into vector<3xi8>
  return %r : vector<3xi8>
}

// args: [[1, 2, 3, 4, 5], 3, [true, true, false], [10, 20, 30]]
// args: [[1, 2, 3, 4, 5], 1, [true, false, true], [10, 20, 30]]
func.func @compressstore(%a: memref<5xi8>, %b: index, %c: vector<3xi1>, %d: vector<3xi8>) {
  vector.compressstore %a[%b], %c, %d : memref<5xi8>, vector<3xi1>, vector<3xi8>
  return
}

// args: [[1, 2, 3, 4, 5], 1, [3, 99, -1], [true, false, true], [10, 20, 30]]
func.func @gather(%a: memref<5xi8>, %b: index, %c: vector<3xi32>, %d: vector<3xi1>, %e: vector<3xi8>) -> vector<3xi8> {
  %r = vector.gather %a[%b] [%c], %d, %e : memref<5xi8>, vector<3xi32>, vector<3xi1>, vector<3xi8> into vector<3xi8>
  return %r : vector<3xi8>
}

// args: [[1, 2, 3, 4, 5], 1, [3, 99, -1], [true, false, true], [10, 20, 30]]
func.func @scatter(%a: memref<5xi8>, %b: index, %c: vector<3xi32>, %d: vector<3xi1>, %e: vector<3xi8>) {
  vector.scatter %a[%b] [%c], %d, %e : memref<5xi8>, vector<3xi32>, vector<3xi1>, vector<3xi8>
  return
}

// args: [[1, 2, 3, 4, 5], 1, [3, 99, -1], [true, false, true], [10, 20, 30]]
func.func @gather_tensor(%a: tensor<5xi8>, %b: index, %c: vector<3xi32>, %d: vector<3xi1>, %e: vector<3xi8>) -> vector<3xi8> {
  %r = vector.gather %a[%b] [%c], %d, %e : tensor<5xi8>, vector<3xi32>, vector<3xi1>, vector<3xi8> into vector<3xi8>
  return %r : vector<3xi8>
}

// args: [[1, 2, 3, 4, 5], 1, [3, 99, -1], [true, false, true], [10, 20, 30]]
func.func @scatter_tensor(%a: tensor<5xi8>, %b: index, %c: vector<3xi32>, %d: vector<3xi1>, %e: vector<3xi8>) -> tensor<5xi8> {
  %r = vector.scatter %a[%b] [%c], %d, %e : tensor<5xi8>, vector<3xi32>, vector<3xi1>, vector<3xi8> -> tensor<5xi8>
  return %r : tensor<5xi8>
}

// args: [5, [true, false], [7, 8]]
// args: [5, [false, false], [7, 8]]
func.func @masked_rank_0(%m: memref<i32>, %mask: vector<2xi1>, %v: vector<2xi32>) -> vector<2xi32> {
  %r = vector.maskedload %m[], %mask, %v : memref<i32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  vector.maskedstore %m[], %mask, %v : memref<i32>, vector<2xi1>, vector<2xi32>
  return %r : vector<2xi32>
}
