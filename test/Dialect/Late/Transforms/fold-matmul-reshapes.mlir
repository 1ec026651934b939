// RUN: latebind-opt %s -late-fold-matmul-reshapes | FileCheck %s

// CHECK-LABEL: @restored
// CHECK: %[[Y:.*]] = late.matmul %arg0, %arg1 : (tensor<?x?x4xf32>, tensor<4x3xf32>) -> tensor<?x?x3xf32>
// CHECK: return %[[Y]]
func.func @restored(%x: tensor<?x?x4xf32>, %w: tensor<4x3xf32>) -> tensor<?x?x3xf32> {
  %b = late.dim %x, 0 : tensor<?x?x4xf32>
  %s = late.dim %x, 1 : tensor<?x?x4xf32>
  %flat = late.dims [-1, 4] : tensor<2xi64>
  %shape = late.dims [%b, %s, 3] : tensor<3xi64>
  %rows = late.reshape %x, %flat : (tensor<?x?x4xf32>, tensor<2xi64>) -> tensor<?x4xf32>
  %product = late.matmul %rows, %w : (tensor<?x4xf32>, tensor<4x3xf32>) -> tensor<?x3xf32>
  %y = late.reshape %product, %shape : (tensor<?x3xf32>, tensor<3xi64>) -> tensor<?x?x3xf32>
  return %y : tensor<?x?x3xf32>
}

// The types are the same as above, but the leading dims are swapped.
// CHECK-LABEL: @swapped
// CHECK: late.matmul {{.*}} -> tensor<?x3xf32>
// CHECK: late.reshape
func.func @swapped(%x: tensor<?x?x4xf32>, %w: tensor<4x3xf32>) -> tensor<?x?x3xf32> {
  %b = late.dim %x, 0 : tensor<?x?x4xf32>
  %s = late.dim %x, 1 : tensor<?x?x4xf32>
  %flat = late.dims [-1, 4] : tensor<2xi64>
  %shape = late.dims [%s, %b, 3] : tensor<3xi64>
  %rows = late.reshape %x, %flat : (tensor<?x?x4xf32>, tensor<2xi64>) -> tensor<?x4xf32>
  %product = late.matmul %rows, %w : (tensor<?x4xf32>, tensor<4x3xf32>) -> tensor<?x3xf32>
  %y = late.reshape %product, %shape : (tensor<?x3xf32>, tensor<3xi64>) -> tensor<?x?x3xf32>
  return %y : tensor<?x?x3xf32>
}

// CHECK-LABEL: @through_einsum
// CHECK: %[[X:.*]] = late.stop_gradient %arg0 : tensor<2x5x4xf32>
// CHECK: %[[P:.*]] = late.einsum "...b,cb->...c" %[[X]], %arg1
// CHECK: %[[Y:.*]] = late.stop_gradient %[[P]] : tensor<2x5x3xf32>
// CHECK: return %[[Y]]
func.func @through_einsum(%x: tensor<2x5x4xf32>, %w: tensor<3x4xf32>) -> tensor<2x5x3xf32> {
  %flat = late.dims [-1, 4] : tensor<2xi64>
  %shape = late.dims [2, 5, 3] : tensor<3xi64>
  %rows = late.reshape %x, %flat : (tensor<2x5x4xf32>, tensor<2xi64>) -> tensor<10x4xf32>
  %fixed = late.stop_gradient %rows : tensor<10x4xf32>
  %product = late.einsum "ab,cb->ac" %fixed, %w : (tensor<10x4xf32>, tensor<3x4xf32>) -> tensor<10x3xf32>
  %result = late.stop_gradient %product : tensor<10x3xf32>
  %y = late.reshape %result, %shape : (tensor<10x3xf32>, tensor<3xi64>) -> tensor<2x5x3xf32>
  return %y : tensor<2x5x3xf32>
}
