// RUN: latebind-opt %s --late-sink-decoding | FileCheck %s

// CHECK-LABEL: @transposed
// CHECK: %[[SCALES:.*]] = late.transpose {{.*}} -> tensor<1x2xf32>
// CHECK: %[[LEVELS:.*]] = late.transpose {{.*}} -> tensor<3x2xi8>
// CHECK: late.dequantize %[[LEVELS]], %[[SCALES]],
func.func @transposed() -> tensor<3x2xf32> {
  %levels = late.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
  %scales = late.constant dense<[[0.5], [2.0]]> : tensor<2x1xf32>
  %zero = late.constant dense<0> : tensor<i8>
  %w = late.dequantize %levels, %scales, %zero
      : (tensor<2x3xi8>, tensor<2x1xf32>, tensor<i8>) -> tensor<2x3xf32>
  %y = late.transpose %w : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// These scales would no longer lie along one dim.
// CHECK-LABEL: @scales_get_mixed
// CHECK: %[[W:.*]] = late.dequantize
// CHECK: late.reshape %[[W]]
func.func @scales_get_mixed() -> tensor<3x2xf32> {
  %levels = late.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
  %scales = late.constant dense<[[0.5], [2.0]]> : tensor<2x1xf32>
  %zero = late.constant dense<0> : tensor<i8>
  %shape = late.constant dense<[3, 2]> : tensor<2xi64>
  %w = late.dequantize %levels, %scales, %zero
      : (tensor<2x3xi8>, tensor<2x1xf32>, tensor<i8>) -> tensor<2x3xf32>
  %y = late.reshape %w, %shape : (tensor<2x3xf32>, tensor<2xi64>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// CHECK-LABEL: @looked_up
// CHECK: %[[ROWS:.*]] = late.gather {{.*}} -> tensor<?x2xf16>
// CHECK: late.cast %[[ROWS]]
func.func @looked_up(%ids: tensor<?xi32>) -> tensor<?x2xf32> {
  %halves = late.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf16>
  %table = late.cast %halves : (tensor<2x2xf16>) -> tensor<2x2xf32>
  %y = late.gather %table, %ids axis 0 : (tensor<2x2xf32>, tensor<?xi32>) -> tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}
