func.func @conv_1d(%a: tensor<3xi8>, %b: tensor<2xi8>, %init: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.conv_1d ins(%a, %b : tensor<3xi8>, tensor<2xi8>) outs(%init : tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

func.func @conv_2d(%a: tensor<3x3xi8>, %b: tensor<2x2xi8>, %init: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.conv_2d ins(%a, %b : tensor<3x3xi8>, tensor<2x2xi8>) outs(%init : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

func.func @conv_3d(%a: tensor<2x3x3xi8>, %b: tensor<2x2x2xi8>, %init: tensor<1x2x2xi32>) -> tensor<1x2x2xi32> {
  %r = linalg.conv_3d ins(%a, %b : tensor<2x3x3xi8>, tensor<2x2x2xi8>) outs(%init : tensor<1x2x2xi32>) -> tensor<1x2x2xi32>
  return %r : tensor<1x2x2xi32>
}

func.func @conv_1d_nwc_wcf(%a: tensor<2x6x2xi8>, %b: tensor<2x2x2xi8>, %init: tensor<2x2x2xi32>) -> tensor<2x2x2xi32> {
  %r = linalg.conv_1d_nwc_wcf {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a, %b : tensor<2x6x2xi8>, tensor<2x2x2xi8>) outs(%init : tensor<2x2x2xi32>) -> tensor<2x2x2xi32>
  return %r : tensor<2x2x2xi32>
}

func.func @conv_1d_ncw_fcw(%a: tensor<2x2x6xi8>, %b: tensor<2x2x2xi8>, %init: tensor<2x2x2xi32>) -> tensor<2x2x2xi32> {
  %r = linalg.conv_1d_ncw_fcw {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a, %b : tensor<2x2x6xi8>, tensor<2x2x2xi8>) outs(%init : tensor<2x2x2xi32>) -> tensor<2x2x2xi32>
  return %r : tensor<2x2x2xi32>
}

func.func @conv_2d_nhwc_hwcf(%a: tensor<1x2x4x2xi8>, %b: tensor<1x2x2x2xi8>, %init: tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b : tensor<1x2x4x2xi8>, tensor<1x2x2x2xi8>) outs(%init : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  return %r : tensor<1x2x2x2xi32>
}

func.func @conv_2d_nhwc_fhwc(%a: tensor<1x2x4x2xi8>, %b: tensor<2x1x2x2xi8>, %init: tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32> {
  %r = linalg.conv_2d_nhwc_fhwc {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b : tensor<1x2x4x2xi8>, tensor<2x1x2x2xi8>) outs(%init : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  return %r : tensor<1x2x2x2xi32>
}

func.func @conv_2d_nchw_fchw(%a: tensor<1x2x2x4xi8>, %b: tensor<2x2x1x2xi8>, %init: tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32> {
  %r = linalg.conv_2d_nchw_fchw {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b : tensor<1x2x2x4xi8>, tensor<2x2x1x2xi8>) outs(%init : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  return %r : tensor<1x2x2x2xi32>
}

func.func @conv_2d_ngchw_fgchw(%a: tensor<1x1x2x2x4xi8>, %b: tensor<2x1x2x1x2xi8>, %init: tensor<1x1x2x2x2xi32>) -> tensor<1x1x2x2x2xi32> {
  %r = linalg.conv_2d_ngchw_fgchw {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b : tensor<1x1x2x2x4xi8>, tensor<2x1x2x1x2xi8>) outs(%init : tensor<1x1x2x2x2xi32>) -> tensor<1x1x2x2x2xi32>
  return %r : tensor<1x1x2x2x2xi32>
}

func.func @conv_2d_ngchw_gfchw(%a: tensor<1x1x2x2x4xi8>, %b: tensor<1x2x2x1x2xi8>, %init: tensor<1x1x2x2x2xi32>) -> tensor<1x1x2x2x2xi32> {
  %r = linalg.conv_2d_ngchw_gfchw {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b : tensor<1x1x2x2x4xi8>, tensor<1x2x2x1x2xi8>) outs(%init : tensor<1x1x2x2x2xi32>) -> tensor<1x1x2x2x2xi32>
  return %r : tensor<1x1x2x2x2xi32>
}

func.func @conv_2d_nhwgc_gfhwc(%a: tensor<1x2x4x1x2xi8>, %b: tensor<1x2x1x2x2xi8>, %init: tensor<1x2x2x1x2xi32>) -> tensor<1x2x2x1x2xi32> {
  %r = linalg.conv_2d_nhwgc_gfhwc {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b : tensor<1x2x4x1x2xi8>, tensor<1x2x1x2x2xi8>) outs(%init : tensor<1x2x2x1x2xi32>) -> tensor<1x2x2x1x2xi32>
  return %r : tensor<1x2x2x1x2xi32>
}

func.func @conv_3d_ndhwc_dhwcf(%a: tensor<1x3x2x4x2xi8>, %b: tensor<2x1x2x2x2xi8>, %init: tensor<1x1x2x2x2xi32>) -> tensor<1x1x2x2x2xi32> {
  %r = linalg.conv_3d_ndhwc_dhwcf {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[2, 1, 1]> : tensor<3xi64>} ins(%a, %b : tensor<1x3x2x4x2xi8>, tensor<2x1x2x2x2xi8>) outs(%init : tensor<1x1x2x2x2xi32>) -> tensor<1x1x2x2x2xi32>
  return %r : tensor<1x1x2x2x2xi32>
}

func.func @conv_3d_ncdhw_fcdhw(%a: tensor<1x2x3x2x4xi8>, %b: tensor<2x2x2x1x2xi8>, %init: tensor<1x2x1x2x2xi32>) -> tensor<1x2x1x2x2xi32> {
  %r = linalg.conv_3d_ncdhw_fcdhw {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[2, 1, 1]> : tensor<3xi64>} ins(%a, %b : tensor<1x2x3x2x4xi8>, tensor<2x2x2x1x2xi8>) outs(%init : tensor<1x2x1x2x2xi32>) -> tensor<1x2x1x2x2xi32>
  return %r : tensor<1x2x1x2x2xi32>
}

func.func @depthwise_conv_1d_nwc_wc(%a: tensor<2x6x2xi8>, %b: tensor<2x2xi8>, %init: tensor<2x2x2xi32>) -> tensor<2x2x2xi32> {
  %r = linalg.depthwise_conv_1d_nwc_wc {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a, %b : tensor<2x6x2xi8>, tensor<2x2xi8>) outs(%init : tensor<2x2x2xi32>) -> tensor<2x2x2xi32>
  return %r : tensor<2x2x2xi32>
}

func.func @depthwise_conv_1d_ncw_cw(%a: tensor<2x2x6xi8>, %b: tensor<2x2xi8>, %init: tensor<2x2x2xi32>) -> tensor<2x2x2xi32> {
  %r = linalg.depthwise_conv_1d_ncw_cw {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a, %b : tensor<2x2x6xi8>, tensor<2x2xi8>) outs(%init : tensor<2x2x2xi32>) -> tensor<2x2x2xi32>
  return %r : tensor<2x2x2xi32>
}

func.func @depthwise_conv_1d_nwc_wcm(%a: tensor<2x6x2xi8>, %b: tensor<2x2x2xi8>, %init: tensor<2x2x2x2xi32>) -> tensor<2x2x2x2xi32> {
  %r = linalg.depthwise_conv_1d_nwc_wcm {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a, %b : tensor<2x6x2xi8>, tensor<2x2x2xi8>) outs(%init : tensor<2x2x2x2xi32>) -> tensor<2x2x2x2xi32>
  return %r : tensor<2x2x2x2xi32>
}

func.func @depthwise_conv_2d_nhwc_hwc(%a: tensor<1x3x4x2xi8>, %b: tensor<2x2x2xi8>, %init: tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b : tensor<1x3x4x2xi8>, tensor<2x2x2xi8>) outs(%init : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  return %r : tensor<1x2x2x2xi32>
}

func.func @depthwise_conv_2d_nchw_chw(%a: tensor<1x2x3x4xi8>, %b: tensor<2x2x2xi8>, %init: tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32> {
  %r = linalg.depthwise_conv_2d_nchw_chw {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b : tensor<1x2x3x4xi8>, tensor<2x2x2xi8>) outs(%init : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  return %r : tensor<1x2x2x2xi32>
}

func.func @depthwise_conv_2d_nhwc_hwcm(%a: tensor<1x2x4x2xi8>, %b: tensor<1x2x2x2xi8>, %init: tensor<1x2x2x2x2xi32>) -> tensor<1x2x2x2x2xi32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwcm {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b : tensor<1x2x4x2xi8>, tensor<1x2x2x2xi8>) outs(%init : tensor<1x2x2x2x2xi32>) -> tensor<1x2x2x2x2xi32>
  return %r : tensor<1x2x2x2x2xi32>
}

func.func @depthwise_conv_3d_ndhwc_dhwc(%a: tensor<1x3x2x4x2xi8>, %b: tensor<2x1x2x2xi8>, %init: tensor<1x1x2x2x2xi32>) -> tensor<1x1x2x2x2xi32> {
  %r = linalg.depthwise_conv_3d_ndhwc_dhwc {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[2, 1, 1]> : tensor<3xi64>} ins(%a, %b : tensor<1x3x2x4x2xi8>, tensor<2x1x2x2xi8>) outs(%init : tensor<1x1x2x2x2xi32>) -> tensor<1x1x2x2x2xi32>
  return %r : tensor<1x1x2x2x2xi32>
}

func.func @depthwise_conv_3d_ncdhw_cdhw(%a: tensor<1x2x3x2x4xi8>, %b: tensor<2x2x1x2xi8>, %init: tensor<1x2x1x2x2xi32>) -> tensor<1x2x1x2x2xi32> {
  %r = linalg.depthwise_conv_3d_ncdhw_cdhw {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[2, 1, 1]> : tensor<3xi64>} ins(%a, %b : tensor<1x2x3x2x4xi8>, tensor<2x2x1x2xi8>) outs(%init : tensor<1x2x1x2x2xi32>) -> tensor<1x2x1x2x2xi32>
  return %r : tensor<1x2x1x2x2xi32>
}

func.func @depthwise_conv_3d_ndhwc_dhwcm(%a: tensor<1x3x2x4x2xi8>, %b: tensor<2x1x2x2x2xi8>, %init: tensor<1x1x2x2x2x2xi32>) -> tensor<1x1x2x2x2x2xi32> {
  %r = linalg.depthwise_conv_3d_ndhwc_dhwcm {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[2, 1, 1]> : tensor<3xi64>} ins(%a, %b : tensor<1x3x2x4x2xi8>, tensor<2x1x2x2x2xi8>) outs(%init : tensor<1x1x2x2x2x2xi32>) -> tensor<1x1x2x2x2x2xi32>
  return %r : tensor<1x1x2x2x2x2xi32>
}

func.func @conv_2d_nhwc_hwcf_q(%a: tensor<1x2x4x2xi8>, %b: tensor<1x2x2x2xi8>, %c: i32, %d: i32, %init: tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32> {
  %r = linalg.conv_2d_nhwc_hwcf_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b, %c, %d : tensor<1x2x4x2xi8>, tensor<1x2x2x2xi8>, i32, i32) outs(%init : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  return %r : tensor<1x2x2x2xi32>
}

func.func @conv_2d_nhwc_fhwc_q(%a: tensor<1x2x4x2xi8>, %b: tensor<2x1x2x2xi8>, %c: i32, %d: i32, %init: tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32> {
  %r = linalg.conv_2d_nhwc_fhwc_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b, %c, %d : tensor<1x2x4x2xi8>, tensor<2x1x2x2xi8>, i32, i32) outs(%init : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  return %r : tensor<1x2x2x2xi32>
}

func.func @conv_2d_nchw_fchw_q(%a: tensor<1x2x2x4xi8>, %b: tensor<2x2x1x2xi8>, %c: i32, %d: i32, %init: tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32> {
  %r = linalg.conv_2d_nchw_fchw_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b, %c, %d : tensor<1x2x2x4xi8>, tensor<2x2x1x2xi8>, i32, i32) outs(%init : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  return %r : tensor<1x2x2x2xi32>
}

func.func @conv_2d_ngchw_gfchw_q(%a: tensor<1x1x2x2x4xi8>, %b: tensor<1x2x2x1x2xi8>, %c: i32, %d: i32, %init: tensor<1x1x2x2x2xi32>) -> tensor<1x1x2x2x2xi32> {
  %r = linalg.conv_2d_ngchw_gfchw_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b, %c, %d : tensor<1x1x2x2x4xi8>, tensor<1x2x2x1x2xi8>, i32, i32) outs(%init : tensor<1x1x2x2x2xi32>) -> tensor<1x1x2x2x2xi32>
  return %r : tensor<1x1x2x2x2xi32>
}

func.func @conv_2d_nhwgc_gfhwc_q(%a: tensor<1x2x4x1x2xi8>, %b: tensor<1x2x1x2x2xi8>, %c: i32, %d: i32, %init: tensor<1x2x2x1x2xi32>) -> tensor<1x2x2x1x2xi32> {
  %r = linalg.conv_2d_nhwgc_gfhwc_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b, %c, %d : tensor<1x2x4x1x2xi8>, tensor<1x2x1x2x2xi8>, i32, i32) outs(%init : tensor<1x2x2x1x2xi32>) -> tensor<1x2x2x1x2xi32>
  return %r : tensor<1x2x2x1x2xi32>
}

func.func @conv_3d_ndhwc_dhwcf_q(%a: tensor<1x3x2x4x2xi8>, %b: tensor<2x1x2x2x2xi8>, %c: i32, %d: i32, %init: tensor<1x1x2x2x2xi32>) -> tensor<1x1x2x2x2xi32> {
  %r = linalg.conv_3d_ndhwc_dhwcf_q {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[2, 1, 1]> : tensor<3xi64>} ins(%a, %b, %c, %d : tensor<1x3x2x4x2xi8>, tensor<2x1x2x2x2xi8>, i32, i32) outs(%init : tensor<1x1x2x2x2xi32>) -> tensor<1x1x2x2x2xi32>
  return %r : tensor<1x1x2x2x2xi32>
}

func.func @depthwise_conv_2d_nhwc_hwc_q(%a: tensor<1x3x4x2xi8>, %b: tensor<2x2x2xi8>, %c: i32, %d: i32, %init: tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwc_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b, %c, %d : tensor<1x3x4x2xi8>, tensor<2x2x2xi8>, i32, i32) outs(%init : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  return %r : tensor<1x2x2x2xi32>
}

func.func @depthwise_conv_2d_nhwc_hwcm_q(%a: tensor<1x2x4x2xi8>, %b: tensor<1x2x2x2xi8>, %c: i32, %d: i32, %init: tensor<1x2x2x2x2xi32>) -> tensor<1x2x2x2x2xi32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwcm_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b, %c, %d : tensor<1x2x4x2xi8>, tensor<1x2x2x2xi8>, i32, i32) outs(%init : tensor<1x2x2x2x2xi32>) -> tensor<1x2x2x2x2xi32>
  return %r : tensor<1x2x2x2x2xi32>
}

func.func @pooling_nwc_sum(%a: tensor<2x6x2xi8>, %b: tensor<2xi8>, %init: tensor<2x2x2xi16>) -> tensor<2x2x2xi16> {
  %r = linalg.pooling_nwc_sum {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a, %b : tensor<2x6x2xi8>, tensor<2xi8>) outs(%init : tensor<2x2x2xi16>) -> tensor<2x2x2xi16>
  return %r : tensor<2x2x2xi16>
}

func.func @pooling_nwc_max(%a: tensor<2x6x2xi8>, %b: tensor<2xi8>, %init: tensor<2x2x2xi16>) -> tensor<2x2x2xi16> {
  %r = linalg.pooling_nwc_max {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a, %b : tensor<2x6x2xi8>, tensor<2xi8>) outs(%init : tensor<2x2x2xi16>) -> tensor<2x2x2xi16>
  return %r : tensor<2x2x2xi16>
}

func.func @pooling_nwc_min(%a: tensor<2x6x2xi8>, %b: tensor<2xi8>, %init: tensor<2x2x2xi16>) -> tensor<2x2x2xi16> {
  %r = linalg.pooling_nwc_min {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a, %b : tensor<2x6x2xi8>, tensor<2xi8>) outs(%init : tensor<2x2x2xi16>) -> tensor<2x2x2xi16>
  return %r : tensor<2x2x2xi16>
}

func.func @pooling_nwc_max_unsigned(%a: tensor<2x6x2xi8>, %b: tensor<2xi8>, %init: tensor<2x2x2xi16>) -> tensor<2x2x2xi16> {
  %r = linalg.pooling_nwc_max_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a, %b : tensor<2x6x2xi8>, tensor<2xi8>) outs(%init : tensor<2x2x2xi16>) -> tensor<2x2x2xi16>
  return %r : tensor<2x2x2xi16>
}

func.func @pooling_nwc_min_unsigned(%a: tensor<2x6x2xi8>, %b: tensor<2xi8>, %init: tensor<2x2x2xi16>) -> tensor<2x2x2xi16> {
  %r = linalg.pooling_nwc_min_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a, %b : tensor<2x6x2xi8>, tensor<2xi8>) outs(%init : tensor<2x2x2xi16>) -> tensor<2x2x2xi16>
  return %r : tensor<2x2x2xi16>
}

func.func @pooling_ncw_sum(%a: tensor<2x2x6xi8>, %b: tensor<2xi8>, %init: tensor<2x2x2xi16>) -> tensor<2x2x2xi16> {
  %r = linalg.pooling_ncw_sum {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a, %b : tensor<2x2x6xi8>, tensor<2xi8>) outs(%init : tensor<2x2x2xi16>) -> tensor<2x2x2xi16>
  return %r : tensor<2x2x2xi16>
}

func.func @pooling_ncw_max(%a: tensor<2x2x6xi8>, %b: tensor<2xi8>, %init: tensor<2x2x2xi16>) -> tensor<2x2x2xi16> {
  %r = linalg.pooling_ncw_max {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a, %b : tensor<2x2x6xi8>, tensor<2xi8>) outs(%init : tensor<2x2x2xi16>) -> tensor<2x2x2xi16>
  return %r : tensor<2x2x2xi16>
}

func.func @pooling_nhwc_sum(%a: tensor<1x3x4x2xi8>, %b: tensor<2x2xi8>, %init: tensor<1x2x2x2xi16>) -> tensor<1x2x2x2xi16> {
  %r = linalg.pooling_nhwc_sum {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b : tensor<1x3x4x2xi8>, tensor<2x2xi8>) outs(%init : tensor<1x2x2x2xi16>) -> tensor<1x2x2x2xi16>
  return %r : tensor<1x2x2x2xi16>
}

func.func @pooling_nhwc_max(%a: tensor<1x3x4x2xi8>, %b: tensor<2x2xi8>, %init: tensor<1x2x2x2xi16>) -> tensor<1x2x2x2xi16> {
  %r = linalg.pooling_nhwc_max {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b : tensor<1x3x4x2xi8>, tensor<2x2xi8>) outs(%init : tensor<1x2x2x2xi16>) -> tensor<1x2x2x2xi16>
  return %r : tensor<1x2x2x2xi16>
}

func.func @pooling_nhwc_min(%a: tensor<1x3x4x2xi8>, %b: tensor<2x2xi8>, %init: tensor<1x2x2x2xi16>) -> tensor<1x2x2x2xi16> {
  %r = linalg.pooling_nhwc_min {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b : tensor<1x3x4x2xi8>, tensor<2x2xi8>) outs(%init : tensor<1x2x2x2xi16>) -> tensor<1x2x2x2xi16>
  return %r : tensor<1x2x2x2xi16>
}

func.func @pooling_nhwc_max_unsigned(%a: tensor<1x3x4x2xi8>, %b: tensor<2x2xi8>, %init: tensor<1x2x2x2xi16>) -> tensor<1x2x2x2xi16> {
  %r = linalg.pooling_nhwc_max_unsigned {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b : tensor<1x3x4x2xi8>, tensor<2x2xi8>) outs(%init : tensor<1x2x2x2xi16>) -> tensor<1x2x2x2xi16>
  return %r : tensor<1x2x2x2xi16>
}

func.func @pooling_nhwc_min_unsigned(%a: tensor<1x3x4x2xi8>, %b: tensor<2x2xi8>, %init: tensor<1x2x2x2xi16>) -> tensor<1x2x2x2xi16> {
  %r = linalg.pooling_nhwc_min_unsigned {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b : tensor<1x3x4x2xi8>, tensor<2x2xi8>) outs(%init : tensor<1x2x2x2xi16>) -> tensor<1x2x2x2xi16>
  return %r : tensor<1x2x2x2xi16>
}

func.func @pooling_nchw_sum(%a: tensor<1x2x3x4xi8>, %b: tensor<2x2xi8>, %init: tensor<1x2x2x2xi16>) -> tensor<1x2x2x2xi16> {
  %r = linalg.pooling_nchw_sum {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b : tensor<1x2x3x4xi8>, tensor<2x2xi8>) outs(%init : tensor<1x2x2x2xi16>) -> tensor<1x2x2x2xi16>
  return %r : tensor<1x2x2x2xi16>
}

func.func @pooling_nchw_max(%a: tensor<1x2x3x4xi8>, %b: tensor<2x2xi8>, %init: tensor<1x2x2x2xi16>) -> tensor<1x2x2x2xi16> {
  %r = linalg.pooling_nchw_max {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%a, %b : tensor<1x2x3x4xi8>, tensor<2x2xi8>) outs(%init : tensor<1x2x2x2xi16>) -> tensor<1x2x2x2xi16>
  return %r : tensor<1x2x2x2xi16>
}

func.func @pooling_ndhwc_sum(%a: tensor<1x3x2x4x2xi8>, %b: tensor<2x1x2xi8>, %init: tensor<1x1x2x2x2xi16>) -> tensor<1x1x2x2x2xi16> {
  %r = linalg.pooling_ndhwc_sum {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[2, 1, 1]> : tensor<3xi64>} ins(%a, %b : tensor<1x3x2x4x2xi8>, tensor<2x1x2xi8>) outs(%init : tensor<1x1x2x2x2xi16>) -> tensor<1x1x2x2x2xi16>
  return %r : tensor<1x1x2x2x2xi16>
}

func.func @pooling_ndhwc_max(%a: tensor<1x3x2x4x2xi8>, %b: tensor<2x1x2xi8>, %init: tensor<1x1x2x2x2xi16>) -> tensor<1x1x2x2x2xi16> {
  %r = linalg.pooling_ndhwc_max {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[2, 1, 1]> : tensor<3xi64>} ins(%a, %b : tensor<1x3x2x4x2xi8>, tensor<2x1x2xi8>) outs(%init : tensor<1x1x2x2x2xi16>) -> tensor<1x1x2x2x2xi16>
  return %r : tensor<1x1x2x2x2xi16>
}

func.func @pooling_ndhwc_min(%a: tensor<1x3x2x4x2xi8>, %b: tensor<2x1x2xi8>, %init: tensor<1x1x2x2x2xi16>) -> tensor<1x1x2x2x2xi16> {
  %r = linalg.pooling_ndhwc_min {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[2, 1, 1]> : tensor<3xi64>} ins(%a, %b : tensor<1x3x2x4x2xi8>, tensor<2x1x2xi8>) outs(%init : tensor<1x1x2x2x2xi16>) -> tensor<1x1x2x2x2xi16>
  return %r : tensor<1x1x2x2x2xi16>
}
