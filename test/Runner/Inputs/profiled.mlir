late.module @Dense(%width: index) {
  late.method @call(%x: tensor<*xf32>) -> tensor<*xf32> {
    %features = late.dim %x, -1 : tensor<*xf32>
    %kernel = late.variable "kernel" shape(%features, %width) : !late.ref<f32>
    %w = late.read %kernel : tensor<*xf32>
    %y = late.matmul %x, %w : tensor<*xf32>
    late.return %y : tensor<*xf32>
  }
}

func.func @layers(%x: tensor<?x200xf32> {late.name = "x"}) -> tensor<*xf32> {
  %c100 = arith.constant 100 : index
  %c300 = arith.constant 300 : index
  %wide = late.instance "wide" of @Dense(%c300 : index)
  %narrow = late.instance "narrow" of @Dense(%c100 : index)
  %sums = late.call %wide @call(%x) : (tensor<?x200xf32>) -> tensor<*xf32>
  %active = late.tanh %sums : tensor<*xf32> loc("a \"quoted\"\0A\1B name\FF")
  %y = late.call %narrow @call(%active) : (tensor<*xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}

func.func @lookup(%ids: tensor<?xi32> {late.name = "ids"}) -> tensor<*xf32> {
  %rows = late.scope "embedding" -> tensor<*xf32> {
    %table = late.get_variable "table" shape(1000, 16) : !late.ref<f32>
    %all = late.read %table : tensor<*xf32>
    %found = late.gather %all, %ids axis 0
        : (tensor<*xf32>, tensor<?xi32>) -> tensor<*xf32>
    late.yield %found : tensor<*xf32>
  }
  %y = late.neg %rows : tensor<*xf32>
  return %y : tensor<*xf32>
}

func.func @softmax(%x: tensor<?x200xf32>) -> tensor<*xf32> {
  %y = late.softmax %x axis -1 : (tensor<?x200xf32>) -> tensor<*xf32> loc("softmax")
  return %y : tensor<*xf32>
}

func.func @attend(%x: tensor<?x200xf32>) -> tensor<*xf32> {
  %y = late.attention %x, %x, %x
      : (tensor<?x200xf32>, tensor<?x200xf32>, tensor<?x200xf32>) -> tensor<*xf32> loc("attention")
  return %y : tensor<*xf32>
}
