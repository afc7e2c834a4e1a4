func.func @elements(%m: memref<?xvector<2xi8>>, %t: tensor<2xvector<2xi8>>, %i: index) -> tensor<2xvector<2xi8>> {
  %a = memref.load %m[%i] : memref<?xvector<2xi8>>
  %b = tensor.extract %t[%i] : tensor<2xvector<2xi8>>
  %sum = arith.addi %a, %b : vector<2xi8>
  vector.store %sum, %m[%i] : memref<?xvector<2xi8>>, vector<2xi8>
  %c = vector.load %m[%i] : memref<?xvector<2xi8>>, vector<2xi8>
  %r = tensor.insert %c into %t[%i] : tensor<2xvector<2xi8>>
  return %r : tensor<2xvector<2xi8>>
}

func.func @generic(%a: memref<2x2xvector<2xi8>>, %b: memref<2xvector<2xi8>>) {
  linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } ins(%a : memref<2x2xvector<2xi8>>) outs(%b : memref<2xvector<2xi8>>) {
  ^bb0(%x: vector<2xi8>, %sum: vector<2xi8>):
    %next = arith.addi %sum, %x : vector<2xi8>
    linalg.yield %next : vector<2xi8>
  }
  return
}

// args: [[[1, 2, 3], [4, 5, 6]], [7, 8, 9], 1, 0]
func.func @rows(%v: vector<2x3xi8>, %row: vector<3xi8>, %i: index, %j: index) -> (vector<2x3xi8>, vector<3xi8>) {
  %m = memref.alloca() : memref<vector<2x3xi8>>
  memref.store %v, %m[] : memref<vector<2x3xi8>>
  %rows = vector.type_cast %m : memref<vector<2x3xi8>> to memref<2xvector<3xi8>>
  memref.store %row, %rows[%i] : memref<2xvector<3xi8>>
  %other = memref.load %rows[%j] : memref<2xvector<3xi8>>
  %all = memref.load %m[] : memref<vector<2x3xi8>>
  return %all, %other : vector<2x3xi8>, vector<3xi8>
}

func.func @whole(%from: memref<2x4xi8>, %v: vector<2x4xi8>, %i: index) -> (vector<2x4xi8>, i8) {
  %m = memref.alloca() {alignment = 64} : memref<2x4xi8>
  memref.copy %from, %m : memref<2x4xi8> to memref<2x4xi8>
  %whole = vector.type_cast %m : memref<2x4xi8> to memref<vector<2x4xi8>>
  %old = memref.load %whole[] : memref<vector<2x4xi8>>
  memref.store %v, %whole[] : memref<vector<2x4xi8>>
  %new = memref.load %m[%i, %i] : memref<2x4xi8>
  return %old, %new : vector<2x4xi8>, i8
}

// not run: MLIR lowers no transfer of several vector elements
func.func @transfers(%m: memref<?xvector<2xi8>>, %padding: vector<2xi8>, %i: index, %j: index) {
  %v = vector.transfer_read %m[%i], %padding : memref<?xvector<2xi8>>, vector<3x2xi8>
  vector.transfer_write %v, %m[%j] : vector<3x2xi8>, memref<?xvector<2xi8>>
  return
}

func.func @transfer_of_one_element(%m: memref<?xvector<2xi8>>, %padding: vector<2xi8>, %i: index, %j: index) {
  %v = vector.transfer_read %m[%i], %padding : memref<?xvector<2xi8>>, vector<2xi8>
  vector.transfer_write %v, %m[%j] : vector<2xi8>, memref<?xvector<2xi8>>
  return
}

// args: [[[[1, 2], [3, 4]], [[5, 6], [7, 8]]], [9, 10], 1, 0]
func.func @rows_of_planes(%v: vector<2x2x2xi8>, %row: vector<2xi8>, %i: index, %j: index) -> vector<2x2x2xi8> {
  %m = memref.alloca() : memref<vector<2x2x2xi8>>
  memref.store %v, %m[] : memref<vector<2x2x2xi8>>
  %planes = vector.type_cast %m : memref<vector<2x2x2xi8>> to memref<2xvector<2x2xi8>>
  %rows = vector.type_cast %planes : memref<2xvector<2x2xi8>> to memref<2x2xvector<2xi8>>
  memref.store %row, %rows[%i, %j] : memref<2x2xvector<2xi8>>
  %all = memref.load %m[] : memref<vector<2x2x2xi8>>
  return %all : vector<2x2x2xi8>
}
