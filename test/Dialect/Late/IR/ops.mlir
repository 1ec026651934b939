// RUN: latebind-opt %s | latebind-opt | FileCheck %s
// RUN: latebind-opt %s -mlir-print-op-generic | latebind-opt | FileCheck %s
// RUN: latebind-opt %s -emit-bytecode | latebind-opt | FileCheck %s

// The forms beyond those in the ops' documentation, which Docs/op-examples.py
// takes through the same round trip.

// CHECK: late.module @Pair(%arg0: index, %arg1: !late.instance) {
// CHECK:   late.method @first(%arg2: tensor<*xf32>) -> tensor<*xf32> {
// CHECK:     late.call %arg1 @call(%arg2) : (tensor<*xf32>) -> tensor<*xf32>
// CHECK:   late.method @nothing() {
// CHECK:     late.call @nothing() : () -> ()
late.module @Pair(%width: index, %inner: !late.instance) {
  late.method @first(%x: tensor<*xf32>) -> tensor<*xf32> {
    %y = late.call %inner @call(%x) : (tensor<*xf32>) -> tensor<*xf32>
    late.return %y : tensor<*xf32>
  }
  late.method @nothing {
    late.call @nothing() : () -> ()
    late.return
  }
}

// CHECK: late.global mutable @"/count" : tensor<i64> init(#late.zeros)
late.global mutable @"/count" : tensor<i64> init(#late.zeros)

// CHECK-LABEL: @variables
func.func @variables(%n: index) {
  // CHECK: late.scope unique "layer" {
  late.scope unique "layer" {
    // CHECK: late.scope absolute "a/b" reuse(on) init(#late.uniform<-1.000000e+00, 1.000000e+00>) {
    late.scope absolute "a/b" reuse(on) init(#late.uniform<-1.0, 1.0>) {
      // CHECK: late.get_variable "any" : !late.ref<f64>
      %any = late.get_variable "any" : !late.ref<f64>
      // CHECK: late.get_variable "partly" shape(-1, %arg0) : !late.ref<ui8>
      %partly = late.get_variable "partly" shape(-1, %n) : !late.ref<ui8>
    }
  }
  // CHECK: late.variable "scalar" shape() init(#late.constant<7 : i32>)
  %0 = late.variable "scalar" shape() init(#late.constant<7 : i32>) : !late.ref<i32>
  // CHECK: init(#late.truncated_normal<0.000000e+00, 1.000000e-01>)
  %1 = late.variable "a" shape(1) init(#late.truncated_normal<0.0, 0.1>) : !late.ref<f32>
  // CHECK: init(#late.uniform_unit_scaling<2.000000e+00>)
  %2 = late.variable "b" shape(1) init(#late.uniform_unit_scaling<2.0>) : !late.ref<f32>
  // CHECK: init(#late.glorot_uniform)
  %3 = late.variable "c" shape(1) init(#late.glorot_uniform) : !late.ref<f32>
  return
}

// CHECK-LABEL: @tensors
func.func @tensors(%x: tensor<*xf32>, %i: tensor<*xi32>, %n: index) {
  // CHECK: late.slice %arg0[%arg2, :, :%arg2, 1:, ::2, %arg2:-1:-3, new, ...] : tensor<*xf32>
  %0 = late.slice %x[%n, :, :%n, 1:, ::2, %n:-1:-3, new, ...] : tensor<*xf32>
  // CHECK: late.matmul %arg0 transposed, %arg0 transposed : tensor<*xf32>
  %1 = late.matmul %x transposed, %x transposed : tensor<*xf32>
  // CHECK: late.reduce mean %arg0 : tensor<*xf32>
  %2 = late.reduce mean %x : (tensor<*xf32>) -> tensor<*xf32>
  // CHECK: late.transpose %arg0 : tensor<*xf32>
  %3 = late.transpose %x : tensor<*xf32>
  // CHECK: late.gather %arg0, %arg1 axis 2 batch_dims 1
  %4 = late.gather %x, %i axis 2 batch_dims 1 : (tensor<*xf32>, tensor<*xi32>) -> tensor<*xf32>
  // CHECK: late.conv %arg0, %arg0 strides [2] dilations [3] padding [1, 0] groups 4
  %5 = late.conv %x, %x strides [2] dilations [3] padding [1, 0] groups 4 : tensor<*xf32>
  // CHECK: late.mul %arg2, %arg2 : index
  %6 = late.mul %n, %n : index
  // CHECK: late.concat %arg0, %arg0, %arg0 axis -1 : tensor<*xf32>
  %7 = late.concat %x, %x, %x axis -1 : tensor<*xf32>
  return
}

// CHECK-LABEL: @assertions
func.func @assertions(%ok: tensor<i1>, %x: tensor<?xf32>) {
  // CHECK-NEXT: late.assert %arg0, "plain" : tensor<i1>{{$}}
  late.assert %ok, "plain" : tensor<i1>
  // CHECK-NEXT: late.assert %arg0, "", %arg1, %arg0, " is bad" {summarize = 5 : i64} : tensor<i1>, tensor<?xf32>, tensor<i1>
  late.assert %ok, "", %x, %ok, " is bad" {summarize = 5} : tensor<i1>, tensor<?xf32>, tensor<i1>
  return
}

// CHECK-LABEL: @gradients
func.func @gradients(%x: tensor<2xf32>, %y: tensor<2xf32>, %image: tensor<1x5x2xf32>) {
  // CHECK: late.gradient %arg0 seeds %arg1 wrt %arg0 stops %arg1 :
  %0 = late.gradient %x seeds %y wrt %x stops %y
      : (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  // CHECK: late.custom_gradient %arg0 : (tensor<2xf32>) -> tensor<2xf32> {
  %1 = late.custom_gradient %x : (tensor<2xf32>) -> tensor<2xf32> {
  ^bb0(%seed: tensor<2xf32>):
  }
  // CHECK: late.conv_filter_gradient %arg2, %arg2 window [3] dilations [2] same groups 2 :
  %2 = late.conv_filter_gradient %image, %image window [3] dilations [2] same groups 2
      : (tensor<1x5x2xf32>, tensor<1x5x2xf32>) -> tensor<3x1x2xf32>
  return
}
