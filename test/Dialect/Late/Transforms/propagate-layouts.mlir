// RUN: latebind-opt %s --late-infer-shapes --late-insert-shape-checks \
// RUN:   --late-propagate-layouts --canonicalize | FileCheck %s

!t = tensor<*xf32>
!image = tensor<?x4x?x?xf32>
!filter = tensor<1x1x4x4xf32>

// Only the input is transposed. The bias becomes a vector.
// CHECK-LABEL: func @chain
// CHECK: late.transpose %arg0
// CHECK-NOT: late.transpose
// CHECK: late.add {{.*}} : (tensor<?x?x?x4xf32>, tensor<4xf32>)
// CHECK-NOT: late.transpose
// CHECK: late.slice %{{.*}}[:, 1:, :, :]
// CHECK-NOT: late.transpose
// CHECK: late.reduce mean %{{.*}} axes [1, 2]
// CHECK-NOT: late.transpose
func.func @chain(%x: !image, %w: !filter, %bias: tensor<4x1x1xf32>) -> !t {
  %0 = late.transpose %x axes [0, 2, 3, 1] : (!image) -> !t
  %1 = late.conv %0, %w : (!t, !filter) -> !t
  %2 = late.transpose %1 axes [0, 3, 1, 2] : !t
  %3 = late.add %2, %bias : (!t, tensor<4x1x1xf32>) -> !t
  %4 = late.slice %3[:, :, 1:] : !t
  %5 = late.transpose %4 axes [0, 2, 3, 1] : !t
  %6 = late.conv %5, %w : (!t, !filter) -> !t
  %7 = late.transpose %6 axes [0, 3, 1, 2] : !t
  %8 = late.reduce mean %7 axes [2, 3] : !t
  return %8 : !t
}

// A transpose that follows no window op stays where it is.
// CHECK-LABEL: func @unrelated
// CHECK: %[[MOVED:.*]] = late.transpose
// CHECK: late.relu %[[MOVED]]
func.func @unrelated(%x: !image) -> !t {
  %0 = late.transpose %x axes [0, 3, 1, 2] : (!image) -> !t
  %1 = late.relu %0 : !t
  return %1 : !t
}
