// RUN: latebind-opt %s --codegen-lower-to-llvm=target=wasm32-wasip1 | FileCheck %s

// What follows from a buffer's size is narrow. What follows from an argument is not.
// CHECK-LABEL: @kernel(
// CHECK: llvm.icmp "slt" {{.*}} : i32
// CHECK: llvm.mul {{.*}} : i64
// CHECK: llvm.add {{.*}} : i32
func.func private @kernel(%out: memref<?xi64>, %step: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %out, %c0 : memref<?xi64>
  cf.br ^test(%c0 : index)
^test(%i: index):
  %more = arith.cmpi slt, %i, %size : index
  cf.cond_br %more, ^body, ^end
^body:
  %product = arith.muli %i, %step : index
  %element = arith.index_cast %product : index to i64
  memref.store %element, %out[%i] : memref<?xi64>
  %next = arith.addi %i, %c1 : index
  cf.br ^test(%next : index)
^end:
  return
}

// An entry's sizes have not been checked yet.
// CHECK-LABEL: @entry(
// CHECK: llvm.mul {{.*}} : i64
func.func @entry(%x: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %size = memref.dim %x, %c0 : memref<?xf32>
  %square = arith.muli %size, %size : index
  return %square : index
}
