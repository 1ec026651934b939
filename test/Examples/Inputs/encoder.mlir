// Stands in for Whisper's encoder. It gives the loudest sample.
func.func @main(%samples: tensor<1x480000xf32> {late.name = "samples"})
    -> (tensor<*xf32> {late.name = "sound"}) {
  %loudest = late.reduce max %samples : (tensor<1x480000xf32>) -> tensor<*xf32>
  %shape = late.constant dense<[8, 6, 1500, 64]> : tensor<4xi64>
  %sound = late.fill %loudest, %shape : (tensor<*xf32>, tensor<4xi64>) -> tensor<*xf32>
  return %sound : tensor<*xf32>
}
