// RUN: latebind-opt %s --late-resolve --late-lower --codegen-unwrap-scalars \
// RUN:   --canonicalize --codegen-view-steps --codegen-fuse-elementwise \
// RUN:   --canonicalize --codegen-form-kernels | FileCheck %s

!count = tensor<i32>
!state = tensor<2x8xf32>
!steps = tensor<?x2x8xf32>

// CHECK-LABEL: @entry.recurrent
// CHECK: scf.while
// CHECK: %[[STEP:.*]] = tensor.extract_slice %arg0[%{{.*}}, 0, 0] [1, 2, 8]
// CHECK: kernel.matmul {{.*}} extras(%[[STEP]] :
func.func @recurrent(%x: !steps, %start: !state, %w: tensor<8x8xf32>, %n: !count) -> !state {
  %zero = late.constant dense<0> : !count
  %one = late.constant dense<1> : !count
  %r:2 = late.while(%zero, %start) : (!count, !state) -> (!count, !state) {
  ^bb0(%i: !count, %h: !state):
    %more = late.compare lt %i, %n : (!count, !count) -> tensor<i1>
    late.yield %more : tensor<i1>
  } do {
  ^bb0(%i: !count, %h: !state):
    %step = late.gather %x, %i axis 0 : (!steps, !count) -> !state
    %own = late.matmul %h, %w : (!state, tensor<8x8xf32>) -> !state
    %next = late.add %step, %own : !state
    %j = late.add %i, %one : !count
    late.yield %j, %next : !count, !state
  }
  return %r#1 : !state
}

// The step itself is carried on, so it is copied.
// CHECK-LABEL: @entry.carried
// CHECK-NOT: tensor.extract_slice
func.func @carried(%x: !steps, %start: !state, %n: !count) -> !state {
  %zero = late.constant dense<0> : !count
  %one = late.constant dense<1> : !count
  %r:2 = late.while(%zero, %start) : (!count, !state) -> (!count, !state) {
  ^bb0(%i: !count, %h: !state):
    %more = late.compare lt %i, %n : (!count, !count) -> tensor<i1>
    late.yield %more : tensor<i1>
  } do {
  ^bb0(%i: !count, %h: !state):
    %step = late.gather %x, %i axis 0 : (!steps, !count) -> !state
    %j = late.add %i, %one : !count
    late.yield %j, %step : !count, !state
  }
  return %r#1 : !state
}
