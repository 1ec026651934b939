// RUN: latebind-opt %s -split-input-file -verify-diagnostics

func.func @f(%a: tensor<2xi32>) {
  // expected-error @+1 {{must be tensor of floats}}
  %0 = late.gelu %a
      : (tensor<2xi32>)
      -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{shapes [2, 3] and [4] cannot be broadcast together}}
  %0 = late.batch_norm %a mean %b variance %b epsilon 0.1
      : (tensor<2x3xf32>, tensor<4xf32>, tensor<4xf32>)
      -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{axis 2 is out of range for rank 2}}
  %0 = late.layer_norm %a axes [2] epsilon 0.1
      : (tensor<2x3xf32>)
      -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<1x3xf32>, %b: tensor<2x3xf32>) {
  // expected-error @+1 {{a scale of shape [2, 3] cannot be broadcast to [1, 3]}}
  %0 = late.layer_norm %a scale %b axes [1] epsilon 0.1
      : (tensor<1x3xf32>, tensor<2x3xf32>)
      -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<3xf32>, %b: tensor<1x3xf32>) {
  // expected-error @+1 {{an offset of shape [1, 3] cannot be broadcast to [3]}}
  %0 = late.rms_norm %a offset %b axes [0] epsilon 0.1
      : (tensor<3xf32>, tensor<1x3xf32>)
      -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<?x6xf32>) {
  // expected-error @+1 {{cannot split 6 channels into 4 groups}}
  %0 = late.group_norm %a groups 4 axis -1 epsilon 0.1
      : (tensor<?x6xf32>)
      -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<4x6xf32>) {
  // expected-error @+1 {{axis 0 is the batch, and not the channels}}
  %0 = late.group_norm %a groups 2 axis 0 epsilon 0.1
      : (tensor<4x6xf32>)
      -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<4x6xf32>, %b: tensor<2xf32>) {
  // expected-error @+1 {{the scale must have shape [6], not [2]}}
  %0 = late.group_norm %a scale %b groups 2 axis 1 epsilon 0.1
      : (tensor<4x6xf32>, tensor<2xf32>)
      -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<2x4xf32>, %b: tensor<3x5xf32>, %c: tensor<3x4xf32>) {
  // expected-error @+1 {{the inner sizes 4 and 5 differ}}
  %0 = late.attention %a, %b, %c
      : (tensor<2x4xf32>, tensor<3x5xf32>, tensor<3x4xf32>)
      -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<2x4xf32>, %b: tensor<3x4xf32>, %c: tensor<3x4xf32>, %d: tensor<2x2xi1>) {
  // expected-error @+1 {{a mask of shape [2, 2] cannot be broadcast to [2, 3]}}
  %0 = late.attention %a, %b, %c mask %d
      : (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x4xf32>, tensor<2x2xi1>)
      -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<3x4xf32>, %b: tensor<2x4xf32>, %c: tensor<2x4xf32>) {
  // expected-error @+1 {{causal attention has 3 queries, but only 2 keys}}
  %0 = late.attention %a, %b, %c causal
      : (tensor<3x4xf32>, tensor<2x4xf32>, tensor<2x4xf32>)
      -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<3x4xf32>, %b: tensor<2x4xf32>, %c: tensor<2x4xf32>) {
  // expected-error @+1 {{heads_per_key needs operands with a dim of heads}}
  %0 = late.attention %a, %b, %c heads_per_key 2
      : (tensor<3x4xf32>, tensor<2x4xf32>, tensor<2x4xf32>)
      -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<3x4xf32>, %b: tensor<2x4xf32>, %c: tensor<2x4xf64>) {
  // expected-error @+1 {{all floats have the same element type}}
  %0 = late.attention %a, %b, %c
      : (tensor<3x4xf32>, tensor<2x4xf32>, tensor<2x4xf64>)
      -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %b: tensor<2x3xf32>) {
  // expected-error @+1 {{axis 2 is out of range for rank 2}}
  %0 = late.softmax_cross_entropy %a, %b axis 2
      : (tensor<2x3xf32>, tensor<2x3xf32>)
      -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %b: tensor<2x1xi32>) {
  // expected-error @+1 {{the labels must have shape [2], not [2, 1]}}
  %0 = late.sparse_softmax_cross_entropy %a, %b
      : (tensor<2x3xf32>, tensor<2x1xi32>)
      -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{the labels must have shape [2, 3], not [3]}}
  %0 = late.sigmoid_cross_entropy %a, %b
      : (tensor<2x3xf32>, tensor<3xf32>)
      -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<3xf32>, %b: tensor<3xf32>, %c: tensor<2xf32>) {
  // expected-error @+1 {{shapes [3] and [2] cannot be broadcast together}}
  %0 = late.weighted_cross_entropy %a, %b, %c
      : (tensor<3xf32>, tensor<3xf32>, tensor<2xf32>)
      -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<7x5xf32>, %b: tensor<5x8xf32>, %c: tensor<2x8xf32>) {
  // expected-error @+1 {{the input must have shape [?, ?, ?], not [7, 5]}}
  %0:4 = late.lstm %a, %b, %c
      : (tensor<7x5xf32>, tensor<5x8xf32>, tensor<2x8xf32>)
      -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @f(%a: tensor<7x3x5xf32>, %b: tensor<5x8xf32>, %c: tensor<2x8xf32>, %d: tensor<1x2xf32>) {
  // expected-error @+1 {{the cell state must have shape [3, 2], not [1, 2]}}
  %0:4 = late.lstm %a, %b, %c cell %d
      : (tensor<7x3x5xf32>, tensor<5x8xf32>, tensor<2x8xf32>, tensor<1x2xf32>)
      -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @f(%a: tensor<7x3x5xf32>, %b: tensor<5x8xf32>, %c: tensor<2x8xf32>) {
  // expected-error @+1 {{the recurrent kernel must have shape [2, 6], not [2, 8]}}
  %0:2 = late.gru %a, %b, %c
      : (tensor<7x3x5xf32>, tensor<5x8xf32>, tensor<2x8xf32>)
      -> (tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @f(%a: tensor<7x3x5xf32>, %b: tensor<4x6xf32>, %c: tensor<2x6xf32>) {
  // expected-error @+1 {{the kernel must have shape [5, 6], not [4, 6]}}
  %0:2 = late.gru %a, %b, %c
      : (tensor<7x3x5xf32>, tensor<4x6xf32>, tensor<2x6xf32>)
      -> (tensor<*xf32>, tensor<*xf32>)
  return
}
