// RUN: mlir-opt %s --canonicalize

func.func @upper_half(%n: index) -> vector<2xi1> {
  %mask = vector.create_mask %n : vector<4xi1>
  %half = vector.extract_strided_slice %mask {offsets = [2], sizes = [2], strides = [1]} : vector<4xi1> to vector<2xi1>
  return %half : vector<2xi1>
}
