// RUN: latebind-opt %s --late-infer-shapes --late-insert-shape-checks \
// RUN:   --late-raise-composites --canonicalize | FileCheck %s

!t = tensor<*xf32>
!rows = tensor<?x8xf32>
!vector = tensor<8xf32>
!scalar = tensor<f32>

// CHECK-LABEL: func @silu
// CHECK-NOT: late.sigmoid
// CHECK: late.silu %arg0
func.func @silu(%x: !rows) -> !t {
  %gate = late.sigmoid %x : (!rows) -> !t
  %y = late.mul %gate, %x : (!t, !rows) -> !t
  return %y : !t
}

// CHECK-LABEL: func @mish
// CHECK-NOT: late.tanh
// CHECK: late.mish %arg0
func.func @mish(%x: !rows) -> !t {
  %soft = late.softplus %x : (!rows) -> !t
  %gate = late.tanh %soft : !t
  %y = late.mul %x, %gate : (!rows, !t) -> !t
  return %y : !t
}

// CHECK-LABEL: func @gate_is_read_elsewhere
// CHECK-NOT: late.silu
func.func @gate_is_read_elsewhere(%x: !rows) -> (!t, !t) {
  %gate = late.sigmoid %x : (!rows) -> !t
  %y = late.mul %gate, %x : (!t, !rows) -> !t
  return %y, %gate : !t, !t
}

// The second has another constant.
// CHECK-LABEL: func @gelu
// CHECK: late.gelu %arg0 :
// CHECK-NOT: late.gelu
// CHECK: late.erf
// CHECK-NOT: late.gelu {{.*}} :
func.func @gelu(%x: !rows) -> (!t, !t) {
  %half = late.constant dense<0.5> : !scalar
  %one = late.constant dense<1.0> : !scalar
  %root = late.constant dense<1.41421356> : !scalar
  %0 = late.div %x, %root : (!rows, !scalar) -> !t
  %1 = late.erf %0 : !t
  %2 = late.add %one, %1 : (!scalar, !t) -> !t
  %3 = late.mul %2, %half : (!t, !scalar) -> !t
  %y = late.mul %x, %3 : (!rows, !t) -> !t

  %near = late.constant dense<1.414> : !scalar
  %4 = late.div %x, %near : (!rows, !scalar) -> !t
  %5 = late.erf %4 : !t
  %6 = late.add %one, %5 : (!scalar, !t) -> !t
  %7 = late.mul %6, %half : (!t, !scalar) -> !t
  %z = late.mul %x, %7 : (!rows, !t) -> !t
  return %y, %z : !t, !t
}

// The second lacks the minus.
// CHECK-LABEL: func @by_erfc
// CHECK: late.gelu %arg0 :
// CHECK-NOT: late.gelu
// CHECK: late.erfc
// CHECK-NOT: late.gelu
func.func @by_erfc(%x: !rows) -> (!t, !t) {
  %half = late.constant dense<0.5> : !scalar
  %root = late.constant dense<0.707106769> : !scalar
  %0 = late.neg %x : (!rows) -> !t
  %1 = late.mul %0, %root : (!t, !scalar) -> !t
  %2 = late.erfc %1 : !t
  %3 = late.mul %half, %x : (!scalar, !rows) -> !t
  %y = late.mul %3, %2 : !t

  %4 = late.mul %x, %root : (!rows, !scalar) -> !t
  %5 = late.erfc %4 : !t
  %6 = late.mul %half, %x : (!scalar, !rows) -> !t
  %z = late.mul %6, %5 : !t
  return %y, %z : !t, !t
}

// CHECK-LABEL: func @by_tanh
// CHECK-NOT: late.tanh
// CHECK: late.gelu %arg0 approximate
func.func @by_tanh(%x: !rows) -> !t {
  %half = late.constant dense<0.5> : !scalar
  %one = late.constant dense<1.0> : !scalar
  %three = late.constant dense<3.0> : !scalar
  %cubic = late.constant dense<0.044715> : !scalar
  %scale = late.constant dense<0.797884561> : !scalar
  %0 = late.mul %half, %x : (!scalar, !rows) -> !t
  %1 = late.pow %x, %three : (!rows, !scalar) -> !t
  %2 = late.mul %cubic, %1 : (!scalar, !t) -> !t
  %3 = late.add %x, %2 : (!rows, !t) -> !t
  %4 = late.mul %scale, %3 : (!scalar, !t) -> !t
  %5 = late.tanh %4 : !t
  %6 = late.add %one, %5 : (!scalar, !t) -> !t
  %y = late.mul %0, %6 : !t
  return %y : !t
}

