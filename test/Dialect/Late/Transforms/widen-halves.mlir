// RUN: latebind-opt %s --late-widen-halves | FileCheck %s

// A composite is widened whole, and what only moves elements is left alone.
// CHECK-LABEL: @softmax
// CHECK: %[[MOVED:.*]] = late.transpose %{{.*}} : tensor<4x4xf16>
// CHECK: %[[WIDE:.*]] = late.cast %[[MOVED]] : (tensor<4x4xf16>) -> tensor<4x4xf32>
// CHECK: %[[Y:.*]] = late.softmax %[[WIDE]] axis -1 : tensor<4x4xf32>
// CHECK: late.cast %[[Y]] : (tensor<4x4xf32>) -> tensor<4x4xf16>
func.func @softmax(%x: tensor<4x4xf16>) -> tensor<4x4xf16> {
  %moved = late.transpose %x : tensor<4x4xf16>
  %y = late.softmax %moved axis -1 : tensor<4x4xf16>
  return %y : tensor<4x4xf16>
}
