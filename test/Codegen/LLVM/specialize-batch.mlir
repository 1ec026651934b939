// RUN: latebind-opt %s --codegen-specialize-batch | FileCheck %s

// Each row is work for as many parts as it has elements, less one.
func.func private @kernel(%rows: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %count = memref.dim %rows, %c0 : memref<?x?xf32>
  %width = memref.dim %rows, %c1 : memref<?x?xf32>
  %elements = arith.muli %count, %width : index
  %most = arith.subi %elements, %c1 : index
  kernel.parallel %most {
  ^bb0(%part: index, %parts: index):
    scf.for %row = %part to %count step %parts {
      memref.store %zero, %rows[%row, %c0] : memref<?x?xf32>
    }
  }
  return
}

// CHECK-LABEL: func.func @small(
// CHECK-SAME: %[[X:.*]]: memref<?x2xf32>
// CHECK: %[[BATCH:.*]] = memref.dim %[[X]]
// CHECK: %[[IS_ONE:.*]] = arith.cmpi eq, %[[BATCH]], %c1
// CHECK: scf.if %[[IS_ONE]] {
// CHECK-COUNT-2: call @kernel.single(%{{.*}}) : (memref<1x2xf32>)
// CHECK: } else {
// CHECK-COUNT-2: call @kernel(
func.func @small(%x: memref<?x2xf32>) {
  %rows = memref.cast %x : memref<?x2xf32> to memref<?x?xf32>
  call @kernel(%rows) : (memref<?x?xf32>) -> ()
  call @kernel(%rows) : (memref<?x?xf32>) -> ()
  return
}

// CHECK-LABEL: func.func @worth_sharing(
// CHECK-NOT: scf.if
func.func @worth_sharing(%x: memref<?x3xf32>) {
  %rows = memref.cast %x : memref<?x3xf32> to memref<?x?xf32>
  call @kernel(%rows) : (memref<?x?xf32>) -> ()
  return
}

// CHECK-LABEL: func.func @other_dynamic_dim(
// CHECK-NOT: scf.if
func.func @other_dynamic_dim(%x: memref<?x?xf32>) {
  call @kernel(%x) : (memref<?x?xf32>) -> ()
  return
}

// CHECK-LABEL: func.func private @kernel.single(
// CHECK-NOT: {{kernel.parallel|scf.for}}
// CHECK: memref.store
// CHECK-NOT: func.func
