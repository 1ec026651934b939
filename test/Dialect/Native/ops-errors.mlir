// RUN: latebind-opt %s --split-input-file --verify-diagnostics

func.func @sizes(%t: tensor<6xf32>) {
  // expected-error @+1 {{has sizes that do not match its type}}
  %0 = native.reshape %t to [2, 3] : tensor<6xf32> -> tensor<3x2xf32>
  return
}

// -----

func.func @rank(%t: tensor<1xf32>) {
  // expected-error @+1 {{cannot change the rank}}
  %0 = native.stretch %t to [2, 3] axes [0] : tensor<1xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @axis(%t: tensor<?xf32>) {
  // expected-error @+1 {{has axis 1 outside rank 1}}
  %0 = native.stretch %t to [2] axes [1] : tensor<?xf32> -> tensor<2xf32>
  return
}

// -----

func.func @grow(%t: tensor<?x?xf32>, %n: index) {
  // expected-error @+1 {{needs a size for each dim}}
  %0 = native.grow %t to [%n] : tensor<?x?xf32>
  return
}

// -----

func.func @top_k(%x: tensor<2x8xi8>, %y: tensor<2x3xi32>) {
  // expected-error @+1 {{needs one matrix, of an element type that it takes}}
  %0 = native.top_k ins(%x : tensor<2x8xi8>) outs(%y : tensor<2x3xi32>) -> tensor<2x3xi32>
  return
}

// -----

func.func @interleave(%x: tensor<?x2xf32>, %y: tensor<?x3xf32>) {
  // expected-error @+1 {{must write 2 columns}}
  %0 = native.interleave ins(%x : tensor<?x2xf32>) outs(%y : tensor<?x3xf32>) -> tensor<?x3xf32>
  return
}

// -----

func.func @fft(%x: tensor<1x8xf32>, %y: tensor<2x1x8xf32>) {
  // expected-error @+1 {{cannot transform rows of 8 into 'tensor<2x1x8xf32>'}}
  %0 = native.fft ins(%x : tensor<1x8xf32>) outs(%y : tensor<2x1x8xf32>) -> tensor<2x1x8xf32>
  return
}
