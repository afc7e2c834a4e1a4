// not run: its matrices are unknown; see test_winograd.py
func.func @filter(%a: tensor<2x3x3x1xf32>, %b: tensor<4x4x1x2xf32>) -> tensor<4x4x1x2xf32> {
  %r = linalg.winograd_filter_transform fmr(F_2_3) ins(%a : tensor<2x3x3x1xf32>) outs(%b : tensor<4x4x1x2xf32>) -> tensor<4x4x1x2xf32>
  return %r : tensor<4x4x1x2xf32>
}

// not run: its matrices are unknown; see test_winograd.py
func.func @input(%a: tensor<1x6x4x2xf32>, %b: tensor<4x4x2x1x1x2xf32>) -> tensor<4x4x2x1x1x2xf32> {
  %r = linalg.winograd_input_transform fmr(F_2_3) ins(%a : tensor<1x6x4x2xf32>) outs(%b : tensor<4x4x2x1x1x2xf32>) -> tensor<4x4x2x1x1x2xf32>
  return %r : tensor<4x4x2x1x1x2xf32>
}

// not run: its matrices are unknown; see test_winograd.py
func.func @output(%a: tensor<1x6x1x2x2x1xf32>, %b: tensor<2x1x8x1xf32>) -> tensor<2x1x8x1xf32> {
  %r = linalg.winograd_output_transform fmr(F_4_3) ins(%a : tensor<1x6x1x2x2x1xf32>) outs(%b : tensor<2x1x8x1xf32>) -> tensor<2x1x8x1xf32>
  return %r : tensor<2x1x8x1xf32>
}
