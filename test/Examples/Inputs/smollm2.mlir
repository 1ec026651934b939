// Stands in for SmolLM2, with eight words. The likeliest one is the last token
// plus its position, so a wrong start shows in the text.
func.func @predict(%ids: tensor<?xi32> {late.name = "ids", late.dims = ["length"]},
                   %start: tensor<i32> {late.name = "start"},
                   %wanted: tensor<?xi32> {late.name = "wanted", late.dims = ["count"]})
    -> (tensor<*xf32> {late.name = "logits"}) {
  %tokens = late.gather %ids, %wanted axis 0 : (tensor<?xi32>, tensor<?xi32>) -> tensor<*xi32>
  %positions = late.add %start, %wanted : (tensor<i32>, tensor<?xi32>) -> tensor<*xi32>
  %next = late.add %tokens, %positions : (tensor<*xi32>, tensor<*xi32>) -> tensor<*xi32>
  %one_hot = late.constant dense<[[1, 0, 0, 0, 0, 0, 0, 0], [0, 1, 0, 0, 0, 0, 0, 0],
                                  [0, 0, 1, 0, 0, 0, 0, 0], [0, 0, 0, 1, 0, 0, 0, 0],
                                  [0, 0, 0, 0, 1, 0, 0, 0], [0, 0, 0, 0, 0, 1, 0, 0],
                                  [0, 0, 0, 0, 0, 0, 1, 0], [0, 0, 0, 0, 0, 0, 0, 1]]> : tensor<8x8xi32>
  %row = late.gather %one_hot, %next axis 0 : (tensor<8x8xi32>, tensor<*xi32>) -> tensor<*xi32>
  %logits = late.cast %row : (tensor<*xi32>) -> tensor<*xf32>
  return %logits : tensor<*xf32>
}