// CHECK-LABEL: func @softmax
// CHECK-NOT: late.exp
// CHECK: late.softmax %arg0 axis -1
// CHECK-NEXT: late.log_softmax %arg1 axis 0
func.func @softmax(%x: !rows, %y: !rows) -> (!t, !t) {
  %0 = late.reduce max %x axes [-1] keep_dims : (!rows) -> !t
  %1 = late.sub %x, %0 : (!rows, !t) -> !t
  %2 = late.exp %1 : !t
  %3 = late.reduce sum %2 axes [1] keep_dims : !t
  %p = late.div %2, %3 : !t

  %4 = late.reduce max %y axes [0] keep_dims : (!rows) -> !t
  %5 = late.sub %y, %4 : (!rows, !t) -> !t
  %6 = late.exp %5 : !t
  %7 = late.reduce sum %6 axes [0] keep_dims : !t
  %8 = late.log %7 : !t
  %q = late.sub %5, %8 : !t
  return %p, %q : !t, !t
}

// One overflows to NaN, one has two axes, and one's sum broadcasts by columns.
// CHECK-LABEL: func @other_quotients
// CHECK-NOT: late.softmax
func.func @other_quotients(%x: tensor<8x8xf32>) -> (!t, !t, !t) {
  %0 = late.exp %x : (tensor<8x8xf32>) -> !t
  %1 = late.reduce sum %0 axes [1] keep_dims : !t
  %p = late.div %0, %1 : !t

  %2 = late.reduce max %x axes [0] keep_dims : (tensor<8x8xf32>) -> !t
  %3 = late.sub %x, %2 : (tensor<8x8xf32>, !t) -> !t
  %4 = late.exp %3 : !t
  %5 = late.reduce sum %4 axes [1] keep_dims : !t
  %q = late.div %4, %5 : !t

  %6 = late.reduce max %x axes [1] keep_dims : (tensor<8x8xf32>) -> !t
  %7 = late.sub %x, %6 : (tensor<8x8xf32>, !t) -> !t
  %8 = late.exp %7 : !t
  %9 = late.reduce sum %8 axes [1] : !t
  %r = late.div %8, %9 : !t
  return %p, %q, %r : !t, !t, !t
}

// CHECK-LABEL: func @batch_norm
// CHECK-NOT: late.rsqrt
// CHECK: late.batch_norm %arg0 mean %arg1 variance %arg2 scale %arg3 offset %arg4 epsilon 2.500000e-01
// CHECK-NEXT: late.batch_norm %arg0 mean %arg1 variance %arg3 epsilon
func.func @batch_norm(%x: !rows, %mean: !vector, %variance: !vector,
                      %gamma: !vector, %beta: !vector) -> (!t, !t) {
  %epsilon = late.constant dense<0.25> : !scalar
  %0 = late.add %variance, %epsilon : (!vector, !scalar) -> !vector
  %1 = late.rsqrt %0 : !vector
  %2 = late.mul %1, %gamma : !vector
  %3 = late.mul %x, %2 : (!rows, !vector) -> !t
  %4 = late.mul %mean, %2 : !vector
  %5 = late.sub %beta, %4 : !vector
  %y = late.add %3, %5 : (!t, !vector) -> !t

  %6 = late.add %gamma, %epsilon : (!vector, !scalar) -> !vector
  %7 = late.rsqrt %6 : !vector
  %8 = late.mul %x, %7 : (!rows, !vector) -> !t
  %9 = late.neg %mean : !vector
  %10 = late.mul %9, %7 : !vector
  %z = late.add %8, %10 : (!t, !vector) -> !t
  return %y, %z : !t, !t
}

