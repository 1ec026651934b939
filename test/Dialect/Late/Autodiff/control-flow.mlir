// RUN: latebind-opt %s -late-infer-shapes -late-differentiate | FileCheck %s

// The second branch computes again what it needs of the first.
// CHECK-LABEL: @branch
//       CHECK:   late.if %arg1
//       CHECK:   %[[SLOPE:.*]] = late.if %arg1
//       CHECK:     %[[POWER:.*]] = late.exp %arg0
//       CHECK:     late.mul %{{.*}}, %[[POWER]]
//       CHECK:   } else {
//  CHECK-NEXT:     late.yield
//       CHECK:   return %[[SLOPE]]
func.func @branch(%x: tensor<3xf32>, %flag: tensor<i1>) -> tensor<*xf32> {
  %y = late.if %flag : tensor<i1> -> tensor<3xf32> {
    %power = late.exp %x : tensor<3xf32>
    %negated = late.neg %power : tensor<3xf32>
    late.yield %negated : tensor<3xf32>
  } else {
    late.yield %x : tensor<3xf32>
  }
  %slope = late.gradient %y wrt %x : (tensor<3xf32>, tensor<3xf32>) -> tensor<*xf32>
  return %slope : tensor<*xf32>
}

// The number of turns is known ahead, so no tape grows. The gradient of the
// weights is one product after the loops.
// CHECK-LABEL: @counted
//   CHECK-NOT:   late.grow
//       CHECK:   late.while
//   CHECK-NOT:     late.grow
//       CHECK:     late.tanh
//   CHECK-NOT:     late.grow
//       CHECK:   late.while
//       CHECK:     late.matmul %{{.*}}, %arg1 transposed
//   CHECK-NOT:     late.matmul
//       CHECK:     late.yield
//       CHECK:   late.matmul %{{.*}} transposed,
func.func @counted(%x: tensor<?x3xf32>, %w: tensor<3x3xf32>, %n: tensor<i32>) -> tensor<*xf32> {
  %zero = late.constant dense<0> : tensor<i32>
  %one = late.constant dense<1> : tensor<i32>
  %turns, %y = late.while(%zero, %x)
      : (tensor<i32>, tensor<?x3xf32>) -> (tensor<i32>, tensor<?x3xf32>) {
  ^bb0(%i: tensor<i32>, %h: tensor<?x3xf32>):
    %more = late.compare lt %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    late.yield %more : tensor<i1>
  } do {
  ^bb0(%i: tensor<i32>, %h: tensor<?x3xf32>):
    %j = late.add %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %product = late.matmul %h, %w : (tensor<?x3xf32>, tensor<3x3xf32>) -> tensor<?x3xf32>
    %next = late.tanh %product : tensor<?x3xf32>
    late.yield %j, %next : tensor<i32>, tensor<?x3xf32>
  }
  %slope = late.gradient %y wrt %w : (tensor<?x3xf32>, tensor<3x3xf32>) -> tensor<*xf32>
  return %slope : tensor<*xf32>
}

// CHECK-LABEL: @uncounted
//       CHECK:   late.while
//       CHECK:     late.exp
//       CHECK:     late.grow
//       CHECK:   late.while
func.func @uncounted(%x: tensor<f32>, %limit: tensor<f32>) -> tensor<*xf32> {
  %y = late.while(%x) : (tensor<f32>) -> tensor<f32> {
  ^bb0(%v: tensor<f32>):
    %more = late.compare lt %v, %limit : (tensor<f32>, tensor<f32>) -> tensor<i1>
    late.yield %more : tensor<i1>
  } do {
  ^bb0(%v: tensor<f32>):
    %next = late.exp %v : tensor<f32>
    late.yield %next : tensor<f32>
  }
  %slope = late.gradient %y wrt %x : (tensor<f32>, tensor<f32>) -> tensor<*xf32>
  return %slope : tensor<*xf32>
}
