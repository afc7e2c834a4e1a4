// RUN: mlir-opt %s --test-vector-warp-distribute=rewrite-warp-ops-to-scf-if

func.func @two(%lane: index, %m: memref<2x4xi32>) -> (vector<1xi32>, vector<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = gpu.warp_execute_on_lane_0(%lane)[4] -> (vector<1xi32>, vector<1xi32>) {
    %a = vector.load %m[%c0, %c0] : memref<2x4xi32>, vector<4xi32>
    %b = vector.load %m[%c1, %c0] : memref<2x4xi32>, vector<4xi32>
    gpu.yield %a, %b : vector<4xi32>, vector<4xi32>
  }
  return %r#0, %r#1 : vector<1xi32>, vector<1xi32>
}
