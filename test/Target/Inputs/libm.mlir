// With --plain-loops, this calls each function that a model takes from libm.

func.func @singles(%x: tensor<?xf32>) -> tensor<?xf32> {
  %sin = late.sin %x : (tensor<?xf32>) -> tensor<?xf32>
  %cos = late.cos %x : (tensor<?xf32>) -> tensor<?xf32>
  %0 = late.atan2 %sin, %cos : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %1 = late.pow %0, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %2 = late.floor_mod %1, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %3 = late.tan %2 : (tensor<?xf32>) -> tensor<?xf32>
  %4 = late.asin %3 : (tensor<?xf32>) -> tensor<?xf32>
  %5 = late.acos %4 : (tensor<?xf32>) -> tensor<?xf32>
  %6 = late.atan %5 : (tensor<?xf32>) -> tensor<?xf32>
  %7 = late.sinh %6 : (tensor<?xf32>) -> tensor<?xf32>
  %8 = late.cosh %7 : (tensor<?xf32>) -> tensor<?xf32>
  %9 = late.tanh %8 : (tensor<?xf32>) -> tensor<?xf32>
  %10 = late.asinh %9 : (tensor<?xf32>) -> tensor<?xf32>
  %11 = late.acosh %10 : (tensor<?xf32>) -> tensor<?xf32>
  %12 = late.atanh %11 : (tensor<?xf32>) -> tensor<?xf32>
  %13 = late.erf %12 : (tensor<?xf32>) -> tensor<?xf32>
  %14 = late.erfc %13 : (tensor<?xf32>) -> tensor<?xf32>
  %15 = late.exp %14 : (tensor<?xf32>) -> tensor<?xf32>
  %16 = late.expm1 %15 : (tensor<?xf32>) -> tensor<?xf32>
  %17 = late.log %16 : (tensor<?xf32>) -> tensor<?xf32>
  %18 = late.log1p %17 : (tensor<?xf32>) -> tensor<?xf32>
  %19 = late.sqrt %18 : (tensor<?xf32>) -> tensor<?xf32>
  %20 = late.floor %19 : (tensor<?xf32>) -> tensor<?xf32>
  %21 = late.ceil %20 : (tensor<?xf32>) -> tensor<?xf32>
  %22 = late.round %21 : (tensor<?xf32>) -> tensor<?xf32>
  return %22 : tensor<?xf32>
}

func.func @doubles(%x: tensor<?xf64>) -> tensor<?xf64> {
  %sin = late.sin %x : (tensor<?xf64>) -> tensor<?xf64>
  %cos = late.cos %x : (tensor<?xf64>) -> tensor<?xf64>
  %0 = late.atan2 %sin, %cos : (tensor<?xf64>, tensor<?xf64>) -> tensor<?xf64>
  %1 = late.pow %0, %x : (tensor<?xf64>, tensor<?xf64>) -> tensor<?xf64>
  %2 = late.floor_mod %1, %x : (tensor<?xf64>, tensor<?xf64>) -> tensor<?xf64>
  %3 = late.tan %2 : (tensor<?xf64>) -> tensor<?xf64>
  %4 = late.asin %3 : (tensor<?xf64>) -> tensor<?xf64>
  %5 = late.acos %4 : (tensor<?xf64>) -> tensor<?xf64>
  %6 = late.atan %5 : (tensor<?xf64>) -> tensor<?xf64>
  %7 = late.sinh %6 : (tensor<?xf64>) -> tensor<?xf64>
  %8 = late.cosh %7 : (tensor<?xf64>) -> tensor<?xf64>
  %9 = late.tanh %8 : (tensor<?xf64>) -> tensor<?xf64>
  %10 = late.asinh %9 : (tensor<?xf64>) -> tensor<?xf64>
  %11 = late.acosh %10 : (tensor<?xf64>) -> tensor<?xf64>
  %12 = late.atanh %11 : (tensor<?xf64>) -> tensor<?xf64>
  %13 = late.erf %12 : (tensor<?xf64>) -> tensor<?xf64>
  %14 = late.erfc %13 : (tensor<?xf64>) -> tensor<?xf64>
  %15 = late.exp %14 : (tensor<?xf64>) -> tensor<?xf64>
  %16 = late.expm1 %15 : (tensor<?xf64>) -> tensor<?xf64>
  %17 = late.log %16 : (tensor<?xf64>) -> tensor<?xf64>
  %18 = late.log1p %17 : (tensor<?xf64>) -> tensor<?xf64>
  %19 = late.sqrt %18 : (tensor<?xf64>) -> tensor<?xf64>
  %20 = late.floor %19 : (tensor<?xf64>) -> tensor<?xf64>
  %21 = late.ceil %20 : (tensor<?xf64>) -> tensor<?xf64>
  %22 = late.round %21 : (tensor<?xf64>) -> tensor<?xf64>
  return %22 : tensor<?xf64>
}
