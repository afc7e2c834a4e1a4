// args: [-7, 3]
// args: [7, 3]
// args: [-6, 3]
func.func @apply(%narrow: i16, %divisor: i16) -> (index, index, index, index) {
  %x = arith.index_cast %narrow : i16 to index
  %n = arith.index_cast %divisor : i16 to index
  %a = affine.apply affine_map<(i)[n] -> (i * 3 - n + 1)>(%x)[%n]
  %b = affine.apply affine_map<(i)[n] -> (i floordiv n)>(%x)[%n]
  %c = affine.apply affine_map<(i)[n] -> (i ceildiv n)>(%x)[%n]
  %d = affine.apply affine_map<(i)[n] -> (i mod n)>(%x)[%n]
  return %a, %b, %c, %d : index, index, index, index
}

func.func @extremes(%x: index, %n: index) -> (index, index) {
  %a = affine.min affine_map<(i)[n] -> (i, n floordiv 4, 9)>(%x)[%n]
  %b = affine.max affine_map<(i)[n] -> (i mod 5, n)>(%x)[%n]
  return %a, %b : index, index
}

// args: [37, 4]
// args: [-37, 4]
func.func @delinearize(%x: index, %n: index) -> (index, index, index, index, index) {
  %a:3 = affine.delinearize_index %x into (%n, 3) : index, index, index
  %b:2 = affine.delinearize_index %x into (100, 7) : index, index
  return %a#0, %a#1, %a#2, %b#0, %b#1 : index, index, index, index, index
}

// args: [-2, 1, 2, 4]
// args: [2, 9, -1, 4]
func.func @linearize(%i: index, %j: index, %k: index, %n: index) -> (index, index) {
  %a = affine.linearize_index [%i, %j, %k] by (%n, 3) : index
  %b = affine.linearize_index disjoint [%i, %j] by (5, %n) : index
  return %a, %b : index, index
}

// args: [4, 2]
// args: [4, 3]
// args: [-2, -1]
func.func @branch(%x: index, %n: index) -> index {
  %r = affine.if affine_set<(i)[n] : (i >= 0, i - n * 2 == 0)>(%x)[%n] -> index {
    affine.yield %x : index
  } else {
    affine.yield %n : index
  }
  return %r : index
}

// args: [-9, 30]
// args: [1, 8]
func.func @loop(%lower: index, %upper: index) -> index {
  %zero = arith.constant 0 : index
  %r = affine.for %i = max affine_map<()[n] -> (n, -4)>()[%lower] to min affine_map<()[n] -> (n, 11)>()[%upper] step 3
      iter_args(%sum = %zero) -> index {
    %next = arith.addi %sum, %i : index
    affine.yield %next : index
  }
  return %r : index
}

func.func @accesses(%a: memref<?x4xi16>, %b: memref<20xi16>) {
  %c0 = arith.constant 0 : index
  %rows = memref.dim %a, %c0 : memref<?x4xi16>
  affine.for %i = 0 to %rows {
    affine.prefetch %b[%i + 40], write, locality<2>, data : memref<20xi16>
    affine.for %j = 1 to 4 {
      %x = affine.load %a[%i, %j floordiv 2] : memref<?x4xi16>
      affine.if affine_set<(j) : (j - 2 >= 0)>(%j) {
        affine.store %x, %b[%i * 2 + %j + symbol(%rows)] : memref<20xi16>
      }
    }
  }
  return
}

func.func @vectors(%a: memref<3x5xi16>) {
  %v = affine.vector_load %a[0, 2] : memref<3x5xi16>, vector<3xi16>
  affine.vector_store %v, %a[2, 1] : memref<3x5xi16>, vector<3xi16>
  return
}

// args: [[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]], 1]
// args: [[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]], 3]
func.func @parallel(%a: memref<3x4xi16>, %n: index) -> (i16, i16, f32) {
  %r:3 = affine.parallel (%i, %j) = (max(0, symbol(%n)), 0) to (3, min(4, symbol(%n) + 2)) step (1, 2)
      reduce ("addi", "muli", "addf") -> (i16, i16, f32) {
    %x = affine.load %a[%i, %j] : memref<3x4xi16>
    %f = arith.sitofp %x : i16 to f32
    affine.yield %x, %x, %f : i16, i16, f32
  }
  return %r#0, %r#1, %r#2 : i16, i16, f32
}

// not run: MLIR has no lowering for it; see test_dma.py
func.func @dma(%a: memref<4x4xi8>, %b: memref<4xi8, 1>, %tag: memref<1xi32>, %i: index, %n: index) {
  affine.dma_start %a[%i, symbol(%n) + 1], %b[0], %tag[0], %n, %n, %i : memref<4x4xi8>, memref<4xi8, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  memref.dma_start %b[%i], %a[%i, %n], %n, %tag[%i] : memref<4xi8, 1>, memref<4x4xi8>, memref<1xi32>
  memref.dma_wait %tag[%i], %n : memref<1xi32>
  return
}
