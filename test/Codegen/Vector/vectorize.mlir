// RUN: latebind-opt %s --codegen-vectorize='target=x86_64-linux-gnu cpu=haswell' --canonicalize --cse | FileCheck %s

#same = affine_map<(i) -> (i)>

// CHECK-LABEL: @merges_loops
// Four registers take turns at the steps of a polynomial.
// CHECK: scf.for {{.*}} step %c32
// CHECK-NEXT: vector.load {{.*}} vector<32xf32>
// CHECK: scf.for {{.*}} step %c8
// CHECK: vector.load {{.*}} vector<8xf32>
// CHECK-NOT: scf.for
// CHECK: vector.maskedstore
func.func @merges_loops(%x: memref<?x3xf32>, %y: memref<?x3xf32>) {
  linalg.exp ins(%x : memref<?x3xf32>) outs(%y : memref<?x3xf32>)
  return
}

// Eight rows of three fill three vectors.
// CHECK-LABEL: @short_rows
// CHECK: scf.for {{.*}} step %c8
// CHECK-COUNT-3: arith.addf {{.*}} vector<8xf32>
// CHECK-COUNT-3: vector.store {{.*}} vector<8xf32>
func.func @short_rows(%x: memref<?x3xf32>, %bias: memref<3xf32>, %y: memref<?x3xf32>) {
  linalg.elementwise kind=#linalg.elementwise_kind<add>
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>]
      ins(%x, %bias : memref<?x3xf32>, memref<3xf32>) outs(%y : memref<?x3xf32>)
  return
}

// CHECK-LABEL: @unknown_stride
// CHECK: scf.if
// CHECK-NEXT: vector.load
// CHECK: else
// CHECK: vector.gather
func.func @unknown_stride(%x: memref<8xf32, strided<[?]>>, %y: memref<8xf32>) {
  linalg.copy ins(%x : memref<8xf32, strided<[?]>>) outs(%y : memref<8xf32>)
  return
}

// CHECK-LABEL: @consecutive_index
// CHECK-NOT: vector.gather
// CHECK: vector.load %{{.*}}[%arg2]
func.func @consecutive_index(%x: memref<?xf32>, %y: memref<8xf32>, %start: index) {
  linalg.generic {indexing_maps = [#same], iterator_types = ["parallel"]} outs(%y : memref<8xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %shifted = arith.addi %start, %i : index
    %value = memref.load %x[%shifted] : memref<?xf32>
    linalg.yield %value : f32
  }
  return
}

// CHECK-LABEL: @leaves_other_reductions
// CHECK: linalg.reduce
func.func @leaves_other_reductions(%x: memref<?xf32>, %y: memref<f32>) {
  linalg.reduce { arith.subf } ins(%x : memref<?xf32>) outs(%y : memref<f32>) dimensions = [0]
  return
}

// Two batches of three rows are one tile, which stays in registers.
// CHECK-LABEL: @register_tile
// CHECK: scf.for {{.*}} to %c100
// CHECK-COUNT-2: vector.load
// CHECK-COUNT-12: vector.fma
// CHECK-NEXT: scf.yield
// CHECK-COUNT-12: arith.negf
// CHECK-COUNT-12: vector.store
// CHECK-NEXT: return
func.func @register_tile(%x: memref<2x3x100xf32>, %w: memref<1600xf32>, %y: memref<2x3x16xf32>) {
  kernel.matmul packed ins(%x, %w : memref<2x3x100xf32>, memref<1600xf32>) outs(%y : memref<2x3x16xf32>)
      maps [affine_map<(b, m, n, k) -> (b, m, k)>, affine_map<(b, m, n, k) -> ()>,
            affine_map<(b, m, n, k) -> (b, m, n)>]
      tiling <rows = 6, vectors = 2, lanes = 8, row_panels = 1, block_tiles = 8, block_depth = 100> {
  ^bb0(%product: f32):
    %negated = arith.negf %product : f32
    kernel.yield %negated : f32
  }
  return
}