// CHECK-LABEL: func @layer_norm_of_keras_2
// CHECK-NOT: late.reduce
// CHECK: late.layer_norm %arg0 scale %arg1 offset %arg2 axes [-1] epsilon 2.500000e-01
func.func @layer_norm_of_keras_2(%x: !rows, %gamma: !vector, %beta: !vector) -> !t {
  %epsilon = late.constant dense<0.25> : !scalar
  %mean = late.reduce mean %x axes [1] keep_dims : (!rows) -> !t
  %0 = late.sub %x, %mean : (!rows, !t) -> !t
  %1 = late.mul %0, %0 : !t
  %variance = late.reduce mean %1 axes [1] keep_dims : !t
  %2 = late.add %variance, %epsilon : (!t, !scalar) -> !t
  %3 = late.rsqrt %2 : !t
  %4 = late.mul %3, %gamma : (!t, !vector) -> !t
  %5 = late.mul %x, %4 : (!rows, !t) -> !t
  %6 = late.mul %mean, %4 : !t
  %7 = late.sub %beta, %6 : (!vector, !t) -> !t
  %y = late.add %5, %7 : !t
  return %y : !t
}

// CHECK-LABEL: func @fused_layer_norm_of_keras_2
// CHECK-NOT: late.transpose
// CHECK: late.layer_norm %arg0 scale %arg1 axes [-1]
func.func @fused_layer_norm_of_keras_2(%x: !rows, %gamma: !vector) -> !t {
  %rows = late.dim %x, 0 : !rows
  %flat = late.dims [1, %rows, 8, 1] : tensor<4xi64>
  %count = late.dims [%rows] : tensor<1xi64>
  %shape = late.dims [%rows, 8] : tensor<2xi64>
  %one = late.constant dense<1.0> : !scalar
  %ones = late.fill %one, %count : (!scalar, tensor<1xi64>) -> !t
  %0 = late.reshape %x, %flat : (!rows, tensor<4xi64>) -> !t
  %image = late.transpose %0 axes [0, 2, 3, 1] : !t
  %mean = late.reduce mean %image axes [0, 1, 2] : !t
  %1 = late.reduce mean %image axes [0, 1, 2] keep_dims : !t
  %2 = late.sub %image, %1 : !t
  %3 = late.mul %2, %2 : !t
  %variance = late.reduce mean %3 axes [0, 1, 2] : !t
  %4 = late.batch_norm %image mean %mean variance %variance scale %ones
      epsilon 0.25 : (!t, !t, !t, !t) -> !t
  %5 = late.transpose %4 axes [0, 3, 1, 2] : !t
  %6 = late.reshape %5, %shape : (!t, tensor<2xi64>) -> !t
  %y = late.mul %6, %gamma : (!t, !vector) -> !t
  return %y : !t
}

// CHECK-LABEL: func @layer_norm_of_keras_3
// CHECK-NOT: late.reduce
// CHECK: late.layer_norm %arg0 scale %arg1 offset %arg2 axes [-1]
func.func @layer_norm_of_keras_3(%x: !rows, %gamma: !vector, %beta: !vector) -> !t {
  %epsilon = late.constant dense<0.25> : !scalar
  %mean = late.reduce mean %x axes [-1] keep_dims : (!rows) -> !t
  %0 = late.sub %x, %mean : (!rows, !t) -> !t
  %1 = late.mul %0, %0 : !t
  %squares = late.reduce mean %1 axes [-1] keep_dims : !t
  %error = late.reduce mean %0 axes [-1] keep_dims : !t
  %excess = late.mul %error, %error : !t
  %corrected = late.sub %squares, %excess : !t
  %zero = late.constant dense<0.0> : !scalar
  %variance = late.maximum %corrected, %zero : (!t, !scalar) -> !t
  %2 = late.add %variance, %epsilon : (!t, !scalar) -> !t
  %3 = late.rsqrt %2 : !t
  %4 = late.mul %3, %gamma : (!t, !vector) -> !t
  %5 = late.sub %x, %mean : (!rows, !t) -> !t
  %6 = late.mul %5, %4 : !t
  %y = late.add %6, %beta : (!t, !vector) -> !t
  return %y : !t
}

// A residual is not an offset.
// CHECK-LABEL: func @rms_norm
// CHECK-NOT: late.reduce
// CHECK: %[[Y:.*]] = late.rms_norm %arg0 scale %arg1 axes [-1]
// CHECK-NEXT: late.add %[[Y]], %arg0
func.func @rms_norm(%x: !rows, %gain: !vector) -> !t {
  %epsilon = late.constant dense<0.25> : !scalar
  %0 = late.mul %x, %x : !rows
  %1 = late.reduce mean %0 axes [-1] keep_dims : (!rows) -> !t
  %2 = late.add %1, %epsilon : (!t, !scalar) -> !t
  %3 = late.sqrt %2 : !t
  %4 = late.div %x, %3 : (!rows, !t) -> !t
  %5 = late.mul %gain, %4 : (!vector, !t) -> !t
  %y = late.add %5, %x : (!t, !rows) -> !t
  return %y : !t
}

