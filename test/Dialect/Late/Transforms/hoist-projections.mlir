// RUN: latebind-opt %s -late-hoist-projections | FileCheck %s

// CHECK-LABEL: @cell
// CHECK-DAG: %[[FOR_INPUT:.*]] = late.constant dense<{{\[\[}}1.000000e-01, {{.*}} : tensor<3x2xf32>
// CHECK-DAG: %[[FOR_STATE:.*]] = late.constant dense<{{\[\[}}-0.699999988, {{.*}} : tensor<2x2xf32>
// CHECK: %[[ALL:.*]] = late.matmul %arg0, %[[FOR_INPUT]] : {{.*}} -> tensor<?x?x2xf32>
// CHECK: late.while
// CHECK: } do {
// CHECK-NOT: late.concat
// CHECK: late.slice %[[ALL]][:, %{{.*}}]
// CHECK: late.matmul %{{.*}}, %[[FOR_STATE]]
func.func @cell(%x: tensor<?x?x3xf32>, %h0: tensor<?x2xf32>, %steps: tensor<i32>)
    -> tensor<?x2xf32> {
  %zero = late.constant dense<0> : tensor<i32>
  %one = late.constant dense<1> : tensor<i32>
  %w = late.constant dense<[[0.1, 0.2], [0.3, -0.4], [0.5, 0.6], [-0.7, 0.8], [0.9, 0.0]]>
      : tensor<5x2xf32>
  %r:2 = late.while(%zero, %h0) : (tensor<i32>, tensor<?x2xf32>) -> (tensor<i32>, tensor<?x2xf32>) {
  ^bb0(%i: tensor<i32>, %h: tensor<?x2xf32>):
    %more = late.compare lt %i, %steps : (tensor<i32>, tensor<i32>) -> tensor<i1>
    late.yield %more : tensor<i1>
  } do {
  ^bb0(%i: tensor<i32>, %h: tensor<?x2xf32>):
    %t = late.extract %i[0] : tensor<i32>
    %step = late.slice %x[:, %t] : (tensor<?x?x3xf32>) -> tensor<?x3xf32>
    %both = late.concat %step, %h axis 1 : (tensor<?x3xf32>, tensor<?x2xf32>) -> tensor<?x5xf32>
    %product = late.matmul %both, %w : (tensor<?x5xf32>, tensor<5x2xf32>) -> tensor<?x2xf32>
    %next = late.tanh %product : tensor<?x2xf32>
    %j = late.add %i, %one : tensor<i32>
    late.yield %j, %next : tensor<i32>, tensor<?x2xf32>
  }
  return %r#1 : tensor<?x2xf32>
}

// CHECK-LABEL: @bias
// CHECK: %[[ALL:.*]] = late.matmul %arg0, %arg1
// CHECK: %[[BIASED:.*]] = late.add %[[ALL]], %arg2
// CHECK: late.while
// CHECK: late.gather %[[BIASED]]
// CHECK-NOT: %arg2
func.func @bias(%x: tensor<?x3xf32>, %w: tensor<3x2xf32>, %b: tensor<2xf32>,
                %h0: tensor<2xf32>, %steps: tensor<i32>) -> tensor<1x2xf32> {
  %zero = late.constant dense<0> : tensor<1xi32>
  %one = late.constant dense<1> : tensor<1xi32>
  %start = late.expand_dims %h0 axis 0 : (tensor<2xf32>) -> tensor<1x2xf32>
  %r:2 = late.while(%zero, %start)
      : (tensor<1xi32>, tensor<1x2xf32>) -> (tensor<1xi32>, tensor<1x2xf32>) {
  ^bb0(%i: tensor<1xi32>, %h: tensor<1x2xf32>):
    %t = late.slice %i[0] : (tensor<1xi32>) -> tensor<i32>
    %more = late.compare lt %t, %steps : (tensor<i32>, tensor<i32>) -> tensor<i1>
    late.yield %more : tensor<i1>
  } do {
  ^bb0(%i: tensor<1xi32>, %h: tensor<1x2xf32>):
    %step = late.gather %x, %i axis 0 : (tensor<?x3xf32>, tensor<1xi32>) -> tensor<1x3xf32>
    %product = late.matmul %step, %w : (tensor<1x3xf32>, tensor<3x2xf32>) -> tensor<1x2xf32>
    %sum = late.add %product, %b : (tensor<1x2xf32>, tensor<2xf32>) -> tensor<1x2xf32>
    %next = late.mul %sum, %h : tensor<1x2xf32>
    %j = late.add %i, %one : tensor<1xi32>
    late.yield %j, %next : tensor<1xi32>, tensor<1x2xf32>
  }
  return %r#1 : tensor<1x2xf32>
}

// A decoder looks up few of its table's rows.
// CHECK-LABEL: @decoder
// CHECK-NEXT: late.while
func.func @decoder(%table: tensor<9x3xf32>, %w: tensor<3x9xf32>, %start: tensor<1xi32>,
                   %more: tensor<i1>) -> tensor<1xi32> {
  %last = late.while(%start) : (tensor<1xi32>) -> tensor<1xi32> {
  ^bb0(%token: tensor<1xi32>):
    late.yield %more : tensor<i1>
  } do {
  ^bb0(%token: tensor<1xi32>):
    %row = late.gather %table, %token axis 0 : (tensor<9x3xf32>, tensor<1xi32>) -> tensor<1x3xf32>
    %scores = late.matmul %row, %w : (tensor<1x3xf32>, tensor<3x9xf32>) -> tensor<1x9xf32>
    %next = late.argmax %scores axis 1 : (tensor<1x9xf32>) -> tensor<1xi32>
    late.yield %next : tensor<1xi32>
  }
  return %last : tensor<1xi32>
}
