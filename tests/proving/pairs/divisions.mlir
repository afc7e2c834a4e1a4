// A delinearization is one division by the product of the inner sizes
// expect: proved
func.func @src(%x: index, %m: index, %n: index) -> (index, index) {
  %r:3 = affine.delinearize_index %x into (%m, %n) : index, index, index
  return %r#0, %r#1 : index, index
}
func.func @tgt(%x: index, %m: index, %n: index) -> (index, index) {
  %outer = affine.apply affine_map<()[x, size] -> (x floordiv size)>()[%x, %n]
  %r:2 = affine.delinearize_index %outer into (%m) : index, index
  return %r#0, %r#1 : index, index
}
// -----
// Two unsigned divisions are one by the product, where that fits
// expect: proved
func.func @src(%x: i32, %m: i32, %n: i32) -> i64 {
  %a = arith.extui %x : i32 to i64
  %b = arith.extui %m : i32 to i64
  %c = arith.extui %n : i32 to i64
  %q = arith.divui %a, %b : i64
  %r = arith.divui %q, %c : i64
  return %r : i64
}
func.func @tgt(%x: i32, %m: i32, %n: i32) -> i64 {
  %a = arith.extui %x : i32 to i64
  %b = arith.extui %m : i32 to i64
  %c = arith.extui %n : i32 to i64
  %p = arith.muli %b, %c : i64
  %r = arith.divui %a, %p : i64
  return %r : i64
}
// -----
// Not where the product wraps
// expect: wrong-value
func.func @src(%a: i8, %b: i8, %c: i8) -> i8 {
  %q = arith.divui %a, %b : i8
  %r = arith.divui %q, %c : i8
  return %r : i8
}
func.func @tgt(%a: i8, %b: i8, %c: i8) -> i8 {
  %p = arith.muli %b, %c : i8
  %r = arith.divui %a, %p : i8
  return %r : i8
}
// -----
// A fixed count of threads covers a product of any size
// expect: proved
func.func @src(%a: tensor<?x?xf32>, %x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.matvec ins(%a, %x : tensor<?x?xf32>, tensor<?xf32>) outs(%y : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
func.func @tgt(%a: tensor<?x?xf32>, %x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?x?xf32>
  %k = tensor.dim %a, %c1 : tensor<?x?xf32>
  %r = scf.forall (%t) in (500) shared_outs(%out = %y) -> tensor<?xf32> {
    %at = affine.apply affine_map<(t)[n] -> (t * (n ceildiv 500))>(%t)[%n]
    %left = affine.min affine_map<(t)[n] -> (n - t * (n ceildiv 500), n ceildiv 500)>(%t)[%n]
    %size = arith.maxsi %left, %c0 : index
    %rows = tensor.extract_slice %a[%at, 0] [%size, %k] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
    %old = tensor.extract_slice %out[%at] [%size] [1] : tensor<?xf32> to tensor<?xf32>
    %new = linalg.matvec ins(%rows, %x : tensor<?x?xf32>, tensor<?xf32>) outs(%old : tensor<?xf32>) -> tensor<?xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[%at] [%size] [1] : tensor<?xf32> into tensor<?xf32>
    }
  }
  return %r : tensor<?xf32>
}
// -----
// One thread too few does not
// expect: wrong-value
func.func @src(%a: tensor<?x?xf32>, %x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.matvec ins(%a, %x : tensor<?x?xf32>, tensor<?xf32>) outs(%y : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
func.func @tgt(%a: tensor<?x?xf32>, %x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?x?xf32>
  %k = tensor.dim %a, %c1 : tensor<?x?xf32>
  %r = scf.forall (%t) in (11) shared_outs(%out = %y) -> tensor<?xf32> {
    %at = affine.apply affine_map<(t)[n] -> (t * (n ceildiv 12))>(%t)[%n]
    %left = affine.min affine_map<(t)[n] -> (n - t * (n ceildiv 12), n ceildiv 12)>(%t)[%n]
    %size = arith.maxsi %left, %c0 : index
    %rows = tensor.extract_slice %a[%at, 0] [%size, %k] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
    %old = tensor.extract_slice %out[%at] [%size] [1] : tensor<?xf32> to tensor<?xf32>
    %new = linalg.matvec ins(%rows, %x : tensor<?x?xf32>, tensor<?xf32>) outs(%old : tensor<?xf32>) -> tensor<?xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[%at] [%size] [1] : tensor<?xf32> into tensor<?xf32>
    }
  }
  return %r : tensor<?xf32>
}