// The gain may be wider than the input, so it stays outside.
// CHECK-LABEL: func @gain_may_widen
// CHECK: %[[Y:.*]] = late.rms_norm %arg0 axes [-1]
// CHECK-NEXT: late.mul %[[Y]], %arg1
func.func @gain_may_widen(%x: tensor<?x?xf32>, %gain: !vector) -> !t {
  %normal = late.rms_norm %x axes [-1] epsilon 0.25 : (tensor<?x?xf32>) -> !t
  %y = late.mul %normal, %gain : (!t, !vector) -> !t
  return %y : !t
}

!heads = tensor<2x4x8xf32>
!mask = tensor<4x4xi1>

// CHECK-LABEL: func @attention
// CHECK-NOT: late.matmul
// CHECK: late.attention %arg0, %arg1, %arg2 bias %arg3 mask %arg4 scale 1.250000e-01
func.func @attention(%q: !heads, %k: !heads, %v: !heads, %bias: tensor<4xf32>,
                     %mask: !mask) -> !t {
  %eight = late.constant dense<8.0> : !scalar
  %zero = late.constant dense<0.0> : !scalar
  %never = late.constant dense<0xFF800000> : !scalar
  %0 = late.matmul %q, %k transposed : (!heads, !heads) -> !t
  %1 = late.div %0, %eight : (!t, !scalar) -> !t
  %2 = late.add %bias, %1 : (tensor<4xf32>, !t) -> !t
  %3 = late.select %mask, %2, %never : (!mask, !t, !scalar) -> !t
  %4 = late.softmax %3 axis -1 : !t
  %5 = late.select %mask, %4, %zero : (!mask, !t, !scalar) -> !t
  %y = late.matmul %5, %v : (!t, !heads) -> !t
  return %y : !t
}

// CHECK-LABEL: func @keys_in_columns
// CHECK: %[[KEY:.*]] = late.transpose %arg1 axes [0, 2, 1]
// CHECK-NEXT: late.attention %arg0, %[[KEY]], %arg0 scale 1.000000e+00
func.func @keys_in_columns(%x: !heads, %k: tensor<2x8x4xf32>) -> !t {
  %0 = late.matmul %x, %k : (!heads, tensor<2x8x4xf32>) -> !t
  %1 = late.softmax %0 axis 2 : !t
  %y = late.matmul %1, %x : (!t, !heads) -> !t
  return %y : !t
}

!queries = tensor<2x3x4x8xf32>
!keys = tensor<2x5x4x8xf32>

// As Keras has it, with the keys first. The second sums over the queries.
// CHECK-LABEL: func @einsums
// CHECK-DAG: %[[Q:.*]] = late.transpose %arg0 axes [0, 2, 1, 3]
// CHECK-DAG: %[[K:.*]] = late.transpose %arg1 axes [0, 2, 1, 3]
// CHECK-DAG: %[[V:.*]] = late.transpose %arg2 axes [0, 2, 1, 3]
// CHECK: %[[Y:.*]] = late.attention %[[Q]], %[[K]], %[[V]]
// CHECK-NEXT: late.transpose %[[Y]] axes [0, 2, 1, 3]
// CHECK-NOT: late.attention
func.func @einsums(%q: !queries, %k: !keys, %v: !keys) -> (!t, !t) {
  %0 = late.einsum "aecd,abcd->acbe" %k, %q : (!keys, !queries) -> !t
  %1 = late.softmax %0 axis 3 : !t
  %y = late.einsum "acbe,aecd->abcd" %1, %v : (!t, !keys) -> !t

  %2 = late.einsum "aecd,abcd->acbe" %v, %q : (!keys, !queries) -> !t
  %3 = late.softmax %2 axis 3 : !t
  %z = late.einsum "acbe,abcd->aecd" %3, %q : (!t, !queries) -> !t
  return %y, %z : !t, !t
}

