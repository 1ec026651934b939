// RUN: latebind-opt %s --codegen-approximate-math='target=x86_64-linux-gnu cpu=haswell' | FileCheck %s --check-prefixes CHECK,AVX2
// RUN: latebind-opt %s --codegen-approximate-math='target=x86_64-linux-gnu cpu=x86-64' | FileCheck %s --check-prefixes CHECK,SSE2

// CHECK-LABEL: @expanded
// CHECK-NOT: math.{{exp|log|tanh|erf|atan|pow}}
// CHECK-NOT: fastmath
func.func @expanded(%x: vector<8xf32>) -> vector<8xf32> {
  %0 = math.exp %x : vector<8xf32>
  %1 = math.log %0 : vector<8xf32>
  %2 = math.tanh %1 : vector<8xf32>
  %3 = math.erf %2 : vector<8xf32>
  %4 = math.atan2 %3, %x : vector<8xf32>
  %5 = math.powf %4, %x : vector<8xf32>
  return %5 : vector<8xf32>
}

// CHECK-LABEL: @left_to_libm
// CHECK-NEXT: math.erf
// CHECK-NEXT: math.exp
func.func @left_to_libm(%x: vector<4xf64>, %y: f32) -> (vector<4xf64>, f32) {
  %0 = math.erf %x : vector<4xf64>
  %1 = math.exp %y : f32
  return %0, %1 : vector<4xf64>, f32
}

// CHECK-LABEL: @huge_angles
// CHECK-NOT: math.sin
// CHECK: scf.if
// CHECK: scf.for
// CHECK: math.sin %{{.*}} : f32
func.func @huge_angles(%x: vector<8xf32>) -> vector<8xf32> {
  %0 = math.sin %x : vector<8xf32>
  return %0 : vector<8xf32>
}

// CHECK-LABEL: @cube
// CHECK-NEXT: arith.constant
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: return
func.func @cube(%x: vector<8xf32>) -> vector<8xf32> {
  %three = arith.constant dense<3.0> : vector<8xf32>
  %0 = math.powf %x, %three : vector<8xf32>
  return %0 : vector<8xf32>
}

// CHECK-LABEL: @rounding
// AVX2: math.floor
// SSE2-NOT: math.{{floor|round}}
func.func @rounding(%x: vector<4xf32>) -> vector<4xf32> {
  %0 = math.floor %x : vector<4xf32>
  return %0 : vector<4xf32>
}

// CHECK-LABEL: @integer_division
// CHECK: arith.divf {{.*}} : vector<8xf64>
// CHECK: arith.divsi %{{.*}}, %cst :
func.func @integer_division(%x: vector<8xi32>, %y: vector<8xi32>) -> vector<8xi32> {
  %seven = arith.constant dense<7> : vector<8xi32>
  %0 = arith.divsi %x, %y : vector<8xi32>
  %1 = arith.divsi %0, %seven : vector<8xi32>
  return %1 : vector<8xi32>
}
