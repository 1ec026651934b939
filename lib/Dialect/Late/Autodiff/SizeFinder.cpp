//===- SizeFinder.cpp - Reads symbolic sizes from tensors -----------------===//

#include "SizeFinder.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::autodiff;
using namespace latebind::graph;
using namespace latebind::late;

SizeFinder::SizeFinder(func::FuncOp entry, ShapeAnalysis &analysis,
                       GraphBuilder &builder)
    : builder(builder) {
  auto add = [&](ValueRange values) {
    for (Value value : values) {
      if (!isa<TensorType>(value.getType()))
        continue;
      const Dims &dims = shapes[value] =
          *analysis.getSolver().resolve(analysis.getFacts(value)).dims;
      for (auto [axis, dim] : llvm::enumerate(dims))
        if (!dim.getConstant())
          sources[dim].emplace_back(value, axis);
    }
  };
  entry.walk<WalkOrder::PreOrder>([&](Operation *op) {
    add(op->getResults());
    for (Region &region : op->getRegions())
      add(region.getArguments());
  });
}

/// `DominanceInfo` would not last while regions move.
static bool isDefinedBefore(Value value, Operation *op) {
  Operation *peer = value.getParentBlock()->findAncestorOpInBlock(*op);
  return peer && (isa<BlockArgument>(value) ||
                  value.getDefiningOp()->isBeforeInBlock(peer));
}

std::optional<SizeFinder::Source> SizeFinder::findSource(const Dim &dim,
                                                         Operation *op) const {
  if (auto found = sources.find(dim); found != sources.end())
    for (Source source : found->second)
      if (isDefinedBefore(source.first, op))
        return source;
  return std::nullopt;
}

/// A difference is left out, since it may be negative if `op` does not run.
bool SizeFinder::canFind(const Dim &dim, Operation *op) const {
  auto isAtHand = [&](SymbolId symbol) {
    return findSource(Dim::fromSymbol(symbol), op).has_value();
  };
  return !dim.isUnknown() &&
         (findSource(dim, op) ||
          llvm::all_of(dim.getTerms(), [&](const Dim::Term &term) {
            return term.coefficient > 0 && llvm::all_of(term.symbols, isAtHand);
          }));
}

Size SizeFinder::find(const Dim &dim, Operation *op) const {
  if (std::optional<Source> source = findSource(dim, op))
    return Size::of(builder.wrap(source->first), source->second);
  Size sum = 0;
  for (const Dim::Term &term : dim.getTerms()) {
    Size product = term.coefficient;
    for (SymbolId symbol : term.symbols)
      product = product * find(Dim::fromSymbol(symbol), op);
    sum = sum + product;
  }
  return sum;
}

Dims SizeFinder::getDims(Value value) const {
  if (auto found = shapes.find(value); found != shapes.end())
    return found->second;
  return getStatedDims(value.getType(), value.getLoc())
      .value_or(Dims{Dim::unknown()});
}

bool SizeFinder::canFind(Value value, Operation *op) const {
  return llvm::all_of(getDims(value),
                      [&](const Dim &dim) { return canFind(dim, op); });
}

SizeList SizeFinder::find(Value value, Operation *op) const {
  return llvm::map_to_vector<4>(getDims(value),
                                [&](const Dim &dim) { return find(dim, op); });
}
