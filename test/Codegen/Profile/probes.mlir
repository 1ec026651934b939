// RUN: latebind-opt %s --codegen-insert-probes --canonicalize | FileCheck %s
// RUN: latebind-opt %s --codegen-insert-probes --codegen-lower-probes | FileCheck %s --check-prefix LOWERED

// LOWERED-NOT: kernel.probe
// LOWERED: llvm.call @latebind_rt_probe
// LOWERED: constant @event.{{.*}}("{\22kind\22:\22begin\22}\00")

// CHECK-LABEL: @temporary
// CHECK:      kernel.probe {kind = "reserve", number = 0 : i64} counts(%c64)
// CHECK:      kernel.probe {kind = "hold", number = [[N:.*]]} counts(%c32)
// CHECK-NEXT: kernel.probe {kind = "work"} counts(%c64, %c8)
// CHECK-NEXT: kernel.probe {kind = "begin"}
// CHECK-NEXT: linalg.exp
// CHECK-NEXT: kernel.probe {kernel = "exp", kind = "end", layers = ["first"], source = ""}
// CHECK:      linalg.copy
// CHECK-NEXT: kernel.probe {kernel = "copy", kind = "end", layers = ["net.py:3"], source = "net.py:3"}
// CHECK-NEXT: kernel.probe {kind = "release", number = [[N]]}
func.func @temporary(%x: memref<8xf32>, %y: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %arena = kernel.reserve 0, %c64 : memref<?xi8>
  %t = memref.view %arena[%c0][] : memref<?xi8> to memref<8xf32>
  linalg.exp ins(%x : memref<8xf32>) outs(%t : memref<8xf32>) loc("first")
  linalg.copy ins(%t : memref<8xf32>) outs(%y : memref<8xf32>) loc("src/net.py":3:1)
  return
}

// A loop of one layer is timed once. A loop of other layers is not a step.
// CHECK-LABEL: @loops
// CHECK:      "begin"
// CHECK-NEXT: scf.for
// CHECK-NEXT:   "work"
// CHECK-NEXT:   linalg.exp
// CHECK-NEXT: }
// CHECK-NEXT: layers = ["scan"]
// CHECK-NEXT: scf.for
// CHECK-NEXT:   "work"
// CHECK-NEXT:   "begin"
// CHECK-NEXT:   linalg.exp
// CHECK-NEXT:   layers = ["cell"]
func.func @loops(%x: memref<8xf32>, %y: memref<8xf32>, %from: index, %to: index, %step: index) {
  scf.for %i = %from to %to step %step {
    linalg.exp ins(%x : memref<8xf32>) outs(%y : memref<8xf32>) loc("scan")
  } loc("scan")
  scf.for %i = %from to %to step %step {
    linalg.exp ins(%x : memref<8xf32>) outs(%y : memref<8xf32>) loc("cell")
  } loc("while")
  return
}
