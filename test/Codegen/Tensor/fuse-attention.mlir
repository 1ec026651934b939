// RUN: latebind-opt %s --late-resolve --late-lower --codegen-fuse-attention \
// RUN:   --canonicalize | FileCheck %s

!t = tensor<*xf32>
!ints = tensor<*xi32>
!flags = tensor<*xi1>
!tokens = tensor<2x300x4x8xf32>

// The mask is made as Keras makes it. Only its two ranges are stored.
// CHECK-LABEL: @entry.causal
// CHECK-NOT: 300x300
// CHECK: %[[Y:.*]] = kernel.attention ins(%arg0, %arg0, %arg0 :
// CHECK-SAME: extras(%{{.*}}, %{{.*}} : tensor<300x1xi32>, tensor<300xi32>)
// CHECK: arith.cmpi sge
// CHECK: kernel.score
// CHECK: return %[[Y]]
func.func @causal(%x: !tokens) -> !t {
  %one = late.constant dense<1> : tensor<i32>
  %square = late.dims [300, 300] : tensor<2xi64>
  %ones = late.fill %one, %square : (tensor<i32>, tensor<2xi64>) -> !ints
  %rows = late.scan sum %ones axis 0 : !ints
  %columns = late.scan sum %ones axis 1 : !ints
  %mask = late.compare ge %rows, %columns : (!ints, !ints) -> !flags
  %heads = late.transpose %x axes [0, 2, 1, 3] : (!tokens) -> !t
  %0 = late.attention %heads, %heads, %heads mask %mask : (!t, !t, !t, !flags) -> !t
  %y = late.transpose %0 axes [0, 2, 1, 3] : !t
  return %y : !t
}

// CHECK-LABEL: @entry.cache
// CHECK: %[[FILLED:.*]] = tensor.extract_slice %arg1[0, 0, 0] [2, 70, 8]
// CHECK: kernel.attention heads_per_key 3 ins(%arg0, %[[FILLED]],
func.func @cache(%query: tensor<6x1x8xf32>, %cache: tensor<2x99x8xf32>) -> !t {
  %filled = late.slice %cache[:, :70] : (tensor<2x99x8xf32>) -> !t
  %y = late.attention %query, %filled, %filled heads_per_key 3
      : (tensor<6x1x8xf32>, !t, !t) -> !t
  return %y : !t
}

// The kernel needs a static depth.
// CHECK-LABEL: @entry.any_depth
// CHECK-NOT: kernel.attention
func.func @any_depth(%x: tensor<2x?x?xf32>) -> !t {
  %y = late.attention %x, %x, %x
      : (tensor<2x?x?xf32>, tensor<2x?x?xf32>, tensor<2x?x?xf32>) -> !t
  return %y : !t
}
