// RUN: latebind-opt %s --split-input-file --verify-diagnostics

#map = affine_map<(m, n, k) -> (m)>
func.func @f(%x: memref<4xf32>) {
  // expected-error @+1 {{needs one map for each operand}}
  kernel.matmul ins(%x, %x : memref<4xf32>, memref<4xf32>) outs(%x : memref<4xf32>)
      maps [#map] {
  ^bb0(%product: f32):
    kernel.yield %product : f32
  }
  return
}

// -----

#map = affine_map<(m, n, k) -> (m)>
func.func @f(%x: memref<4xf32>) {
  // expected-error @+1 {{has an invalid map for operand 1}}
  kernel.matmul packed ins(%x, %x : memref<4xf32>, memref<4xf32>) outs(%x : memref<4xf32>)
      maps [#map, #map, #map] {
  ^bb0(%product: f32):
    kernel.yield %product : f32
  }
  return
}

// -----

#map = affine_map<(m, n, k) -> (m)>
func.func @f(%x: memref<4xf32>) {
  // expected-error @+1 {{is packed but has no tiling}}
  kernel.matmul packed ins(%x, %x : memref<4xf32>, memref<4xf32>) outs(%x : memref<4xf32>)
      maps [#map, affine_map<(m, n, k) -> ()>, #map] {
  ^bb0(%product: f32):
    kernel.yield %product : f32
  }
  return
}

// -----

#map = affine_map<(m, n, k) -> (m)>
func.func @f(%x: memref<4xf32>) {
  // expected-error @+1 {{needs an epilogue that takes the product and extras}}
  kernel.matmul ins(%x, %x : memref<4xf32>, memref<4xf32>) outs(%x : memref<4xf32>)
      maps [#map, #map, #map] {
  ^bb0(%product: f32, %other: f32):
    kernel.yield %product : f32
  }
  return
}

// -----

// expected-error @+1 {{has no transform for 4 places and 6 taps}}
#axis = #kernel.winograd_axis<window = 6, places = 4, taps = 6>

// -----

#axis = #kernel.winograd_axis<window = 3, places = 4, taps = 3>
#same = affine_map<(b, y, x, c) -> (b, y, x, c)>
!image = memref<1x4x4x8xf32>
func.func @f(%x: !image, %w: memref<1x1x9x8x8xf32>, %flag: memref<i32>, %room: memref<1x9xf32>, %one: index) {
  // expected-error @+1 {{elements in each row of scratch}}
  kernel.winograd down #axis across #axis block_tiles 6 ins(%x, %w : !image, memref<1x1x9x8x8xf32>)
      wild(%flag : memref<i32>) padding [%one, %one] scratch(%room : memref<1x9xf32>)
      outs(%x : !image) maps [#same, #same] {
  ^bb0(%sum: f32):
    kernel.yield %sum : f32
  }
  return
}

// -----

func.func @f(%x: memref<?x300xf32>, %w: memref<9x16xf32>, %depths: memref<9x8xi8>,
             %starts: memref<3xi32>, %y: memref<?x16xf32>) {
  // expected-error @+1 {{needs steps of 8 or 16 weights}}
  kernel.sparse_matmul ins(%x : memref<?x300xf32>)
      weights(%w, %depths, %starts : memref<9x16xf32>, memref<9x8xi8>, memref<3xi32>)
      outs(%y : memref<?x16xf32>)
      maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (m, n)>] {
  ^bb0(%product: f32):
    kernel.yield %product : f32
  }
  return
}

// -----

func.func @f(%x: memref<?x300xf32>, %w: memref<9x8xf32>, %depths: memref<9x8xi8>,
             %starts: memref<3xi32>, %y: memref<?x16xf32>) {
  // expected-error @+1 {{needs 5 starts}}
  kernel.sparse_matmul ins(%x : memref<?x300xf32>)
      weights(%w, %depths, %starts : memref<9x8xf32>, memref<9x8xi8>, memref<3xi32>)
      outs(%y : memref<?x16xf32>)
      maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (m, n)>] {
  ^bb0(%product: f32):
    kernel.yield %product : f32
  }
  return
}