// Keras masks with a finite score. With dropout, it also zeroes the weights, and
// its scores come transposed.
// CHECK-LABEL: func @finite_masks
// CHECK: late.attention %arg0, %arg1, %arg1 mask %arg2 scale 2.500000e-01 masked_score -1.000000e+09 keep_masked
// CHECK: %[[SHOWN:.*]] = late.not %arg2
// CHECK: late.attention %arg1, %arg0, %arg1 mask %[[SHOWN]] scale 1.000000e+00 masked_score -1.000000e+09 :
func.func @finite_masks(%q: !heads, %k: !heads, %mask: !mask) -> (!t, !t) {
  %low = late.constant dense<-1.0e9> : !scalar
  %zero = late.constant dense<0.0> : !scalar
  %size = late.constant dense<16> : tensor<i32>
  %depth = late.cast %size : (tensor<i32>) -> !scalar
  %root = late.sqrt %depth : !scalar
  %0 = late.matmul %q, %k transposed : (!heads, !heads) -> !t
  %1 = late.div %0, %root : (!t, !scalar) -> !t
  %2 = late.select %mask, %1, %low : (!mask, !t, !scalar) -> !t
  %3 = late.softmax %2 axis -1 : !t
  %y = late.matmul %3, %k : (!t, !heads) -> !t

  %4 = late.matmul %q, %k transposed : (!heads, !heads) -> !t
  %5 = late.transpose %4 axes [0, 2, 1] : !t
  %6 = late.select %mask, %low, %5 : (!mask, !scalar, !t) -> !t
  %7 = late.softmax %6 axis -1 : !t
  %8 = late.select %mask, %zero, %7 : (!mask, !scalar, !t) -> !t
  %z = late.matmul %8, %k : (!t, !heads) -> !t
  return %y, %z : !t, !t
}

// The second repeats the heads as a whole, and not each in turn.
// CHECK-LABEL: func @grouped_heads
// CHECK: late.attention %arg0, %arg1, %arg1 scale 1.000000e+00 heads_per_key 3
// CHECK: late.attention
// CHECK-NOT: heads_per_key
func.func @grouped_heads(%q: tensor<6x4x8xf32>, %k: !heads) -> (!t, !t) {
  %all = late.dims [6, 4, 8] : tensor<3xi64>
  %each = late.dims [2, 3, 4, 8] : tensor<4xi64>
  %0 = late.expand_dims %k axis 1 : (!heads) -> !t
  %1 = late.broadcast_to %0, %each : (!t, tensor<4xi64>) -> !t
  %2 = late.reshape %1, %all : (!t, tensor<3xi64>) -> !t
  %3 = late.matmul %q, %2 transposed : (tensor<6x4x8xf32>, !t) -> !t
  %4 = late.softmax %3 axis -1 : !t
  %y = late.matmul %4, %2 : (!t, !t) -> !t

  %whole = late.dims [3, 2, 4, 8] : tensor<4xi64>
  %5 = late.expand_dims %k axis 0 : (!heads) -> !t
  %6 = late.broadcast_to %5, %whole : (!t, tensor<4xi64>) -> !t
  %7 = late.reshape %6, %all : (!t, tensor<3xi64>) -> !t
  %8 = late.matmul %q, %7 transposed : (tensor<6x4x8xf32>, !t) -> !t
  %9 = late.softmax %8 axis -1 : !t
  %z = late.matmul %9, %7 : (!t, !t) -> !t
  return %y, %z : !t, !t
}

// The first has two different masks. In the second, the bias adds a dim.
// CHECK-LABEL: func @other_mixtures
// CHECK-NOT: late.attention
func.func @other_mixtures(%x: !heads, %bias: tensor<3x1x1x4xf32>, %mask: !mask)
    -> (!t, !t) {
  %never = late.constant dense<0xFF800000> : !scalar
  %0 = late.matmul %x, %x transposed : (!heads, !heads) -> !t
  %1 = late.select %mask, %0, %never : (!mask, !t, !scalar) -> !t
  %2 = late.softmax %1 axis -1 : !t
  %zero = late.constant dense<0.0> : !scalar
  %other = late.not %mask : !mask
  %weights = late.select %other, %2, %zero : (!mask, !t, !scalar) -> !t
  %y = late.matmul %weights, %x : (!t, !heads) -> !t

  %3 = late.matmul %x, %x transposed : (!heads, !heads) -> !t
  %4 = late.add %3, %bias : (!t, tensor<3x1x1x4xf32>) -> !t
  %5 = late.softmax %4 axis -1 : !t
  %z = late.matmul %5, %x : (!t, !heads) -> !t
  return %y, %z : !t, !t
}
