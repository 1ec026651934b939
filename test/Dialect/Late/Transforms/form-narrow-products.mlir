// RUN: latebind-opt %s --late-form-narrow-products | FileCheck %s
// RUN: latebind-opt %s --late-form-narrow-products=signed-inputs | FileCheck %s --check-prefix=ARM

!floats = tensor<?x2xf32>
!bytes = tensor<?x2xi8>

// The zero point of 131 and the bias become one offset for each column. The relu
// becomes the range, and the three scales become one.
// CHECK-LABEL: @layer
// CHECK: %[[X:.*]] = late.quantize {{.*}} -> tensor<?x2xui8>
// CHECK: late.widening_matmul %[[X]], {{.*}} -> tensor<?x2xi32>
// CHECK: late.constant dense<[-516, -802]> : tensor<2xi32>
// CHECK: late.constant dense<2.500000e-01> : tensor<2xf32>
// CHECK-NOT: late.relu
// CHECK: late.quantize {{.*}} range [3, 127]
// ARM-LABEL: @layer
// ARM: late.widening_matmul {{.*}} : (tensor<?x2xi8>, tensor<2x2xi8>)
func.func @layer(%x: !floats) -> !bytes {
  %half = late.constant dense<0.5> : tensor<f32>
  %quarter = late.constant dense<0.25> : tensor<f32>
  %zero = late.constant dense<0> : tensor<i8>
  %three = late.constant dense<3> : tensor<i8>
  %levels = late.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  %bias = late.constant dense<[1.0, -2.0]> : tensor<2xf32>
  %q = late.quantize %x, %half, %three : (!floats, tensor<f32>, tensor<i8>) -> !bytes
  %a = late.dequantize %q, %half, %three : (!bytes, tensor<f32>, tensor<i8>) -> !floats
  %w = late.dequantize %levels, %quarter, %zero
      : (tensor<2x2xi8>, tensor<f32>, tensor<i8>) -> tensor<2x2xf32>
  %product = late.matmul %a, %w : (!floats, tensor<2x2xf32>) -> !floats
  %sum = late.add %product, %bias : (!floats, tensor<2xf32>) -> !floats
  %active = late.relu %sum : !floats
  %y = late.quantize %active, %half, %three : (!floats, tensor<f32>, tensor<i8>) -> !bytes
  return %y : !bytes
}

// A scale that changes along the depth cannot leave the sum.
// CHECK-LABEL: @scaled_by_depth
// CHECK: late.matmul
func.func @scaled_by_depth(%x: !floats) -> !floats {
  %scales = late.constant dense<[[0.5], [2.0]]> : tensor<2x1xf32>
  %zero = late.constant dense<0> : tensor<i8>
  %levels = late.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  %w = late.dequantize %levels, %scales, %zero
      : (tensor<2x2xi8>, tensor<2x1xf32>, tensor<i8>) -> tensor<2x2xf32>
  %y = late.matmul %x, %w : (!floats, tensor<2x2xf32>) -> !floats
  return %y : !floats
}

// These sums could pass 32 bits, so only the weights stay narrow.
// CHECK-LABEL: @too_deep
// CHECK: late.widening_matmul {{.*}} : (tensor<?x600xf32>, tensor<600x2xi8>) -> tensor<?x2xf32>
func.func @too_deep(%q: tensor<?x600xi16>) -> !floats {
  %one = late.constant dense<1.0> : tensor<f32>
  %zero = late.constant dense<0> : tensor<i8>
  %wide_zero = late.constant dense<0> : tensor<i16>
  %levels = late.constant dense<127> : tensor<600x2xi8>
  %x = late.dequantize %q, %one, %wide_zero
      : (tensor<?x600xi16>, tensor<f32>, tensor<i16>) -> tensor<?x600xf32>
  %w = late.dequantize %levels, %one, %zero
      : (tensor<600x2xi8>, tensor<f32>, tensor<i8>) -> tensor<600x2xf32>
  %y = late.matmul %x, %w : (tensor<?x600xf32>, tensor<600x2xf32>) -> !floats
  return %y : !floats
}
