//===- ShortRows.cpp - Vectors that span several rows ---------------------===//

#include "ShortRows.h"

#include "BodyVectorizer.h"
#include "Shuffles.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <numeric>

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

/// A group's vectors are all written out, so these bound the size of its code.
static constexpr int64_t kMaxGroupVectors = 15;
static constexpr int64_t kMaxGroupCycles = 100;
/// A vector takes one shuffle for each plane.
static constexpr int64_t kMaxPlanes = 4;

std::optional<ShortRows::Layout> ShortRows::findLayout(unsigned operand) const {
  Index along = across.strides[operand], step = down.strides[operand];
  // A stride that is not known may broadcast at run time, but rarely does.
  auto mayStep = [&](int64_t wanted) {
    return step.getConstant().value_or(wanted) == wanted;
  };
  if (along.is(0) && step.is(0))
    return Layout::Uniform;
  if (along.is(1) && step.is(0))
    return Layout::OneRow;
  if (along.is(1) && mayStep(columns))
    return Layout::Dense;
  if (along.is(0) && mayStep(1))
    return Layout::OneColumn;
  if (step.is(1) && columns <= kMaxPlanes)
    return Layout::Planar;
  return std::nullopt;
}

std::optional<ShortRows> ShortRows::match(const IterationSpace &space,
                                          Block &body, const Loop &down,
                                          const Loop &across, int64_t lanes) {
  ShortRows group(space, body, down, across);
  group.lanes = lanes;
  group.columns = across.size.getConstant().value_or(0);
  group.goesByColumns = !body.getOps<linalg::IndexOp>().empty();
  if (group.columns < 2 || !body.getOps<memref::LoadOp>().empty())
    return std::nullopt;
  for (unsigned operand : llvm::seq(space.operands.size())) {
    std::optional<Layout> layout = group.findLayout(operand);
    if (!layout)
      return std::nullopt;
    group.layouts.push_back(*layout);
  }

  if (down.size.getConstant().value_or(lanes) < lanes)
    return std::nullopt;
  if (group.goesByColumns) {
    group.rows = lanes;
    bool suits =
        group.columns <= kMaxPlanes && group.layouts.back() == Layout::Dense;
    return suits ? std::optional(group) : std::nullopt;
  }

  bool hasPlanes = llvm::is_contained(group.layouts, Layout::Planar);
  group.rows = hasPlanes ? lanes : lanes / std::gcd(lanes, group.columns);
  int64_t vectors = group.rows * group.columns / lanes;
  if (group.rows == 1 || vectors > kMaxGroupVectors ||
      vectors * estimateCycles(body) > kMaxGroupCycles ||
      !llvm::is_contained(group.layouts, Layout::Dense) ||
      !llvm::is_contained({Layout::Dense, Layout::Planar},
                          group.layouts.back()))
    return std::nullopt;
  return group;
}

/// Returns the stride from row to row that `findLayout` may only have assumed.
std::optional<int64_t> ShortRows::getStep(Layout layout) const {
  if (layout != Layout::Dense && layout != Layout::OneColumn)
    return std::nullopt;
  return layout == Layout::Dense ? columns : 1;
}

Value ShortRows::buildCondition() const {
  KernelBuilder &b = space.builder;
  Value holds = b.flag(true);
  for (auto [layout, step] : llvm::zip(layouts, down.strides))
    if (std::optional<int64_t> wanted = getStep(layout))
      holds = b.both(holds, step == *wanted);
  return holds;
}

/// Returns the vector of `operand` that starts at element `first` of the group.
Value ShortRows::load(unsigned operand, const Point &start,
                      int64_t first) const {
  KernelBuilder &b = space.builder;
  Address address = start.addresses[operand];
  auto getRow = [&](int64_t lane) { return (first + lane) / columns; };
  auto getColumn = [&](int64_t lane) { return (first + lane) % columns; };
  switch (layouts[operand]) {
  case Layout::Uniform:
    return address.buffer ? b.loadScalar(address) : space.operands[operand];
  case Layout::Dense:
    return b.load(address + first, /*stride=*/1, {lanes});
  case Layout::OneRow:
    return pickLanes(b, b.load(address, /*stride=*/1, {columns}), lanes,
                     getColumn);
  case Layout::OneColumn:
    return pickLanes(b, b.load(address, /*stride=*/1, {rows}), lanes, getRow);
  case Layout::Planar:
    break;
  }
  Values planes;
  for (int64_t column : llvm::seq(columns))
    planes.push_back(b.load(address + across.strides[operand] * column,
                            /*stride=*/1, {rows}));
  return interleave(planes, first);
}

Value ShortRows::interleave(ValueRange planes, int64_t first) const {
  return pickLanes(space.builder, planes, lanes, [&](int64_t lane) {
    return (first + lane) % columns * rows + (first + lane) / columns;
  });
}

Values ShortRows::evaluateRows(const Point &start) const {
  Values results;
  for (int64_t first = 0; first < rows * columns; first += lanes) {
    BodyVectorizer vectorizer(space, body, start, across, {lanes});
    for (BlockArgument argument : body.getArguments())
      if (!argument.use_empty())
        vectorizer.set(argument, load(argument.getArgNumber(), start, first));
    results.push_back(
        vectorizer.getVector(body.getTerminator()->getOperand(0)));
  }
  return results;
}

Values ShortRows::evaluateColumns(const Point &start) const {
  KernelBuilder &b = space.builder;
  Loop checked = down;
  for (auto [layout, step] : llvm::zip(layouts, checked.strides))
    if (std::optional<int64_t> wanted = getStep(layout))
      step = b.index(*wanted);
  Values planes, results;
  for (int64_t column : llvm::seq(columns))
    planes.push_back(BodyVectorizer(space, body,
                                    start.advance(across, b.index(column)),
                                    checked, {lanes})
                         .getVector(body.getTerminator()->getOperand(0)));
  for (int64_t first = 0; first < rows * columns; first += lanes)
    results.push_back(interleave(planes, first));
  return results;
}

void ShortRows::emitGroup(const Point &start) const {
  KernelBuilder &b = space.builder;
  unsigned output = layouts.size() - 1;
  Values results = goesByColumns ? evaluateColumns(start) : evaluateRows(start);
  for (int64_t number : llvm::seq<int64_t>(results.size())) {
    Address address = start.addresses[output];
    if (layouts[output] == Layout::Dense) {
      b.store(results[number], address + number * lanes, /*stride=*/1, {lanes});
      continue;
    }
    Value plane = pickLanes(
        b, results, rows, [&](int64_t row) { return row * columns + number; });
    b.store(plane, address + across.strides[output] * number, /*stride=*/1,
            {rows});
  }
}
