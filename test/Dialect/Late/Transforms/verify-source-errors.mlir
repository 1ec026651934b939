// RUN: latebind-opt %s -late-verify-source -split-input-file -verify-diagnostics

// expected-error @+1 {{the model has no entry}}
module {}

// -----

// expected-error @+1 {{input 'input_0' has type 'tensor<f80>', but must be a tensor of}}
func.func @f(%x: tensor<f80>) { return }

// -----

// expected-error @+1 {{two inputs are called 'x'}}
func.func @f(%a: tensor<f32> {late.name = "x"}, %b: tensor<f32> {late.name = "x"}) { return }

// -----

func.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{'arith.addf' cannot be used in a model}}
  %y = arith.addf %x, %x : tensor<f32>
  return
}

// -----

// expected-error @+1 {{a function needs a body of one block}}
func.func private @elsewhere()

// -----

// expected-error @+1 {{'late.variable' cannot be at the top of the file}}
%v = late.variable "v" shape() : !late.ref<f32>
