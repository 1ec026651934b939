//===- ControlFlow.cpp - Branches and loops -------------------------------===//

#include "latebind/Dialect/Late/Builder/ControlFlow.h"

#include "latebind/Dialect/Late/Builder/Elementwise.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

Tensors graph::buildRegion(GraphBuilder &builder, Region &region,
                           TypeRange arguments, BuildRegion build) {
  OpBuilder &ops = builder.getOpBuilder();
  OpBuilder::InsertionGuard guard(ops);
  SmallVector<Location> locations(arguments.size(), builder.getLocation());
  Location location = builder.getLocation();
  Block *block = ops.createBlock(&region, {}, arguments, locations);
  Tensors yielded = build(builder.wrap(block->getArguments()));
  builder.setLocation(location);
  if (!builder.hasError())
    YieldOp::create(
        ops, builder.getLocation(),
        llvm::map_to_vector(yielded, std::mem_fn(&Tensor::getValue)));
  return yielded;
}

/// Returns the type with the sizes that two values share.
static Type joinTypes(Tensor first, Tensor second) {
  if (!first.hasRank() || !second.hasRank() ||
      first.getRank() != second.getRank())
    return UnrankedTensorType::get(first.getElementType());
  auto sizes = llvm::map_to_vector(llvm::seq(first.getRank()), [&](int64_t i) {
    std::optional<int64_t> size = first.getStaticSize(i);
    return size && size == second.getStaticSize(i) ? *size
                                                   : ShapedType::kDynamic;
  });
  return RankedTensorType::get(sizes, first.getElementType());
}

/// Builds an op around two finished regions.
template <typename Op, typename Operands>
static Tensors adopt(GraphBuilder &builder, ArrayRef<Type> types,
                     const Operands &operands, Region &first, Region &second) {
  if (builder.hasError()) {
    builder.forget(first);
    builder.forget(second);
    return Tensors(types.size(), builder.wrap(Value()));
  }
  auto op = Op::create(builder.getOpBuilder(), builder.getLocation(), types,
                       operands);
  op->getRegion(0).takeBody(first);
  op->getRegion(1).takeBody(second);
  return builder.finish(op);
}

Tensors graph::ifElse(Tensor condition, function_ref<Tensors()> buildThen,
                      function_ref<Tensors()> buildElse) {
  GraphBuilder &builder = condition.getBuilder();
  Region thenRegion, elseRegion;
  Tensors first = buildRegion(builder, thenRegion, {},
                              [&](ArrayRef<Tensor>) { return buildThen(); });
  Tensors second = buildRegion(builder, elseRegion, {},
                               [&](ArrayRef<Tensor>) { return buildElse(); });
  SmallVector<Type> types;
  for (auto [x, y] : llvm::zip_equal(first, second))
    types.push_back(joinTypes(x, y));
  return adopt<IfOp>(builder, types, condition.getValue(), thenRegion,
                     elseRegion);
}

Tensors graph::whileLoop(ArrayRef<Tensor> inits, BuildRegion buildCondition,
                         BuildRegion buildBody, TypeRange types) {
  return whileLoop(inits.front().getBuilder(), inits, buildCondition, buildBody,
                   types);
}

Tensors graph::whileLoop(GraphBuilder &builder, ArrayRef<Tensor> inits,
                         BuildRegion buildCondition, BuildRegion buildBody,
                         TypeRange types) {
  if (builder.hasError())
    return Tensors(inits);
  auto values = llvm::map_to_vector(inits, std::mem_fn(&Tensor::getValue));
  SmallVector<Type> carried(types.empty() ? TypeRange(ValueRange(values))
                                          : types);
  Region condition, body;
  buildRegion(builder, condition, carried, buildCondition);
  buildRegion(builder, body, carried, buildBody);
  return adopt<WhileOp>(builder, carried, values, condition, body);
}

Tensors
graph::forLoop(Tensor count, ArrayRef<Tensor> inits,
               function_ref<Tensors(Tensor, ArrayRef<Tensor>)> buildBody) {
  Tensors carried = {Operand(0).buildLike(count)};
  llvm::append_range(carried, inits);
  Tensors results = whileLoop(
      carried, [&](ArrayRef<Tensor> now) { return Tensors{now[0] < count}; },
      [&](ArrayRef<Tensor> now) {
        Tensors next = buildBody(now[0], now.drop_front());
        next.insert(next.begin(), now[0] + 1);
        return next;
      });
  return Tensors(ArrayRef(results).drop_front());
}
