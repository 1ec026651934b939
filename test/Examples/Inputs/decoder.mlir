// Stands in for Whisper's decoder. After the prompt it gives the loudest sample
// as a token, and after that the end of the text.
func.func @main(%tokens: tensor<1x?xi64> {late.name = "tokens", late.dims = [1, "count"]},
                %sound: tensor<8x6x1500x64xf32> {late.name = "sound"})
    -> (tensor<*xi64> {late.name = "next"}) {
  %calls = late.get_variable "calls" shape(1) : !late.ref<i64>
  %before = late.read %calls : tensor<*xi64>
  %one = late.constant dense<1> : tensor<i64>
  %after = late.add %before, %one : (tensor<*xi64>, tensor<i64>) -> tensor<*xi64>
  late.assign %calls, %after : tensor<*xi64>

  %loudest = late.reduce max %sound : (tensor<8x6x1500x64xf32>) -> tensor<*xf32>
  %range = late.constant dense<32768.0> : tensor<f32>
  %sample = late.mul %loudest, %range : (tensor<*xf32>, tensor<f32>) -> tensor<*xf32>
  %word = late.cast %sample : (tensor<*xf32>) -> tensor<*xi64>
  %end = late.constant dense<50257> : tensor<i64>
  %is_first = late.compare eq %after, %one : (tensor<*xi64>, tensor<i64>) -> tensor<*xi1>
  %next = late.select %is_first, %word, %end
      : (tensor<*xi1>, tensor<*xi64>, tensor<i64>) -> tensor<*xi64>
  return %next : tensor<*xi64>
}
