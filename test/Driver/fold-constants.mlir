// RUN: latebind-opt %s -late-fold-constants -split-input-file | FileCheck %s

// CHECK-LABEL: @folded
// CHECK-NEXT: %[[C:.*]] = late.constant dense<[true, false]>
// CHECK-NEXT: late.and %arg0, %[[C]]
func.func @folded(%x: tensor<2xi1>) -> tensor<2xi1> {
  %c = late.constant dense<[9.0, 1.0]> : tensor<2xf32>
  %root = late.sqrt %c : tensor<2xf32>
  %less = late.compare lt %root, %c : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  %y = late.and %x, %less : tensor<2xi1>
  return %y : tensor<2xi1>
}

// What is repeated is stored once, and a large outer product not at all.
// CHECK-LABEL: @repeated
// CHECK: late.constant dense<-1.000000e+00> : tensor<f32>
// CHECK: late.fill
// CHECK: late.matmul
func.func @repeated() -> (tensor<100xf32>, tensor<1000x1000xf32>) {
  %one = late.constant dense<1.0> : tensor<f32>
  %shape = late.constant dense<100> : tensor<1xi32>
  %negative = late.neg %one : tensor<f32>
  %filled = late.fill %negative, %shape : (tensor<f32>, tensor<1xi32>) -> tensor<100xf32>
  %column = late.constant dense<2.0> : tensor<1000x1xf32>
  %square = late.matmul %column, %column transposed
      : (tensor<1000x1xf32>, tensor<1000x1xf32>) -> tensor<1000x1000xf32>
  return %filled, %square : tensor<100xf32>, tensor<1000x1000xf32>
}

// -----

// CHECK-LABEL: @failing
// CHECK: late.gather
func.func @failing() -> tensor<f32> {
  %table = late.constant dense<[9.0, 1.0]> : tensor<2xf32>
  %index = late.constant dense<2> : tensor<i32>
  %y = late.gather %table, %index axis 0 : (tensor<2xf32>, tensor<i32>) -> tensor<f32>
  return %y : tensor<f32>
}

// -----

// Only what needs the failing op is left, whether it comes first or last.
// CHECK-LABEL: @partly_failing
// CHECK-NOT: late.sqrt
// CHECK: %[[ROOT:.*]] = late.constant dense<[3.000000e+00, 1.000000e+00]>
// CHECK: %[[BAD:.*]] = late.gather %[[ROOT]]
// CHECK: %[[NEEDS:.*]] = late.abs %[[BAD]]
// CHECK: %[[LAST:.*]] = late.constant dense<[-3.000000e+00, -1.000000e+00]>
// CHECK: return %[[ROOT]], %[[NEEDS]], %[[LAST]]
func.func @partly_failing() -> (tensor<2xf32>, tensor<f32>, tensor<2xf32>) {
  %table = late.constant dense<[9.0, 1.0]> : tensor<2xf32>
  %index = late.constant dense<2> : tensor<i32>
  %root = late.sqrt %table : tensor<2xf32>
  %bad = late.gather %root, %index axis 0 : (tensor<2xf32>, tensor<i32>) -> tensor<f32>
  %needs = late.abs %bad : tensor<f32>
  %last = late.neg %root : tensor<2xf32>
  return %root, %needs, %last : tensor<2xf32>, tensor<f32>, tensor<2xf32>
}
