// Needs a temporary of n * m floats.
func.func @spread(%a: tensor<?x1xf32> {late.name = "a", late.dims = ["n", 1]},
                  %b: tensor<1x?xf32> {late.name = "b", late.dims = [1, "m"]})
    -> (tensor<*xf32> {late.name = "y"}) {
  %outer = late.matmul %a, %b : (tensor<?x1xf32>, tensor<1x?xf32>) -> tensor<?x?xf32>
  %y = late.matmul %outer, %b transposed : (tensor<?x?xf32>, tensor<1x?xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}

func.func @outer(%a: tensor<?x1xf32> {late.name = "a", late.dims = ["n", 1]},
                 %b: tensor<1x?xf32> {late.name = "b", late.dims = [1, "m"]})
    -> (tensor<?x?xf32> {late.name = "product"}) {
  %product = late.mul %a, %b : (tensor<?x1xf32>, tensor<1x?xf32>) -> tensor<?x?xf32>
  return %product : tensor<?x?xf32>
}

func.func @pick(%table: tensor<4xf32> {late.name = "table"},
                %indices: tensor<?xi64> {late.name = "indices", late.dims = ["n"]})
    -> (tensor<?xf32> {late.name = "values"}) {
  %values = late.gather %table, %indices axis 0 : (tensor<4xf32>, tensor<?xi64>) -> tensor<?xf32>
  return %values : tensor<?xf32>
}

// The output's size is a number in the data.
func.func @count(%limit: tensor<i64> {late.name = "limit"}) -> (tensor<?xi64> {late.name = "steps"}) {
  %zero = late.constant dense<0> : tensor<i64>
  %one = late.constant dense<1> : tensor<i64>
  %steps = late.range %zero, %limit, %one : (tensor<i64>, tensor<i64>, tensor<i64>) -> tensor<?xi64>
  return %steps : tensor<?xi64>
}

// The broadcast need never be stored.
func.func @repeat(%x: tensor<?xf32> {late.name = "x", late.dims = ["n"]},
                  %shape: tensor<1xi64> {late.name = "shape"}) -> (tensor<f32> {late.name = "sum"}) {
  %many = late.broadcast_to %x, %shape : (tensor<?xf32>, tensor<1xi64>) -> tensor<?xf32>
  %sum = late.reduce sum %many : (tensor<?xf32>) -> tensor<f32>
  return %sum : tensor<f32>
}
