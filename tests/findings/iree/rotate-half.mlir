// RUN: iree-opt %s --iree-global-opt-raise-special-ops

#id = affine_map<(i, j) -> (i, j)>
func.func @rotate_first_rows(%x: tensor<?x4xf32>, %rows: index) -> tensor<?x4xf32> {
  %left = tensor.extract_slice %x[0, 0] [%rows, 2] [1, 1] : tensor<?x4xf32> to tensor<?x2xf32>
  %right = tensor.extract_slice %x[0, 2] [%rows, 2] [1, 1] : tensor<?x4xf32> to tensor<?x2xf32>
  %e = tensor.empty(%rows) : tensor<?x2xf32>
  %minus = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]} ins(%right : tensor<?x2xf32>) outs(%e : tensor<?x2xf32>) {
  ^bb0(%v: f32, %o: f32):
    %n = arith.negf %v : f32
    linalg.yield %n : f32
  } -> tensor<?x2xf32>
  %r = tensor.concat dim(1) %minus, %left : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}
