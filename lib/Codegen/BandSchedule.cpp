//===- BandSchedule.cpp - Which rows each kernel of a chain adds ----------===//

#include "BandSchedule.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"

#include <numeric>

using namespace mlir;
using namespace latebind;

Value latebind::getWholeImage(Value operand) {
  auto view = operand.getDefiningOp<memref::SubViewOp>();
  return view ? view.getSource() : operand;
}

Index latebind::getImageSize(KernelBuilder &b, Value buffer, unsigned dim) {
  auto type = cast<MemRefType>(buffer.getType());
  if (!type.isDynamicDim(dim))
    return b.index(type.getDimSize(dim));
  if (auto rolling = buffer.getDefiningOp<kernel::RollingOp>())
    return b.index(rolling.getSizes()[type.getDynamicDimIndex(dim)]);
  // The size of a subview folds to its operand.
  return b.index(b.createOrFold<memref::DimOp>(buffer, dim));
}

Index latebind::countBandOperations(KernelBuilder &b, kernel::BandsOp op) {
  Index total = b.index(0);
  for (BandKernel kernel : op.getBody()->getOps<BandKernel>()) {
    BandForm form = *kernel.getBandForm();
    Value result = form.accesses.back().operand->get();
    Index count = b.index(form.operations);
    for (int64_t dim : llvm::seq(cast<MemRefType>(result.getType()).getRank()))
      count = count * getImageSize(b, result, dim);
    total = total + count;
  }
  return total;
}

/// `rows` may be negative.
static Index alignRows(Index rows, int64_t granule) {
  KernelBuilder &b = *rows.builder;
  return b.index(b.createOrFold<arith::CeilDivSIOp>(rows.value,
                                                    b.index(granule).value)) *
         granule;
}

std::optional<BandSchedule>
BandSchedule::build(KernelBuilder &b, ArrayRef<Operation *> kernels, Use use) {
  auto resolve = [&](OpFoldResult size) {
    std::optional<int64_t> known = getConstantIntValue(size);
    return known || use == Use::Estimate ? b.index(known.value_or(0))
                                         : b.index(cast<Value>(size));
  };
  auto getFirstRow = [&](Value operand) {
    auto view = operand.getDefiningOp<memref::SubViewOp>();
    return view ? resolve(view.getMixedOffsets()[1]) : b.index(0);
  };
  DenseSet<Value> handedOn;
  for (Operation *kernel : kernels.drop_back())
    handedOn.insert(getWholeImage(
        cast<DestinationStyleOpInterface>(kernel).getDpsInits()[0]));

  BandSchedule schedule;
  Index runUp = b.index(0);
  for (Operation *kernel : llvm::reverse(kernels)) {
    Stage stage{kernel, *cast<BandKernel>(kernel).getBandForm(), /*scale=*/1,
                b.index(0), b.index(0)};
    int64_t granule = stage.form.granule;
    if (kernel != kernels.back()) {
      Value result = stage.form.accesses.back().operand->get();
      Image &image = schedule.images[getWholeImage(result)];
      Index first = getFirstRow(result);
      stage.scale = image.scale;
      stage.lag = alignRows(image.lag + first, granule);
      stage.lead = alignRows(image.filled - first, granule);
      // An earlier writer goes as far, or it could overwrite this one.
      image.kept = min(image.kept, image.filled);
      image.filled = stage.lead + first;
    }
    schedule.granule =
        std::lcm(schedule.granule, granule / std::gcd(granule, stage.scale));
    runUp = max(runUp, ceilDiv(max(stage.lag + stage.lead, 0), stage.scale));

    for (const BandAccess &read : ArrayRef(stage.form.accesses).drop_back()) {
      Value source = getWholeImage(read.operand->get());
      if (!handedOn.contains(source))
        continue;
      Index first = getFirstRow(read.operand->get());
      if (read.padding)
        first = first - resolve(read.padding->get());
      Index kept = stage.lead * read.stride + first;
      Image need{stage.scale * read.stride, stage.lag * read.stride - first,
                 kept, kept + (read.reach - read.stride)};
      Image &image = schedule.images.insert({source, need}).first->second;
      if (image.scale != need.scale)
        return std::nullopt;
      image = {need.scale, max(image.lag, need.lag), min(image.kept, need.kept),
               max(image.filled, need.filled)};
    }
    schedule.stages.push_back(std::move(stage));
  }
  std::reverse(schedule.stages.begin(), schedule.stages.end());
  schedule.runUp = schedule.roundUp(runUp);
  return schedule;
}
