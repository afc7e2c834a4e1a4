// RUN: mlir-opt %s --test-fold-arith-extf-into-vector-contract-patterns

#lane = affine_map<(i) -> (i)>
#none = affine_map<(i) -> ()>

func.func @product(%a: vector<2xi8>, %b: vector<2xi8>, %start: i32) -> i32 {
  %x = arith.extsi %a : vector<2xi8> to vector<2xi32>
  %y = arith.extsi %b : vector<2xi8> to vector<2xi32>
  %r = vector.contract {indexing_maps = [#lane, #lane, #none], iterator_types = ["reduction"], kind = #vector.kind<mul>}
    %x, %y, %start : vector<2xi32>, vector<2xi32> into i32
  return %r : i32
}
