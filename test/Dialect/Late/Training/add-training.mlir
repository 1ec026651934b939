// DEFINE: %{add} = latebind-opt %s --late-resolve-scopes --late-infer-shapes
// RUN: %{add} --late-add-training='loss=categorical_crossentropy optimizer=sgd,momentum=0.9' \
// RUN:   | FileCheck %s
// RUN: %{add} --late-add-training='loss=mse optimizer=sgd variables=bias' \
// RUN:   | FileCheck %s --check-prefix=SOME

// DEFINE: %{refuse} = not latebind-compile %s --emit=late
// RUN: %{refuse} --loss mse 2>&1 | FileCheck %s --check-prefix=ALONE
// ALONE: error: --loss, {{.*}} need --train
// RUN: %{refuse} --train 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: --train needs --loss, which is one of 'sparse_categorical_crossentropy',
// NONE: error: --train needs --optimizer, which is one of 'sgd',
// RUN: %{refuse} --train --loss hinge --optimizer adam,rho=1 2>&1 | FileCheck %s --check-prefix=NAMES
// NAMES: error: --loss: there is no 'hinge'
// NAMES: error: --optimizer: adam has no setting 'rho'; it has 'beta_1',
// RUN: %{refuse} --train --loss mse --optimizer sgd --learning-rate 0,01 2>&1 | FileCheck %s --check-prefix=RATE
// RATE: error: --learning-rate must be {{.*}}, not '0,01'
// RUN: %{refuse} --train --loss mse --optimizer 'adam, beta_1 = 1,' 2>&1 | FileCheck %s --check-prefix=DECAY
// DECAY: error: --optimizer: beta_1 must be less than 1
// RUN: %{refuse} --train --loss mse --optimizer sgd --train-variables mean 2>&1 | FileCheck %s --check-prefix=REGEX
// REGEX: error: --train-variables=mean matches none of these variables: 'kernel', 'bias'{{$}}
// RUN: %{refuse} --train --loss binary_crossentropy --optimizer sgd 2>&1 | FileCheck %s --check-prefix=LOGITS
// LOGITS: error: {{.*}}not clear whether the output has logits or probabilities
// RUN: %{refuse} --trained %root/examples/digits/weights.safetensors 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: error: --trained: '{{.*}}' has none of the model's variables; it has 'hidden/biases',

// Statistics, variables that are not trainable, and those with no gradient are left alone.
// CHECK-LABEL: func.func @train(
// CHECK-SAME:    late.name = "x"{{.*}}%[[Y:.*]]: tensor<?x2xf32> {late.dims = ["batch", 2], late.name = "y"
// CHECK-SAME:    -> (tensor<f32> {late.dims = [], late.name = "loss"})
// CHECK:         late.softmax_cross_entropy %{{.*}}, %[[Y]]
// CHECK:         %[[KERNEL:.*]] = late.use @"/kernel"
// CHECK-NEXT:    %[[BIAS:.*]] = late.use @"/bias"
// CHECK-NEXT:    late.gradient %[[LOSS:.*]] wrt %[[KERNEL]], %[[BIAS]] :
// CHECK:         late.assign %[[KERNEL]],
// CHECK:         late.assign %[[BIAS]],
// CHECK:         return %[[LOSS]]
// CHECK:       late.global local non_trainable @"/optimizer/learning_rate"
// CHECK-NEXT:  late.global local non_trainable @"/optimizer/kernel/momentum" : tensor<3x2xf32>
// CHECK-NEXT:  late.global local non_trainable @"/optimizer/bias/momentum"
// CHECK-NOT:   late.global

// SOME:        late.div
// SOME-NEXT:   %[[BIAS:.*]] = late.use @"/bias"
// SOME-NEXT:   late.gradient %{{.*}} wrt %[[BIAS]] :
// SOME:        late.assign %[[BIAS]],
// SOME-NOT:    late.assign
func.func @predict(%x: tensor<?x3xf32> {late.name = "features", late.dims = ["batch", 3]})
    -> tensor<*xf32> {
  %kernel = late.variable "kernel" shape(3, 2) : !late.ref<f32>
  %bias = late.variable "bias" shape(2) : !late.ref<f32>
  %mean = late.variable "mean" shape(2) init(#late.ones) : !late.ref<f32>
  %fixed = late.variable non_trainable "fixed" shape(2) : !late.ref<f32>
  %unused = late.variable "unused" shape(2) : !late.ref<f32>
  %w = late.read %kernel : tensor<*xf32>
  %b = late.read %bias : tensor<*xf32>
  %m = late.read %mean : tensor<*xf32>
  %f = late.read %fixed : tensor<*xf32>
  %product = late.matmul %x, %w : (tensor<?x3xf32>, tensor<*xf32>) -> tensor<*xf32>
  %normal = late.batch_norm %product mean %m variance %m epsilon 1.0e-3
      : (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %scaled = late.mul %normal, %f : tensor<*xf32>
  %logits = late.add %scaled, %b : tensor<*xf32>
  %shares = late.softmax %logits axis -1 : tensor<*xf32>
  return %shares : tensor<*xf32>
}
