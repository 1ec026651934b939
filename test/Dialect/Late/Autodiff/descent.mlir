// RUN: rm -rf %t && latebind-compile %s -o %t/libdescent.so && cd %t
// RUN: %python -c 'import numpy as np; np.save("x", np.float32([[1, 2], [3, 6]]))'
// RUN: latebind-run libdescent.so --input x.npy | FileCheck %s

// Two uses share a variable, which starts at 0. Each turn of descent halves its
// distance from the mean of the rows, which is [2, 4].

//      CHECK: float32[2]
// CHECK-NEXT: 1.75 3.5
func.func @fit(%x: tensor<?x2xf32>) -> tensor<*xf32> {
  %first = late.scope "model" -> !late.ref<f32> {
    %0 = late.get_variable "centre" shape(2) init(#late.zeros) : !late.ref<f32>
    late.yield %0 : !late.ref<f32>
  }
  %second = late.scope "model" reuse(on) -> !late.ref<f32> {
    %0 = late.get_variable "centre" : !late.ref<f32>
    late.yield %0 : !late.ref<f32>
  }
  %zero = late.constant dense<0> : tensor<i32>
  %one = late.constant dense<1> : tensor<i32>
  %count = late.constant dense<3> : tensor<i32>
  %rate = late.constant dense<-0.5> : tensor<f32>
  %turns = late.while(%zero) : (tensor<i32>) -> tensor<i32> {
  ^bb0(%i: tensor<i32>):
    %more = late.compare lt %i, %count : (tensor<i32>, tensor<i32>) -> tensor<i1>
    late.yield %more : tensor<i1>
  } do {
  ^bb0(%i: tensor<i32>):
    %a = late.read %first : tensor<*xf32>
    %b = late.read %second : tensor<*xf32>
    %left = late.sub %x, %a : (tensor<?x2xf32>, tensor<*xf32>) -> tensor<*xf32>
    %right = late.sub %x, %b : (tensor<?x2xf32>, tensor<*xf32>) -> tensor<*xf32>
    %squares = late.mul %left, %right : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
    %loss = late.reduce mean %squares : (tensor<*xf32>) -> tensor<f32>
    %slope = late.gradient %loss wrt %first : (tensor<f32>, !late.ref<f32>) -> tensor<*xf32>
    %step = late.mul %slope, %rate : (tensor<*xf32>, tensor<f32>) -> tensor<*xf32>
    late.assign_add %first, %step : tensor<*xf32>
    %next = late.add %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    late.yield %next : tensor<i32>
  }
  %centre = late.read %second : tensor<*xf32>
  return %centre : tensor<*xf32>
}
