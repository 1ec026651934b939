// RUN: latebind-opt %s -late-simplify | FileCheck %s

// CHECK-LABEL: @known
// CHECK-DAG: %[[WIDTHS:.*]] = late.constant dense<[3, 4]> : tensor<2xi32>
// CHECK-DAG: %[[ROW:.*]] = late.constant dense<{{\[\[}}1.000000e+00, 2.000000e+00]]>
// CHECK-NEXT: return %[[WIDTHS]], %[[ROW]]
func.func @known(%x: tensor<?x3x4xf32>) -> (tensor<2xi32>, tensor<1x2xf32>) {
  %shape = late.shape %x : (tensor<?x3x4xf32>) -> tensor<3xi32>
  %widths = late.slice %shape[1:] : (tensor<3xi32>) -> tensor<2xi32>
  %c = late.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %row = late.expand_dims %c axis 0 : (tensor<2xf32>) -> tensor<1x2xf32>
  return %widths, %row : tensor<2xi32>, tensor<1x2xf32>
}

// CHECK-LABEL: @branch
// CHECK-NEXT: %[[Y:.*]] = late.exp %arg0
// CHECK-NEXT: return %[[Y]]
func.func @branch(%x: tensor<?xf32>) -> tensor<?xf32> {
  %training = late.constant dense<false> : tensor<i1>
  %y = late.if %training : tensor<i1> -> tensor<?xf32> {
    late.yield %x : tensor<?xf32>
  } else {
    %e = late.exp %x : tensor<?xf32>
    late.yield %e : tensor<?xf32>
  }
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @transposes
// CHECK: late.matmul %arg0, %arg0 transposed
// CHECK: late.transpose %arg0 axes [1, 0, 2]
func.func @transposes(%x: tensor<2x2x2xf32>) -> tensor<2x2x2xf32> {
  %last = late.transpose %x axes [0, -1, 1] : tensor<2x2x2xf32>
  %0 = late.matmul %x, %last : tensor<2x2x2xf32>
  %first = late.transpose %x axes [1, 0, 2] : tensor<2x2x2xf32>
  %1 = late.matmul %0, %first : tensor<2x2x2xf32>
  return %1 : tensor<2x2x2xf32>
}

// The padding joins the convolution, and the bias and relu move up to it.
// CHECK-LABEL: @layer
// CHECK: late.conv %arg0, %arg1 padding [0, 0, 2, 1]
// CHECK-NEXT: late.add
// CHECK-NEXT: late.relu
// CHECK-NEXT: late.squeeze
// CHECK-NEXT: late.mul
func.func @layer(%x: tensor<?x1x9x3xf32>, %w: tensor<1x4x3x8xf32>, %b: tensor<8xf32>,
                 %mask: tensor<9x1xf32>) -> tensor<?x9x8xf32> {
  %amounts = late.constant dense<[[0, 0], [0, 0], [2, 1], [0, 0]]> : tensor<4x2xi32>
  %zero = late.constant dense<0.0> : tensor<f32>
  %0 = late.pad %x, %amounts, %zero
      : (tensor<?x1x9x3xf32>, tensor<4x2xi32>, tensor<f32>) -> tensor<?x1x12x3xf32>
  %1 = late.conv %0, %w : (tensor<?x1x12x3xf32>, tensor<1x4x3x8xf32>) -> tensor<?x1x9x8xf32>
  %2 = late.squeeze %1 axes [1] : (tensor<?x1x9x8xf32>) -> tensor<?x9x8xf32>
  %3 = late.add %2, %b : (tensor<?x9x8xf32>, tensor<8xf32>) -> tensor<?x9x8xf32>
  %4 = late.relu %3 : tensor<?x9x8xf32>
  %5 = late.mul %4, %mask : (tensor<?x9x8xf32>, tensor<9x1xf32>) -> tensor<?x9x8xf32>
  return %5 : tensor<?x9x8xf32>
}

// An empty matrix has as many elements as one of its rows, but is not a row.
// CHECK-LABEL: @empty_operand
// CHECK: late.reshape
// CHECK-NEXT: late.add
func.func @empty_operand(%x: tensor<3x0xf32>, %other: tensor<5x0xf32>) -> tensor<5x0xf32> {
  %shape = late.constant dense<[5, 0]> : tensor<2xi32>
  %0 = late.neg %x : tensor<3x0xf32>
  %1 = late.reshape %0, %shape : (tensor<3x0xf32>, tensor<2xi32>) -> tensor<5x0xf32>
  %2 = late.add %1, %other : tensor<5x0xf32>
  return %2 : tensor<5x0xf32>
}

// CHECK-LABEL: @bias_of_heads
// CHECK: %[[BIAS:.*]] = late.constant {{.*}} : tensor<4xf32>
// CHECK: %[[SUM:.*]] = late.add %{{.*}}, %[[BIAS]]
// CHECK: late.reshape %[[SUM]]
func.func @bias_of_heads(%x: tensor<5x3xf32>, %w: tensor<3x4xf32>) -> tensor<5x2x2xf32> {
  %bias = late.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %shape = late.dims [5, 2, 2] : tensor<3xi64>
  %0 = late.matmul %x, %w : (tensor<5x3xf32>, tensor<3x4xf32>) -> tensor<5x4xf32>
  %1 = late.reshape %0, %shape : (tensor<5x4xf32>, tensor<3xi64>) -> tensor<5x2x2xf32>
  %y = late.add %1, %bias : (tensor<5x2x2xf32>, tensor<2x2xf32>) -> tensor<5x2x2xf32>
  return %y : tensor<5x2x2xf32>
}
