// RUN: latebind-opt %s -split-input-file -verify-diagnostics

func.func @f(%a: tensor<2x3xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{shapes [2, 3] and [4] cannot be broadcast together}}
  %0 = late.add %a, %b : (tensor<2x3xf32>, tensor<4xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<f32>) {
  // expected-error @+1 {{expected the types of 2 operands and one result}}
  %0 = late.add %a, %a : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @f(%a: tensor<i32>) {
  // expected-error @+1 {{must be tensor of floats}}
  %0 = late.exp %a : tensor<i32>
  return
}

// -----

func.func @f(%a: tensor<?x3xf32>) {
  // expected-error @+1 {{a tensor of shape [?, 3] cannot have shape [?, 4]}}
  %0 = late.set_shape %a : (tensor<?x3xf32>) -> tensor<?x4xf32>
  return
}

// -----

func.func @f(%a: tensor<?x7xf32>, %b: tensor<5x2xf32>) {
  // expected-error @+1 {{cannot multiply [?, 7] by [5, 2]: the inner sizes 7 and 5 differ}}
  %0 = late.matmul %a, %b : (tensor<?x7xf32>, tensor<5x2xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<3xf32>) {
  // expected-error @+1 {{matmul needs operands of rank 2 or more, but one has shape [3]}}
  %0 = late.matmul %a, %a : tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<2x1x1xf32>, %b: tensor<3x1x1xf32>) {
  // expected-error @+1 {{the batch dims cannot be broadcast together}}
  %0 = late.matmul %a, %b : (tensor<2x1x1xf32>, tensor<3x1x1xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<3xf32>) {
  // expected-error @+1 {{axis -2 is out of range for rank 1}}
  %0 = late.softmax %a axis -2 : tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<3xf32>) {
  // expected-error @+1 {{axis 0 is given twice}}
  %0 = late.reduce sum %a axes [0, -1] : (tensor<3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<*xf32>) {
  // expected-error @+1 {{'all' takes booleans}}
  %0 = late.reduce all %a : tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<0x2xf32>) {
  // expected-error @+1 {{reduction axis 0 is empty in shape [0, 2]}}
  %0 = late.argmax %a axis 0 : (tensor<0x2xf32>) -> tensor<*xi64>
  return
}

// -----

func.func @f(%a: tensor<*xf32>, %s: tensor<2x2xi32>) {
  // expected-error @+1 {{a shape must be a vector, but this one has shape [2, 2]}}
  %0 = late.reshape %a, %s : (tensor<*xf32>, tensor<2x2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%s: tensor<2xi32>) {
  // expected-error @+1 {{a tensor of shape [2] has no element 2}}
  %0 = late.extract %s[2] : tensor<2xi32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{cannot transpose [2, 3] by a permutation of 1 axes}}
  %0 = late.transpose %a axes [0] : tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{cannot squeeze dim 1 of [2, 3], which is not 1}}
  %0 = late.squeeze %a axes [1] : tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %b: tensor<2x4xf32>) {
  // expected-error @+1 {{cannot concatenate [2, 3] and [2, 4] along axis 0}}
  %0 = late.concat %a, %b axis 0 : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{cannot stack [2] and []}}
  %0 = late.stack %a, %b axis 0 : (tensor<2xf32>, tensor<f32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{2 subscripts are too many for shape [2]}}
  %0 = late.slice %a[0, :] : tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{index -3 is out of range for dim 0 of shape [2]}}
  %0 = late.slice %a[-3] : (tensor<2xf32>) -> tensor<f32>
  return
}

// -----

func.func @f(%a: tensor<*xf32>) {
  // expected-error @+1 {{the step of a slice cannot be 0}}
  %0 = late.slice %a[::0] : tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<*xf32>) {
  // expected-error @+1 {{can have only one '...'}}
  %0 = late.slice %a[..., ...] : tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<*xf32>) {
  // expected-error @+1 {{expected an index, a range, 'new' or '...'}}
  %0 = late.slice %a[None] : tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %i: tensor<4x1xi32>) {
  // expected-error @+1 {{the batch dims of [2, 3] and of the indices [4, 1] differ}}
  %0 = late.gather %a, %i axis 1 batch_dims 1 : (tensor<2x3xf32>, tensor<4x1xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %i: tensor<2x1xi32>) {
  // expected-error @+1 {{batch_dims is 1, which is more than the axis (0)}}
  %0 = late.gather %a, %i axis 0 batch_dims 1 : (tensor<2x3xf32>, tensor<2x1xi32>) -> tensor<*xf32>
  return
}

// -----

// expected-error @+1 {{needs 8 bytes, but resource 'short' holds 4}}
%0 = late.constant dense_resource<short> : tensor<2xf32>

{-# dialect_resources: {builtin: {short: "0x0400000000000000"}} #-}

// -----

// expected-error @+1 {{needs a static 'dense' or 'dense_resource' value}}
%0 = late.constant sparse<[0], [1.0]> : tensor<2xf32>

// -----

func.func @f(%x: tensor<1x8x3xf32>, %w: tensor<2x4x6xf32>) {
  // expected-error @+1 {{does not have the 4 channels that a filter of shape [2, 4, 6] takes}}
  %0 = late.conv %x, %w : (tensor<1x8x3xf32>, tensor<2x4x6xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<1x8x4xf32>, %w: tensor<2x1x6xf32>) {
  // expected-error @+1 {{6 outputs cannot be split into 4 groups}}
  %0 = late.conv %x, %w groups 4 : (tensor<1x8x4xf32>, tensor<2x1x6xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<2x2xf32>) {
  // expected-error @+1 {{a filter needs rank 3 or more, but has shape [2, 2]}}
  %0 = late.conv %x, %x : tensor<2x2xf32>
  return
}

// -----

func.func @f(%x: tensor<2x2xf32>) {
  // expected-error @+1 {{a window of 1 dims needs an input of rank 3}}
  %0 = late.pool max %x window [2] : tensor<2x2xf32>
  return
}

// -----

func.func @f(%x: tensor<2x2xf32>) {
  // expected-error @+1 {{needs a window of one dim or more}}
  %0 = late.pool max %x window [] : tensor<2x2xf32>
  return
}

// -----

func.func @f(%x: tensor<*xf32>) {
  // expected-error @+1 {{a window of 1 dims needs 2 numbers in its padding, but has 1}}
  %0 = late.pool max %x window [2] padding [1] : tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<*xf32>) {
  // expected-error @+1 {{has 0 in its strides, which must be from 1 to 2^30}}
  %0 = late.pool max %x window [2] strides [0] : tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<*xf32>) {
  // expected-error @+1 {{cannot have both 'same' and 'padding'}}
  %0 = late.conv %x, %x padding [1, 1] same : tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<*xi32>) {
  // expected-error @+1 {{takes the 'max' of numbers or the 'mean' of floats}}
  %0 = late.pool mean %x window [2] : tensor<*xi32>
  return
}

// -----

func.func @f(%x: tensor<*xf32>) {
  // expected-error @+1 {{takes the 'sum', 'prod', 'min' or 'max' of numbers}}
  %0 = late.scan mean %x axis 0 : tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<4x3xf32>, %i: tensor<2xi32>) {
  // expected-error @+1 {{must have shape [2, 3], but have shape [4, 3]}}
  %0 = late.scatter %x, %i, %x : (tensor<4x3xf32>, tensor<2xi32>, tensor<4x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<4x3xf32>, %i: tensor<4xi32>) {
  // expected-error @+1 {{must have shape [4], but have shape [4, 3]}}
  %0 = late.scatter %x, %i, %x depth 2 : (tensor<4x3xf32>, tensor<4xi32>, tensor<4x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<4x3xf32>, %shape: tensor<3xi32>) {
  // expected-error @+1 {{a list of shape [4, 3] cannot grow to [?, ?, ?]}}
  %0 = late.grow %x, %shape : (tensor<4x3xf32>, tensor<3xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<?x74xf32>) {
  // expected-error @+1 {{cannot take the length 74}}
  %0 = late.fft %x length 74 : (tensor<?x74xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<?x5xf32>) {
  // expected-error @+1 {{needs two operands}}
  %0 = late.fft %x length 8 to_real : (tensor<?x5xf32>) -> tensor<*xf32>
  return
}
