//===- Layers.cpp - Which ops may have their precision lowered ------------===//

#include "Layers.h"

#include "latebind/Dialect/Late/Transforms/Precision.h"
#include "latebind/Support/Levels.h"
#include "latebind/Support/Locations.h"

#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

/// A smaller or shallower layer gains nothing.
static constexpr int64_t kMinWeights = 512, kMinDepth = 16;
/// A table gains only in size.
static constexpr int64_t kMinTableWeights = 1 << 14;
/// The most that a layer may lose. Those of 4 bits usually lose a tenth.
static constexpr double kMaxLoss = 0.1, kMaxNibbleLoss = 0.25;

bool Layer::raiseIfLossy() {
  bool hasNibbles = precision == Precision::Int4;
  if (precision == Precision::F32 ||
      loss <= (hasNibbles ? kMaxNibbleLoss : kMaxLoss))
    return false;
  precision = hasNibbles ? Precision::Int8 : Precision::F32;
  return true;
}

bool Layer::isConvolution() const { return isa<ConvOp>(op); }

ElementsAttr late::getLayerWeights(Operation *op) {
  return getConstant(op->getOperand(isa<GatherOp>(op) ? 0 : 1));
}

std::optional<Columns> late::getLayerColumns(Operation *op) {
  auto gather = dyn_cast<GatherOp>(op);
  if (!gather)
    return Columns::of(op);
  TensorType table = gather.getTable().getType();
  if (table.getRank() != 2 || gather.getAxis() != 0 ||
      gather.getBatchDims() != 0)
    return std::nullopt;
  return Columns{table.getDimSize(0), table.getDimSize(1), /*areRows=*/true};
}

bool late::suitsGroups(Operation *op, Precision precision) {
  // The kernel has room for fewer rows the deeper they are. Bytes have another
  // kernel, which is faster than one with fewer than four rows.
  constexpr int64_t kMaxByteDepth = 10 << 10;
  if (getLayerColumns(op)->depth >
      (precision == Precision::Int4 ? kMaxGroupedDepth : kMaxByteDepth))
    return false;
  auto conv = dyn_cast<ConvOp>(op);
  if (!conv)
    return isa<MatmulOp>(op);
  auto areAll = [](std::optional<ArrayRef<int64_t>> numbers, int64_t wanted) {
    return llvm::all_of(numbers.value_or(ArrayRef<int64_t>()),
                        [&](int64_t number) { return number == wanted; });
  };
  return conv.getGroups() == 1 && areAll(conv.getStrides(), 1) &&
         areAll(conv.getPadding(), 0) &&
         areAll(conv.getFilter().getType().getShape().drop_back(2), 1);
}

void late::noteWeightNames(ModuleOp module) {
  DenseMap<Attribute, StringAttr> variables;
  for (GlobalOp global : module.getOps<GlobalOp>())
    if (global.getValue() && global.getType().getRank() >= 2)
      variables[*global.getValue()] =
          StringAttr::get(module.getContext(), global.getVariableName());

  // A value has a name for as long as it follows from constants alone.
  DenseMap<Value, StringAttr> fixed;
  module.walk([&](ShapeRuleOpInterface op) {
    if (auto constant = dyn_cast<ConstantOp>(op.getOperation())) {
      fixed[constant] = variables.lookup(constant.getValue());
      return;
    }
    SmallVector<Attribute> names;
    for (Value operand : op->getOperands())
      if (StringAttr name = fixed.lookup(operand))
        names.push_back(name);
    if (llvm::all_of(op->getOperands(),
                     [&](Value operand) { return fixed.contains(operand); }))
      fixed[op->getResult(0)] =
          names.empty() ? nullptr : cast<StringAttr>(names.front());
    else if (!names.empty())
      op->setLoc(FusedLocWith<ArrayAttr>::get(
          op->getContext(), op->getLoc(),
          ArrayAttr::get(op->getContext(), names)));
  });
}

static SmallVector<std::string, 2> getNames(Location location) {
  SmallVector<std::string, 2> names;
  if (std::string name = getLayerName(location); !name.empty())
    names.push_back(name);
  if (auto noted = location->findInstanceOf<FusedLocWith<ArrayAttr>>())
    llvm::append_range(names,
                       noted.getMetadata().getAsValueRange<StringAttr>());
  if (names.empty())
    names.push_back(formatLocation(location, Folders::Drop));
  return names;
}

static bool isLayer(Operation *op) {
  if (!isa<MatmulOp, ConvOp, GatherOp>(op) || isDepthwise(op))
    return false;
  ElementsAttr weights = getLayerWeights(op);
  if (!weights || !weights.getElementType().isF32() ||
      weights.getNumElements() <
          (isa<GatherOp>(op) ? kMinTableWeights : kMinWeights))
    return false;
  std::optional<Columns> columns = getLayerColumns(op);
  return columns && columns->depth >= kMinDepth;
}

FailureOr<std::vector<Layer>> late::findLayers(ModuleOp module,
                                               Precision precision,
                                               ArrayRef<std::string> keep) {
  // A table is read once, so 4 bits would only cost accuracy. So they would in
  // the last layer of a language model, which may share the table.
  DenseSet<Attribute> tables;
  std::vector<Layer> layers;
  module.walk([&](Operation *op) {
    if (!isLayer(op))
      return;
    layers.push_back({op, getNames(op->getLoc()), precision});
    if (isa<GatherOp>(op))
      tables.insert(getLayerWeights(op));
  });
  for (Layer &layer : layers)
    if (precision == Precision::Int4 &&
        (!suitsGroups(layer.op, precision) ||
         tables.contains(getLayerWeights(layer.op))))
      layer.precision = Precision::Int8;

  Location nowhere = UnknownLoc::get(module.getContext());
  for (const std::string &regex : keep) {
    llvm::Regex pattern(regex);
    if (std::string problem; !pattern.isValid(problem))
      return emitError(nowhere)
             << "--keep-precision=" << regex << ": " << problem;
    auto matches = [&](StringRef name) { return pattern.match(name); };
    bool matchesAny = false;
    module.walk([&](Operation *op) {
      matchesAny = matchesAny || llvm::any_of(getNames(op->getLoc()), matches);
    });
    if (!matchesAny)
      return emitError(nowhere)
             << "--keep-precision=" << regex << " matches no layer or variable";
    llvm::erase_if(layers, [&](const Layer &layer) {
      return llvm::any_of(layer.names, matches);
    });
  }
  return layers;
}
