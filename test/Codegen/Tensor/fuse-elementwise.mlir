// RUN: latebind-opt %s --linalg-generalize-named-ops --codegen-fuse-elementwise | FileCheck %s

!row = tensor<8xf32>
!matrix = tensor<4x8xf32>

// CHECK-LABEL: @into_reduction
// CHECK: linalg.generic {{.*}}"reduction"
// CHECK-NOT: linalg.generic
// CHECK: math.exp
// CHECK-NEXT: arith.addf
func.func @into_reduction(%x: !row, %empty: !row, %zero: tensor<f32>) -> tensor<f32> {
  %exp = linalg.exp ins(%x : !row) outs(%empty : !row) -> !row
  %sum = linalg.reduce { arith.addf } ins(%exp : !row) outs(%zero : tensor<f32>) dimensions = [0]
  return %sum : tensor<f32>
}

// CHECK-LABEL: @not_under_broadcast
// CHECK: math.exp
// CHECK: linalg.generic
// CHECK: arith.addf
// CHECK-NOT: linalg.generic
func.func @not_under_broadcast(%x: !row, %y: !matrix) -> !matrix {
  %row = tensor.empty() : !row
  %matrix = tensor.empty() : !matrix
  %exp = linalg.exp ins(%x : !row) outs(%row : !row) -> !row
  %wide = linalg.broadcast ins(%exp : !row) outs(%matrix : !matrix) dimensions = [0]
  %sum = linalg.add ins(%wide, %y : !matrix, !matrix) outs(%matrix : !matrix) -> !matrix
  return %sum : !matrix
}

// CHECK-LABEL: @not_twice
// CHECK: math.exp
// CHECK-NOT: math.exp
func.func @not_twice(%x: !row, %empty: !row) -> (!row, !row) {
  %exp = linalg.exp ins(%x : !row) outs(%empty : !row) -> !row
  %a = linalg.abs ins(%exp : !row) outs(%empty : !row) -> !row
  %b = linalg.negf ins(%exp : !row) outs(%empty : !row) -> !row
  return %a, %b : !row, !row
}

// The input is in memory for its sum, so each reader can negate it again.
// CHECK-LABEL: @cheap_twice
// CHECK: arith.negf
// CHECK-NEXT: math.absf
// CHECK: arith.negf
// CHECK-NEXT: math.exp
func.func @cheap_twice(%x: !row, %empty: !row, %zero: tensor<f32>) -> (tensor<f32>, !row, !row) {
  %sum = linalg.reduce { arith.addf } ins(%x : !row) outs(%zero : tensor<f32>) dimensions = [0]
  %negated = linalg.negf ins(%x : !row) outs(%empty : !row) -> !row
  %a = linalg.abs ins(%negated : !row) outs(%empty : !row) -> !row
  %b = linalg.exp ins(%negated : !row) outs(%empty : !row) -> !row
  return %sum, %a, %b : tensor<f32>, !row, !row
}

// CHECK-LABEL: @through_views
// CHECK: native.stretch %arg0
// CHECK: linalg.generic
// CHECK: math.exp
// CHECK-NEXT: math.absf
// CHECK-NEXT: arith.negf
// CHECK-NOT: linalg.generic
// CHECK: native.reshape
func.func @through_views(%x: tensor<?xf32>, %m: index, %n: index) -> tensor<?x1xf32> {
  %short = tensor.empty(%m) : tensor<?xf32>
  %exp = linalg.exp ins(%x : tensor<?xf32>) outs(%short : tensor<?xf32>) -> tensor<?xf32>
  %wide = native.stretch %exp to [%n] axes [0] : tensor<?xf32> -> tensor<?xf32>
  %long = tensor.empty(%n) : tensor<?xf32>
  %abs = linalg.abs ins(%wide : tensor<?xf32>) outs(%long : tensor<?xf32>) -> tensor<?xf32>
  %column = native.reshape %abs to [%n, 1] : tensor<?xf32> -> tensor<?x1xf32>
  %empty = tensor.empty(%n) : tensor<?x1xf32>
  %y = linalg.negf ins(%column : tensor<?x1xf32>) outs(%empty : tensor<?x1xf32>) -> tensor<?x1xf32>
  return %y : tensor<?x1xf32>
}

// CHECK-LABEL: @from_variables
// CHECK: arith.negf
// CHECK: linalg.generic
// CHECK-NEXT: ^bb0
// CHECK-NEXT: arith.addf
func.func @from_variables(%x: !matrix, %mean: !row {native.state = 0}) -> !matrix {
  %row = tensor.empty() : !row
  %shift = linalg.negf ins(%mean : !row) outs(%row : !row) -> !row
  %empty = tensor.empty() : !matrix
  %wide = linalg.broadcast ins(%shift : !row) outs(%empty : !matrix) dimensions = [0]
  %y = linalg.add ins(%x, %wide : !matrix, !matrix) outs(%empty : !matrix) -> !matrix
  return %y : !matrix
}
