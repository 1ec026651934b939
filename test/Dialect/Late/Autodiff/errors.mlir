// RUN: latebind-opt %s -split-input-file -verify-diagnostics -late-resolve

func.func @f(%x: tensor<3xf32>) -> tensor<*xf32> {
  // expected-error @+1 {{'late.scan' has no gradient here; put a stop_gradient after it}}
  %y = late.scan max %x axis 0 : tensor<3xf32>
  // expected-note @+1 {{the gradient is taken here}}
  %slope = late.gradient %y wrt %x : (tensor<3xf32>, tensor<3xf32>) -> tensor<*xf32>
  return %slope : tensor<*xf32>
}

// -----

// Rounding to levels must not pass for a gradient of zero.
func.func @f(%x: tensor<3xf32>, %scale: tensor<f32>, %zero: tensor<i8>) -> tensor<*xf32> {
  %levels = late.quantize %x, %scale, %zero
      : (tensor<3xf32>, tensor<f32>, tensor<i8>) -> tensor<3xi8>
  // expected-error @+1 {{'late.dequantize' has no gradient here}}
  %y = late.dequantize %levels, %scale, %zero
      : (tensor<3xi8>, tensor<f32>, tensor<i8>) -> tensor<3xf32>
  // expected-note @+1 {{the gradient is taken here}}
  %slope = late.gradient %y wrt %x : (tensor<3xf32>, tensor<3xf32>) -> tensor<*xf32>
  return %slope : tensor<*xf32>
}

// -----

// An op with no gradient does no harm where none is needed.
func.func @f(%x: tensor<3xf32>, %w: tensor<3xf32>) -> tensor<*xf32> {
  %peaks = late.scan max %x axis 0 : tensor<3xf32>
  %y = late.mul %peaks, %w : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %slope = late.gradient %y wrt %w : (tensor<3xf32>, tensor<3xf32>) -> tensor<*xf32>
  return %slope : tensor<*xf32>
}

// -----

func.func @f(%x: tensor<3xf32>, %other: tensor<2xf32>) -> tensor<*xf32> {
  %unranked = late.set_shape %other : (tensor<2xf32>) -> tensor<*xf32>
  %y = late.custom_gradient %x wrt %x : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32> {
  ^bb0(%seed: tensor<3xf32>):
    // expected-error @+1 {{yields ('tensor<2xf32>'), but its parent needs ('tensor<3xf32>')}}
    late.yield %unranked : tensor<*xf32>
  }
  %slope = late.gradient %y wrt %x : (tensor<3xf32>, tensor<3xf32>) -> tensor<*xf32>
  return %slope : tensor<*xf32>
}
