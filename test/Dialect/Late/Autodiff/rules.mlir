// RUN: latebind-opt %s -late-infer-shapes -late-differentiate -canonicalize \
// RUN:   | FileCheck %s --implicit-check-not=late.gradient \
// RUN:       --implicit-check-not=late.custom_gradient

// Only the operand that is asked for gets a gradient.
// CHECK-LABEL: @product
//       CHECK:   %[[SLOPE:.*]] = late.matmul %arg0 transposed, %arg2
//  CHECK-NEXT:   return %[[SLOPE]]
func.func @product(%x: tensor<?x3xf32>, %w: tensor<3x2xf32>, %seed: tensor<?x2xf32>)
    -> tensor<*xf32> {
  %y = late.matmul %x, %w : (tensor<?x3xf32>, tensor<3x2xf32>) -> tensor<?x2xf32>
  %slope = late.gradient %y seeds %seed wrt %w
      : (tensor<?x2xf32>, tensor<?x2xf32>, tensor<3x2xf32>) -> tensor<*xf32>
  return %slope : tensor<*xf32>
}

// CHECK-LABEL: @broadcast
//       CHECK:   %[[SLOPE:.*]] = late.reduce sum %arg2 axes [0]
//  CHECK-NEXT:   return %[[SLOPE]]
func.func @broadcast(%x: tensor<4x3xf32>, %bias: tensor<3xf32>, %seed: tensor<4x3xf32>)
    -> tensor<*xf32> {
  %y = late.add %x, %bias : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  %slope = late.gradient %y seeds %seed wrt %bias
      : (tensor<4x3xf32>, tensor<4x3xf32>, tensor<3xf32>) -> tensor<*xf32>
  return %slope : tensor<*xf32>
}

// A composite that has a rule stays whole.
// CHECK-LABEL: @composite
//       CHECK:   late.softmax
//   CHECK-NOT:   late.exp
//       CHECK:   return
func.func @composite(%x: tensor<3xf32>, %seed: tensor<3xf32>) -> tensor<*xf32> {
  %y = late.softmax %x axis -1 : tensor<3xf32>
  %slope = late.gradient %y seeds %seed wrt %x
      : (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<*xf32>
  return %slope : tensor<*xf32>
}

// CHECK-LABEL: @stopped
//       CHECK:   %[[ZERO:.*]] = late.constant dense<0.000000e+00>
//       CHECK:   %[[ZEROS:.*]] = late.fill %[[ZERO]]
//  CHECK-NEXT:   return %[[ZEROS]]
func.func @stopped(%x: tensor<3xf32>) -> tensor<*xf32> {
  %fixed = late.stop_gradient %x : tensor<3xf32>
  %stop = late.exp %x : tensor<3xf32>
  %slope = late.gradient %fixed, %stop wrt %x stops %stop
      : (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<*xf32>
  return %slope : tensor<*xf32>
}

// CHECK-LABEL: @second
//       CHECK:   late.sin %arg0
//       CHECK:   late.neg
func.func @second(%x: tensor<3xf32>) -> tensor<*xf32> {
  %y = late.sin %x : tensor<3xf32>
  %first = late.gradient %y wrt %x : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %second = late.gradient %first wrt %x : (tensor<3xf32>, tensor<3xf32>) -> tensor<*xf32>
  return %second : tensor<*xf32>
}

// CHECK-LABEL: @custom
//   CHECK-DAG:   %[[Y:.*]] = late.round %arg0
//   CHECK-DAG:   late.tanh %arg1
//       CHECK:   return %[[Y]]
func.func @custom(%x: tensor<3xf32>, %seed: tensor<3xf32>) -> (tensor<3xf32>, tensor<*xf32>) {
  %rounded = late.round %x : tensor<3xf32>
  %y = late.custom_gradient %rounded wrt %x : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32> {
  ^bb0(%given: tensor<3xf32>):
    %bounded = late.tanh %given : tensor<3xf32>
    late.yield %bounded : tensor<3xf32>
  }
  %slope = late.gradient %y seeds %seed wrt %x
      : (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<*xf32>
  return %y, %slope : tensor<3xf32>, tensor<*xf32>
}

// The update touches only the rows that were read.
// CHECK-LABEL: @rows
//   CHECK-NOT:   late.fill
//       CHECK:   %[[NEXT:.*]] = late.scatter %arg0, %arg1, %{{.*}} by sum
//  CHECK-NEXT:   return %[[NEXT]]
func.func @rows(%table: tensor<100x8xf32>, %ids: tensor<?xi32>, %seed: tensor<?x8xf32>,
                %rate: tensor<f32>) -> tensor<100x8xf32> {
  %y = late.gather %table, %ids axis 0 : (tensor<100x8xf32>, tensor<?xi32>) -> tensor<?x8xf32>
  %slope = late.gradient %y seeds %seed wrt %table
      : (tensor<?x8xf32>, tensor<?x8xf32>, tensor<100x8xf32>) -> tensor<100x8xf32>
  %step = late.mul %rate, %slope : (tensor<f32>, tensor<100x8xf32>) -> tensor<100x8xf32>
  %next = late.sub %table, %step : (tensor<100x8xf32>, tensor<100x8xf32>) -> tensor<100x8xf32>
  return %next : tensor<100x8xf32>
}
