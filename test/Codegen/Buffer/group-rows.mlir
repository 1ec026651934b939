// RUN: latebind-opt %s --codegen-group-rows | FileCheck %s

!matrix = memref<9x9xf32>
!column = memref<9xf32>

// CHECK-LABEL: @row_sums
// CHECK: %[[SUMS:.*]] = memref.alloc() : memref<9xf32>
// CHECK: kernel.rows 1 scratch(%[[SUMS]] : memref<9xf32>) {
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: linalg.reduce
// CHECK-NEXT: linalg.broadcast
// CHECK-NEXT: }
func.func @row_sums(%x: !matrix, %zero: f32) -> !matrix {
  %sums = memref.alloc() : !column
  linalg.fill ins(%zero : f32) outs(%sums : !column)
  linalg.reduce { arith.addf } ins(%x : !matrix) outs(%sums : !column) dimensions = [1]
  %y = memref.alloc() : !matrix
  linalg.broadcast ins(%sums : !column) outs(%y : !matrix) dimensions = [1]
  return %y : !matrix
}

// CHECK-LABEL: @many_rows
// CHECK: %[[ROOM:.*]] = memref.alloc(%c2048{{.*}})
// CHECK: %[[SUMS:.*]] = memref.reinterpret_cast %[[ROOM]]
// CHECK: kernel.rows 1 scratch(%[[SUMS]] : memref<9000xf32>) room 2048 {
func.func @many_rows(%x: memref<9000x9xf32>, %zero: f32) -> memref<9000x9xf32> {
  %sums = memref.alloc() : memref<9000xf32>
  linalg.fill ins(%zero : f32) outs(%sums : memref<9000xf32>)
  linalg.reduce { arith.addf } ins(%x : memref<9000x9xf32>) outs(%sums : memref<9000xf32>) dimensions = [1]
  %y = memref.alloc() : memref<9000x9xf32>
  linalg.broadcast ins(%sums : memref<9000xf32>) outs(%y : memref<9000x9xf32>) dimensions = [1]
  return %y : memref<9000x9xf32>
}

// CHECK-LABEL: @reads_other_rows
// CHECK-NOT: kernel.rows
func.func @reads_other_rows(%x: !matrix, %zero: f32) -> !matrix {
  %sums = memref.alloc() : !column
  linalg.fill ins(%zero : f32) outs(%sums : !column)
  linalg.reduce { arith.addf } ins(%x : !matrix) outs(%sums : !column) dimensions = [1]
  %y = memref.alloc() : !matrix
  linalg.broadcast ins(%sums : !column) outs(%y : !matrix) dimensions = [0]
  return %y : !matrix
}
