// RUN: %python -c "import sys; sys.stdout.write(sys.stdin.read().replace('WEIGHTS', '0000803f' + '00' * (9 * 32 * 32 * 4 - 4)))" < %s \
// RUN:   | latebind-opt --codegen-form-winograd='target=x86_64-linux-gnu cpu=haswell' | FileCheck %s

#input = affine_map<(b, y, x, n, i, j, c) -> (b, y + i, x + j, c)>
#filter = affine_map<(b, y, x, n, i, j, c) -> (i, j, c, n)>
#output = affine_map<(b, y, x, n, i, j, c) -> (b, y, x, n)>
!filter = tensor<3x3x32x32xf32>
!large = tensor<1x30x30x32xf32>
!small = tensor<1x1x1x32xf32>

// CHECK-LABEL: @large
// CHECK: %[[THREADS:.*]] = kernel.threads
// CHECK: %[[ROOM:.*]] = tensor.empty(%[[THREADS]])
// CHECK: kernel.winograd down <window = 3, places = 4, taps = 3> across <window = 3, places = 4, taps = 3>
// A small filter has its 36 points after its 9 taps.
// CHECK-SAME: ins(%arg0, {{.*}} tensor<2x1x45x32x16xf32>) {{.*}} scratch(%[[ROOM]] {{.*}} outs(%arg1
// CHECK: arith.negf
func.func @large(%x: !large, %empty: !large) -> !large {
  %w = arith.constant dense_resource<w> : !filter
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%b: index, %i: index, %j: index, %c: index):
    tensor.yield %zero : f32
  } : !large to tensor<1x32x32x32xf32>
  %y = kernel.matmul ins(%padded, %w : tensor<1x32x32x32xf32>, !filter) outs(%empty : !large)
      maps [#input, #filter, #output] {
  ^bb0(%sum: f32):
    %negated = arith.negf %sum : f32
    kernel.yield %negated : f32
  } -> !large
  return %y : !large
}

// CHECK-LABEL: @one_place
// CHECK-NOT: kernel.winograd
func.func @one_place(%x: tensor<1x3x3x32xf32>, %empty: !small) -> !small {
  %w = arith.constant dense_resource<w> : !filter
  %y = kernel.matmul ins(%x, %w : tensor<1x3x3x32xf32>, !filter) outs(%empty : !small)
      maps [#input, #filter, #output] {
  ^bb0(%sum: f32):
    kernel.yield %sum : f32
  } -> !small
  return %y : !small
}

{-# dialect_resources: { builtin: { w: "0x04000000WEIGHTS" } } #-}
