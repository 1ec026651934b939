// RUN: latebind-opt %s --late-lower-precision | FileCheck %s --check-prefixes=CHECK,INT8
// RUN: latebind-opt %s --late-lower-precision=precision=int4 | FileCheck %s --check-prefixes=CHECK,INT4
// RUN: latebind-opt %s --late-lower-precision='precision=f16 keep=first' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,F16

// CHECK-LABEL: @layers
// INT8: late.grouped_matmul {{.*}} group 64 rounds_input {{.*}} tensor<32x64xi8>, tensor<32x1xf32>
// INT4: late.grouped_matmul {{.*}} group 32 rounds_input {{.*}} tensor<32x32xui8>, tensor<32x2xbf16>
// F16-NOT: xf16
// F16: late.matmul

// The weights of the second layer do not fit in f16.
// INT8: late.grouped_matmul {{.*}} group 32
// F16-NOT: xf16
// F16: late.matmul
// F16: late.cast {{.*}} (tensor<32x32xf16>)

// The last is too small to gain.
// CHECK: late.matmul {{.*}} tensor<32x2xf32>
func.func @layers(%x: tensor<?x64xf32>) -> tensor<?x2xf32> {
  %w0 = late.constant dense<0.5> : tensor<64x32xf32>
  %w1 = late.constant dense<1.0e6> : tensor<32x32xf32>
  %w2 = late.constant dense<0.25> : tensor<32x32xf32>
  %w3 = late.constant dense<0.5> : tensor<32x2xf32>
  %0 = late.matmul %x, %w0 : (tensor<?x64xf32>, tensor<64x32xf32>) -> tensor<?x32xf32> loc("first")
  %1 = late.matmul %0, %w1 : (tensor<?x32xf32>, tensor<32x32xf32>) -> tensor<?x32xf32> loc("second")
  %2 = late.matmul %1, %w2 : (tensor<?x32xf32>, tensor<32x32xf32>) -> tensor<?x32xf32> loc("third")
  %3 = late.matmul %2, %w3 : (tensor<?x32xf32>, tensor<32x2xf32>) -> tensor<?x2xf32> loc("last")
  return %3 : tensor<?x2xf32>
}
