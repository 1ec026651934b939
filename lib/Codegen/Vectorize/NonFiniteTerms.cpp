//===- NonFiniteTerms.cpp - What Winograd's method leaves out -------------===//

#include "NonFiniteTerms.h"

#include "../Winograd.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

static Value isNonFinite(KernelBuilder &b, Value x) {
  Value zeroOrNaN = arith::SubFOp::create(b, x, x);
  return arith::CmpFOp::create(b, arith::CmpFPredicate::UNO, zeroOrNaN,
                               zeroOrNaN);
}

static Value zerosLike(KernelBuilder &b, Value x) {
  return arith::ConstantOp::create(b, b.getZeroAttr(x.getType()));
}

Value latebind::keepFinite(KernelBuilder &b, Value vector) {
  Value isLeftOut = isNonFinite(b, vector);
  return arith::SelectOp::create(b, isLeftOut, zerosLike(b, vector), vector);
}

NonFiniteTerms::NonFiniteTerms(KernelBuilder &builder,
                               kernel::WinogradOutputOp op, int64_t lanes)
    : b(builder), image(b, op.getImage(), b.getMultiDimIdentityMap(4)),
      filter(b, op.getFilter(), b.getMultiDimIdentityMap(4)),
      top(b.index(op.getTop())), left(b.index(op.getLeft())), lanes(lanes) {}

Value NonFiniteTerms::foldPixels(const Point &place, int64_t side,
                                 Value initial, Body body) {
  const Loop &batch = image.loops[0], &down = image.loops[1],
             &across = image.loops[2];
  Point picture = image.origin.advance(batch, place.indices[0]);
  Index firstY = place.indices[1] - top, firstX = place.indices[2] - left;
  auto foldLine = [&](const Loop &line, Index first, ValueRange carried,
                      function_ref<Values(Index, ValueRange)> step) {
    return b.fold(max(first, 0), min(first + side, line.size), 1, carried,
                  step);
  };
  return foldLine(down, firstY, initial, [&](Index y, ValueRange above) {
    return foldLine(across, firstX, above, [&](Index x, ValueRange before) {
      Point pixel = picture.advance(down, y).advance(across, x);
      Point tap = filter.origin.advance(filter.loops[0], y - firstY)
                      .advance(filter.loops[1], x - firstX);
      return Values{body(pixel.addresses[0], tap.addresses[0], before[0])};
    });
  })[0];
}

Value NonFiniteTerms::existAt(const Point &corner, int64_t places) {
  const Loop &channels = image.loops[3];
  Index stride = channels.strides[0], rest = channels.size % lanes,
        whole = channels.size - rest;
  // As integers, the differences combine without the latency of an addition.
  Value none = b.zeros(b.getI32Type(), lanes);
  auto scanPixel = [&](Address pixel, Address, Value seen) {
    auto scan = [&](Index channel, Lanes used, Value before) -> Value {
      Value x = b.splat(b.load(pixel + channel * stride, stride, used), lanes);
      Value zeroOrNaN = arith::SubFOp::create(b, x, x);
      return arith::OrIOp::create(
          b, before, arith::BitcastOp::create(b, none.getType(), zeroOrNaN));
    };
    if (!rest.is(0))
      seen = scan(whole, b.firstLanes(rest, lanes), seen);
    return b.fold(0, whole, lanes, seen, [&](Index channel, ValueRange before) {
      return Values{scan(channel, {lanes}, before[0])};
    })[0];
  };
  Value bits = vector::ReductionOp::create(
      b, vector::CombiningKind::OR,
      foldPixels(corner, places + Winograd::kTaps - 1, none, scanPixel));
  return isNonFinite(b, arith::BitcastOp::create(b, b.getF32Type(), bits));
}

Value NonFiniteTerms::sumAt(const Point &place, Lanes used) {
  const Loop &channels = image.loops[3];
  Index channelStride = filter.loops[2].strides[0],
        outputStride = filter.loops[3].strides[0];
  Value zeros = b.zeros(b.getF32Type(), lanes);
  auto addPixel = [&](Address pixel, Address tap, Value before) {
    tap = tap + place.indices[3] * outputStride;
    auto addChannel = [&](Index channel, ValueRange sum) {
      Value x = b.loadScalar(pixel + channel * channels.strides[0]);
      auto addTerm = [&] {
        Value weights = b.splat(
            b.load(tap + channel * channelStride, outputStride, used), lanes);
        if (weights.getType() != zeros.getType())
          weights = arith::SIToFPOp::create(b, zeros.getType(), weights);
        return Values{b.multiplyAdd(b.splat(x, lanes), weights, sum[0])};
      };
      return b.choose(isNonFinite(b, x), addTerm, [&] { return Values(sum); });
    };
    return b.fold(0, channels.size, 1, before, addChannel)[0];
  };
  return foldPixels(place, Winograd::kTaps, zeros, addPixel);
}
