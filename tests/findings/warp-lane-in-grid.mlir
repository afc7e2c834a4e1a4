// RUN: mlir-opt %s --test-vector-warp-distribute=rewrite-warp-ops-to-scf-if

func.func @grid(%lane: index, %v: vector<2x2xi32>) -> vector<1x1xi32> {
  %r = gpu.warp_execute_on_lane_0(%lane)[4] -> (vector<1x1xi32>) {
    gpu.yield %v : vector<2x2xi32>
  }
  return %r : vector<1x1xi32>
}
