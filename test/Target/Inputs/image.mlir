func.func @shrink(%x: tensor<?x?x?x3xf32> {late.name = "x", late.dims = ["batch", "height", "width", 3]})
    -> (tensor<*xf32> {late.name = "y"}) {
  %first = late.get_variable "first" shape(3, 3, 3, 8) : !late.ref<f32>
  %second = late.get_variable "second" shape(3, 3, 8, 2) : !late.ref<f32>
  %w1 = late.read %first : tensor<*xf32>
  %w2 = late.read %second : tensor<*xf32>
  %wide = late.conv %x, %w1 strides [2, 3] same : (tensor<?x?x?x3xf32>, tensor<*xf32>) -> tensor<*xf32>
  %pooled = late.pool max %wide window [2, 2] strides [1, 1] same : (tensor<*xf32>) -> tensor<*xf32>
  %y = late.conv %pooled, %w2 same : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}
