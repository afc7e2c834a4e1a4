!A = !gpu.mma_matrix<16x16xf16, "AOp">
!B = !gpu.mma_matrix<16x16xf16, "BOp">
!C = !gpu.mma_matrix<16x16xf16, "COp">

// not run: it needs a GPU
func.func @product(%m: memref<32x16xf16>, %i: index, %x: f16) {
  %a = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 16 : index} : memref<32x16xf16> -> !A
  %b = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 32 : index, transpose} : memref<32x16xf16> -> !B
  %c = gpu.subgroup_mma_constant_matrix %x : !C
  %d = gpu.subgroup_mma_compute %a, %b, %c {b_transpose} : !A, !B -> !C
  %e = gpu.subgroup_mma_elementwise addf %d, %c : (!C, !C) -> !C
  gpu.subgroup_mma_store_matrix %e, %m[%i, %i] {leadDimension = 16 : index} : !C, memref<32x16xf16>
  return
}

gpu.module @kernels {
  // not run: it needs a GPU
  gpu.func @nothing(%x: i32) kernel {
    gpu.return
  }
}

// not run: it needs a GPU; see test_warps.py
func.func @by_lane_0(%v: vector<2xi8>, %x: i8) -> (vector<2xi8>, i8) {
  %lane = gpu.lane_id upper_bound 4
  %r:2 = gpu.warp_execute_on_lane_0(%lane)[4] args(%v : vector<2xi8>) -> (vector<2xi8>, i8) {
  ^bb0(%all: vector<8xi8>):
    gpu.yield %all, %x : vector<8xi8>, i8
  }
  gpu.barrier
  gpu.warp_execute_on_lane_0(%lane)[4] {
  }
  return %r#0, %r#1 : vector<2xi8>, i8
}
