// RUN: latebind-opt %s -split-input-file -verify-diagnostics

// expected-error @+1 {{needs a name}}
%v = late.variable "" shape(1) : !late.ref<f32>

// -----

// expected-error @+1 {{has the negative size -2}}
%v = late.get_variable "v" shape(-2) : !late.ref<f32>

// -----

// expected-error @+1 {{has rank 17, but the limit is 16}}
%v = late.variable "v" shape(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1) : !late.ref<f32>

// -----

// expected-error @+1 {{f16, bf16, f32, f64, i8 to i64, ui8 to ui64 or i1}}
%v = late.variable "v" shape(1) : !late.ref<f80>

// -----

// expected-error @+1 {{a constant initializer takes a number or a dense tensor}}
%v = late.variable "v" init(#late.constant<"text">) : !late.ref<f32>

// -----

// expected-error @+1 {{needs a symbol that starts with '/'}}
late.global @v : tensor<f32> init(#late.zeros)

// -----

// expected-error @+1 {{has type 'tensor<2xf32>', but a value of type 'tensor<3xf32>'}}
late.global @"/v" : tensor<2xf32> init(#late.zeros) = dense<0.0> : tensor<3xf32>

// -----

// expected-error @+1 {{names @"/v", which is not a 'late.global'}}
%v = late.use @"/v" : !late.ref<f32>

// -----

late.global @"/v" : tensor<i32> init(#late.zeros)
// expected-error @+1 {{has type '!late.ref<f32>', but the variable 'tensor<i32>'}}
%v = late.use @"/v" : !late.ref<f32>
