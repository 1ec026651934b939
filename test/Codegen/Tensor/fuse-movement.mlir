// RUN: latebind-opt %s --convert-late-to-linalg --canonicalize --codegen-unwrap-scalars --canonicalize --cse \
// RUN:   --codegen-fuse-elementwise --canonicalize | FileCheck %s

// The cast is computed only for the elements that the slice takes.
// CHECK-LABEL: @entry.slice_of_cast
// CHECK: linalg.generic {{.*}} outs(%{{.*}} : tensor<50xf32>)
// CHECK: tensor.extract %arg0
// CHECK: arith.uitofp
// CHECK-NOT: linalg.generic
func.func @slice_of_cast(%x: tensor<100xui8>) -> tensor<50xf32> {
  %real = late.cast %x : (tensor<100xui8>) -> tensor<100xf32>
  %even = late.slice %real[::2] : (tensor<100xf32>) -> tensor<50xf32>
  return %even : tensor<50xf32>
}

// CHECK-LABEL: @entry.slice_of_exp
// CHECK: math.exp
// CHECK: linalg.generic
// CHECK: tensor.extract
func.func @slice_of_exp(%x: tensor<100xf32>) -> tensor<50xf32> {
  %exp = late.exp %x : tensor<100xf32>
  %even = late.slice %exp[::2] : (tensor<100xf32>) -> tensor<50xf32>
  return %even : tensor<50xf32>
}

// To read the base inside the loop that edits it would take a copy of it.
// CHECK-LABEL: @entry.scatter_of_own_slice
// CHECK: %[[HEAD:.*]] = linalg.generic
// CHECK: scf.for
// CHECK: tensor.extract %[[HEAD]]
func.func @scatter_of_own_slice(%x: tensor<100xf32>, %ids: tensor<3xi32>) -> tensor<100xf32> {
  %head = late.slice %x[:3] : (tensor<100xf32>) -> tensor<3xf32>
  %y = late.scatter %x, %ids, %head : (tensor<100xf32>, tensor<3xi32>, tensor<3xf32>) -> tensor<100xf32>
  return %y : tensor<100xf32>
}

// CHECK-LABEL: @entry.nested_concat
// CHECK: tensor.insert_slice %arg1 into %{{.*}}[0, 0] [1, 40]
// CHECK-NEXT: tensor.insert_slice %arg0 into %{{.*}}[1, 0] [2, 20]
// CHECK-NEXT: tensor.insert_slice %arg0 into %{{.*}}[1, 20] [2, 20]
// CHECK-NEXT: return
func.func @nested_concat(%x: tensor<2x20xf32>, %top: tensor<1x40xf32>) -> tensor<3x40xf32> {
  %wide = late.concat %x, %x axis 1 : (tensor<2x20xf32>, tensor<2x20xf32>) -> tensor<2x40xf32>
  %y = late.concat %top, %wide axis 0 : (tensor<1x40xf32>, tensor<2x40xf32>) -> tensor<3x40xf32>
  return %y : tensor<3x40xf32>
}
