// RUN: latebind-compile %s --target=wasm32-wasip1 --emit=asm > %t.s
// RUN: %python -c "import re, sys; print(*re.findall(r'\tloop(?:(?!\tloop|br_if)[\S\s])*f32x4.mul[\S\s]*?br_if', open(sys.argv[1]).read())[:1])" %t.s \
// RUN:   | FileCheck %s --implicit-check-not=i64. --implicit-check-not=i32.add --implicit-check-not=i32.shl

// A tile's loop advances one pointer for each operand, reaches all else by the
// offsets of its loads, and has no counter.
// CHECK-DAG: v128.load32_splat 0
// CHECK-DAG: v128.load32_splat 256
// CHECK-DAG: v128.load 0
// CHECK-DAG: v128.load 48
// CHECK-DAG: i32.add
// CHECK-DAG: i32.add
// CHECK:     br_if
func.func @product(%x: tensor<8x64xf32>) -> tensor<8x32xf32> {
  %weights = late.get_variable "weights" shape(64, 32) : !late.ref<f32>
  %w = late.read %weights : tensor<64x32xf32>
  %y = late.matmul %x, %w : (tensor<8x64xf32>, tensor<64x32xf32>) -> tensor<8x32xf32>
  return %y : tensor<8x32xf32>
}
