//===- ControlFlow.h - Branches and loops -----------------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_CONTROLFLOW_H
#define LATEBIND_DIALECT_LATE_BUILDER_CONTROLFLOW_H

#include "latebind/Dialect/Late/Builder/GraphBuilder.h"

namespace latebind::graph {

/// Builds the inside of a region, and returns what the region yields.
using BuildRegion = mlir::function_ref<Tensors(mlir::ArrayRef<Tensor>)>;

/// Fills `region` with a block that takes `arguments`.
Tensors buildRegion(GraphBuilder &builder, mlir::Region &region,
                    mlir::TypeRange arguments, BuildRegion build);

/// The results have the sizes that the two branches share.
Tensors ifElse(Tensor condition, mlir::function_ref<Tensors()> buildThen,
               mlir::function_ref<Tensors()> buildElse);

/// The carried values keep the types of `inits`, unless `types` has looser
/// ones. `buildCondition` yields one scalar.
Tensors whileLoop(mlir::ArrayRef<Tensor> inits, BuildRegion buildCondition,
                  BuildRegion buildBody, mlir::TypeRange types = {});
/// The same for a loop that may carry nothing.
Tensors whileLoop(GraphBuilder &builder, mlir::ArrayRef<Tensor> inits,
                  BuildRegion buildCondition, BuildRegion buildBody,
                  mlir::TypeRange types = {});

/// Runs `buildBody` for each step from 0 up to the scalar `count`.
Tensors forLoop(
    Tensor count, mlir::ArrayRef<Tensor> inits,
    mlir::function_ref<Tensors(Tensor step, mlir::ArrayRef<Tensor>)> buildBody);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_CONTROLFLOW_H
