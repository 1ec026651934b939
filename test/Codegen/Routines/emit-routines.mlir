// RUN: latebind-opt %s --codegen-bufferize --canonicalize | FileCheck %s --check-prefix=BUFFERS
// RUN: latebind-opt %s --codegen-pipeline='target=x86_64-linux-gnu cpu=haswell' | FileCheck %s

// Scratch memory does not grow with a large batch.
// BUFFERS-LABEL: @best
// BUFFERS: native.top_k {{.*}} scratch(%{{.*}}, %{{.*}} : memref<32x2128xi32>, memref<32x2128xi64>)
// CHECK-DAG: llvm.fcmp "uge" {{.*}} : vector<32xf32>
// CHECK-DAG: llvm.call @latebind_rt_parallel
func.func @best(%x: tensor<500x1000xf32>) -> tensor<500x5xi64> {
  %empty = tensor.empty() : tensor<500x5xi64>
  %best = native.top_k ins(%x : tensor<500x1000xf32>) outs(%empty : tensor<500x5xi64>) -> tensor<500x5xi64>
  return %best : tensor<500x5xi64>
}

// CHECK-DAG: llvm.mlir.global private constant @twiddles.f32.1.32(
func.func @spectrum(%x: tensor<3x64xf32>) -> tensor<2x3x33xf32> {
  %empty = tensor.empty() : tensor<2x3x33xf32>
  %parts = native.fft ins(%x : tensor<3x64xf32>) outs(%empty : tensor<2x3x33xf32>) -> tensor<2x3x33xf32>
  return %parts : tensor<2x3x33xf32>
}
