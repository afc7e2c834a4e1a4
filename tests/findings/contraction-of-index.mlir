// RUN: mlir-opt %s --convert-vector-to-llvm

#each = affine_map<(i) -> (i)>
func.func @dot(%a: vector<2xindex>, %b: vector<2xindex>, %start: index) -> index {
  %r = vector.contract {indexing_maps = [#each, #each, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
    %a, %b, %start : vector<2xindex>, vector<2xindex> into index
  return %r : index
}
