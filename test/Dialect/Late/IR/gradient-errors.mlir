// RUN: latebind-opt %s -split-input-file -verify-diagnostics

func.func @f(%x: tensor<2xf32>, %seed: tensor<3xf32>) {
  // expected-error @+1 {{needs a seed of each target's type, or none}}
  %0 = late.gradient %x seeds %seed wrt %x
      : (tensor<2xf32>, tensor<3xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error @+1 {{needs a seed of each target's type, or none}}
  %0 = late.gradient %x, %x seeds %x wrt %x
      : (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error @+1 {{needs a result of each source's type}}
  %0 = late.gradient %x wrt %x, %x
      : (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  %count = late.variable "count" shape() : !late.ref<i32>
  // expected-error @+1 {{result #0 must be}}
  %0 = late.gradient %x wrt %count : (tensor<2xf32>, !late.ref<i32>) -> tensor<i32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error @+1 {{needs a result and an argument of its region of each value's type}}
  %0 = late.custom_gradient %x wrt %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32> {
  ^bb0(%seed: tensor<2xf64>):
    late.yield %x : tensor<2xf32>
  }
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  %0 = late.custom_gradient %x wrt %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32> {
  ^bb0(%seed: tensor<2xf32>):
    // expected-error @+1 {{'late.yield' op}}
    late.yield %seed, %seed : tensor<2xf32>, tensor<2xf32>
  }
  return
}

// -----

func.func @f(%x: tensor<1x5x2xf32>, %seed: tensor<1x5x4xf32>) {
  // expected-error @+1 {{an input of shape [1, 5, 2] does not convolve to [1, 5, 4], but to [1, 3, 4]}}
  %0 = late.conv_filter_gradient %x, %seed window [3]
      : (tensor<1x5x2xf32>, tensor<1x5x4xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<1x5x2xf32>, %seed: tensor<1x5x4xf32>) {
  // expected-error @+1 {{has 0 in its window}}
  %0 = late.conv_filter_gradient %x, %seed window [0]
      : (tensor<1x5x2xf32>, tensor<1x5x4xf32>) -> tensor<*xf32>
  return
}
