// RUN: latebind-opt %s --codegen-group-bands='target=x86_64-linux-gnu cpu=haswell' | FileCheck %s
// RUN: latebind-opt %s --codegen-group-bands='target=x86_64-linux-gnu cpu=haswell' --codegen-plan-arena \
// RUN:   --codegen-outline-kernels --codegen-expand-bands | FileCheck %s --check-prefix=LOOP

#input = affine_map<(b, y, x, c, i) -> (b, y + i, x, c)>
#window = affine_map<(b, y, x, c, i) -> (i)>
#output = affine_map<(b, y, x, c, i) -> (b, y, x, c)>
!large = memref<1x200x64x64xf32>
!small = memref<1x4x64x64xf32>

// A row is 16 KB. The cache holds a band and two more rows.
// CHECK-LABEL: @chain
// CHECK: %[[THREADS:.*]] = kernel.threads
// CHECK: %[[ROOM:.*]] = memref.alloc(%[[THREADS]]) : memref<?x15x64x64xf32>
// CHECK: kernel.bands %c13
// CHECK-NEXT: %[[IMAGE:.*]] = kernel.rolling %[[ROOM]] [] : {{.*}} to memref<1x200x64x64xf32>
// CHECK-NEXT: linalg.negf {{.*}} outs(%[[IMAGE]]
// CHECK-NEXT: kernel.window maximum ins(%[[IMAGE]]

// LOOP-LABEL: func.func private @bands
// LOOP: kernel.parallel
// LOOP: scf.for
// LOOP: call @copy
// LOOP: call @negf
// LOOP: call @window
// LOOP: func.func private @negf{{.*}} attributes {kernel.serial}
func.func @chain(%x: !large, %size: memref<3xf32>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %negated = memref.alloc() : !large
  linalg.negf ins(%x : !large) outs(%negated : !large)
  %y = memref.alloc() : !large
  kernel.window maximum ins(%negated, %size : !large, memref<3xf32>) outs(%y : !large)
      padding [%zero, %one, %zero, %zero] maps [#input, #window, #output] {
  ^bb0(%greatest: f32):
    kernel.yield %greatest : f32
  }
  return
}

// CHECK-LABEL: @fits_in_cache
// CHECK-NOT: kernel.bands
func.func @fits_in_cache(%x: !small, %size: memref<3xf32>) {
  %negated = memref.alloc() : !small
  linalg.negf ins(%x : !small) outs(%negated : !small)
  %y = memref.alloc() : memref<1x2x64x64xf32>
  kernel.window maximum ins(%negated, %size : !small, memref<3xf32>) outs(%y : memref<1x2x64x64xf32>)
      maps [#input, #window, #output] {
  ^bb0(%greatest: f32):
    kernel.yield %greatest : f32
  }
  return
}

// CHECK-LABEL: @input_changes_in_between
// CHECK-NOT: kernel.bands
func.func @input_changes_in_between(%x: !large, %size: memref<3xf32>, %value: f32) {
  %negated = memref.alloc() : !large
  linalg.negf ins(%x : !large) outs(%negated : !large)
  linalg.fill ins(%value : f32) outs(%x : !large)
  %y = memref.alloc() : memref<1x198x64x64xf32>
  kernel.window maximum ins(%negated, %size : !large, memref<3xf32>) outs(%y : memref<1x198x64x64xf32>)
      maps [#input, #window, #output] {
  ^bb0(%greatest: f32):
    kernel.yield %greatest : f32
  }
  return
}

// CHECK-LABEL: @read_afterwards
// CHECK-NOT: kernel.bands
func.func @read_afterwards(%x: !large, %size: memref<3xf32>) {
  %negated = memref.alloc() : !large
  linalg.negf ins(%x : !large) outs(%negated : !large)
  %y = memref.alloc() : memref<1x198x64x64xf32>
  kernel.window maximum ins(%negated, %size : !large, memref<3xf32>) outs(%y : memref<1x198x64x64xf32>)
      maps [#input, #window, #output] {
  ^bb0(%greatest: f32):
    kernel.yield %greatest : f32
  }
  linalg.copy ins(%negated : !large) outs(%x : !large)
  return
}
