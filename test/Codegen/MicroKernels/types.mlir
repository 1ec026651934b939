// RUN: latebind-opt %s --split-input-file --verify-diagnostics --codegen-form-kernels \
// RUN:   --codegen-choose-tiles='target=x86_64-linux-gnu cpu=x86-64-v3' | FileCheck %s

// The accumulated type decides how many lanes a register has.
// CHECK-LABEL: @rows_of_the_table
// CHECK: kernel.matmul {{.*}}xf32>{{.*}} lanes = 8,
// CHECK: kernel.matmul {{.*}}xf64>{{.*}} lanes = 4,
// CHECK: kernel.matmul {{.*}}xi32>{{.*}} lanes = 8,
// CHECK: kernel.matmul {{.*}}xi64>{{.*}} lanes = 4,
#mk = affine_map<(m, n, k) -> (m, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#mn = affine_map<(m, n, k) -> (m, n)>
!f32 = tensor<9x9xf32>
!f64 = tensor<9x9xf64>
!i32 = tensor<9x9xi32>
!i64 = tensor<9x9xi64>
func.func @rows_of_the_table(%a: !f32, %b: !f64, %c: !i32, %d: !i64) -> (!f32, !f64, !i32, !i64) {
  %0 = kernel.matmul ins(%a, %a : !f32, !f32) outs(%a : !f32) maps [#mk, #kn, #mn] {
  ^bb0(%sum: f32):
    kernel.yield %sum : f32
  } -> !f32
  %1 = kernel.matmul ins(%b, %b : !f64, !f64) outs(%b : !f64) maps [#mk, #kn, #mn] {
  ^bb0(%sum: f64):
    kernel.yield %sum : f64
  } -> !f64
  %2 = kernel.matmul ins(%c, %c : !i32, !i32) outs(%c : !i32) maps [#mk, #kn, #mn] {
  ^bb0(%sum: i32):
    kernel.yield %sum : i32
  } -> !i32
  %3 = kernel.matmul ins(%d, %d : !i64, !i64) outs(%d : !i64) maps [#mk, #kn, #mn] {
  ^bb0(%sum: i64):
    kernel.yield %sum : i64
  } -> !i64
  return %0, %1, %2, %3 : !f32, !f64, !i32, !i64
}

// -----

#mk = affine_map<(m, n, k) -> (m, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#mn = affine_map<(m, n, k) -> (m, n)>
!bits = tensor<9x9xi16>
func.func @no_row(%x: !bits, %y: tensor<9x9xf32>) -> tensor<9x9xf32> {
  // expected-error @+1 {{has no micro-kernel that multiplies bfloat16 by bfloat16 and accumulates in float32}}
  %z = kernel.matmul reads [bf16, bf16] ins(%x, %x : !bits, !bits)
      outs(%y : tensor<9x9xf32>) maps [#mk, #kn, #mn] {
  ^bb0(%sum: f32):
    kernel.yield %sum : f32
  } -> tensor<9x9xf32>
  return %z : tensor<9x9xf32>
}

// -----

// A product of a type that has no row stays a plain reduction.
// CHECK-LABEL: @not_formed
// CHECK: linalg.matmul
!matrix = tensor<9x9xi128>
func.func @not_formed(%x: !matrix, %empty: !matrix) -> !matrix {
  %zero = arith.constant 0 : i128
  %start = linalg.fill ins(%zero : i128) outs(%empty : !matrix) -> !matrix
  %y = linalg.matmul ins(%x, %x : !matrix, !matrix) outs(%start : !matrix) -> !matrix
  return %y : !matrix
}
