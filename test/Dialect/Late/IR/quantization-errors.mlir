// RUN: latebind-opt %s --split-input-file --verify-diagnostics

func.func @range(%x: tensor<f32>, %zero: tensor<ui8>) {
  // expected-error @+1 {{needs a range of two levels in order, from 0 to 255}}
  %y = late.quantize %x, %x, %zero range [-1, 9] : (tensor<f32>, tensor<f32>, tensor<ui8>) -> tensor<ui8>
  return
}

// -----

func.func @group(%x: tensor<2x40xf32>, %w: tensor<3x40xi8>, %s: tensor<3x1xf32>) {
  // expected-error @+1 {{needs a group that is a multiple of 16}}
  %y = late.grouped_matmul %x, %w, %s group 20
      : (tensor<2x40xf32>, tensor<3x40xi8>, tensor<3x1xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @nibbles(%x: tensor<2x41xf32>, %w: tensor<3x41xui8>, %s: tensor<3x1xf32>) {
  // expected-error @+1 {{the weights must have shape [3, 21], not [3, 41]}}
  %y = late.grouped_matmul %x, %w, %s group 16
      : (tensor<2x41xf32>, tensor<3x41xui8>, tensor<3x1xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @scales(%x: tensor<2x40xf32>, %w: tensor<3x40xi8>, %s: tensor<3x2xf32>) {
  // expected-error @+1 {{the scales must have shape [3, 3], not [3, 2]}}
  %y = late.grouped_matmul %x, %w, %s group 16
      : (tensor<2x40xf32>, tensor<3x40xi8>, tensor<3x2xf32>) -> tensor<*xf32>
  return
}
