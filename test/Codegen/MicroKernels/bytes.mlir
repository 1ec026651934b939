// DEFINE: %{compile} = latebind-compile %s --emit=asm
// RUN: %{compile} --target=x86_64-linux-gnu --cpu=znver5 | FileCheck %s --check-prefix=VNNI512
// RUN: %{compile} --target=x86_64-linux-gnu --cpu=alderlake | FileCheck %s --check-prefix=VNNI256
// RUN: %{compile} --target=x86_64-linux-gnu --cpu=x86-64-v3 | FileCheck %s --check-prefix=PAIRS
// RUN: %{compile} --target=aarch64-linux-gnu --cpu=neoverse-n1 | FileCheck %s --check-prefix=ARM
// RUN: %{compile} --target=wasm32-wasip1 | FileCheck %s --check-prefix=WASM
// RUN: sed 's/60, 68/60, 69/' %s > %t.mlir
// RUN: latebind-compile %t.mlir --emit=asm --target=x86_64-linux-gnu --cpu=x86-64-v3 \
// RUN:   | FileCheck %s --check-prefix=WORDS --implicit-check-not=vpmaddubsw

// Each CPU gets its own instruction. The one that saturates is used only while no
// pair of weights adds up to more than 128.
// VNNI512: vpdpbusd {{.*}}zmm
// VNNI256: {vex} vpdpbusd {{.*}}ymm
// PAIRS: vpmaddubsw
// WORDS: vpmaddwd
// ARM: sdot
// WASM: i32x4.dot_i16x8_s
func.func @product(%x: tensor<?x4xui8>) -> tensor<?x2xi32> {
  %w = late.constant dense<[[60, 68, 127, -128], [-128, 0, 5, 6]]> : tensor<2x4xi32>
  %wide = late.cast %x : (tensor<?x4xui8>) -> tensor<?x4xi32>
  %y = late.matmul %wide, %w transposed : (tensor<?x4xi32>, tensor<2x4xi32>) -> tensor<?x2xi32>
  return %y : tensor<?x2xi32>
}
