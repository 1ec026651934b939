//===- State.cpp - Keeps outputs for the next call ------------------------===//

#include "State.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/Indexing.h"
#include "latebind/Support/MlirTypes.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

Tensor State::declare(const Twine &name, Type type, ArrayRef<int64_t> shape) {
  return model.declareFirst({name.str(),
                             type,
                             {shape.begin(), shape.end()},
                             ZerosAttr::get(builder.getContext()),
                             /*isLocal=*/true,
                             /*isTrainable=*/false});
}

Tensor State::load(const Cut::Input &input) {
  SmallVector<int64_t> shape, dynamic;
  for (auto [axis, extent] : llvm::enumerate(*input.shape)) {
    const auto *size = std::get_if<int64_t>(&extent);
    shape.push_back(size ? *size : cacheLength);
    if (!size)
      dynamic.push_back(static_cast<int64_t>(axis));
  }
  if (dynamic.size() > (cacheLength > 0))
    return builder.fail(
        BuildError::Kind::Shape,
        "the state '" + input.name +
            "' has dynamic dims; give their sizes with --input, and for one "
            "that grows give --cache-length");

  Tensor variable = declare(
      input.name, getModelType(builder.getContext(), input.dtype), shape);
  if (dynamic.empty())
    return kept
        .emplace_back(Kept{input.name, variable, read(variable), nullptr, 0})
        .value;

  int64_t axis = dynamic.front();
  const auto *dimName = std::get_if<std::string>(&(*input.shape)[axis]);
  std::string name = (dimName ? *dimName : input.name.str()) + "/length";
  if (!lengths.count(name)) {
    Tensor counter = declare(name, builder.getOpBuilder().getI64Type(), {});
    lengths.emplace(
        name, Length{counter, Size(read(counter)).atLeast(0), std::nullopt});
  }
  Length &length = lengths.at(name);
  return kept
      .emplace_back(Kept{input.name, variable,
                         crop(read(variable), axis, Size(0), length.now),
                         &length, axis})
      .value;
}

/// Edits the variable in place, from `start` along the dim that grows.
void State::write(const Kept &cache, const Size &start, Tensor rows) {
  Size count = Size::of(rows, cache.axis);
  requireAtLeast(rows, cacheLength, start + count,
                 "the cache '" + cache.name + "' has room for only " +
                     Twine(cacheLength) +
                     "; reset the state, or raise --cache-length");
  Tensor whole = read(cache.variable);
  SizeList shape = Size::allOf(whole), stated = shape;
  if (builder.hasError())
    return;
  stated[cache.axis] = count;
  requireSizes(rows, Size::allOf(rows), stated,
               "an output does not have the shape of the state '" + cache.name +
                   "'");
  Size outer = productOf(ArrayRef(shape).take_front(cache.axis)),
       inner = productOf(ArrayRef(shape).drop_front(cache.axis + 1));
  auto toScalar = [&](const Size &size) { return size.toScalar(builder, 64); };
  Tensor places = expandDims(range(0, toScalar(outer)), 1) * cacheLength +
                  toScalar(start) + range(0, toScalar(count));
  assign(cache.variable,
         reshape(scatterRows(reshape(whole, {outer * cacheLength, inner}),
                             places, reshape(rows, {outer, count, inner})),
                 shape));
}

/// Where the output is the input with more rows, only those are written, and
/// the model reads the rest where they lie.
void State::storeCache(const Kept &cache, Tensor output) {
  Size total = Size::of(output, cache.axis);
  if (cache.length->next)
    requireSizes(output, total, *cache.length->next,
                 "the caches that share a dim must grow alike");
  else
    assign(cache.length->variable,
           cache.length->next.emplace(total).toScalar(builder, 64));

  auto joined = output ? output.getValue().getDefiningOp<ConcatOp>() : nullptr;
  if (!joined || joined.getInputs().size() != 2 ||
      joined.getInputs().front() != cache.value.getValue() ||
      resolveAxis(output, joined.getAxis()) != cache.axis)
    return write(cache, 0, output);
  OpBuilder::InsertionGuard guard(builder.getOpBuilder());
  builder.getOpBuilder().setInsertionPoint(joined);
  builder.setLocation(joined.getLoc());
  Tensor added = builder.wrap(joined.getInputs().back());
  write(cache, cache.length->now, added);
  if (Tensor view = crop(read(cache.variable), cache.axis, Size(0),
                         cache.length->now + Size::of(added, cache.axis)))
    joined.replaceAllUsesWith(view.getValue());
}

void State::store(ArrayRef<Tensor> outputs) {
  for (auto [state, output] : llvm::zip(kept, outputs)) {
    if (output.getRank() != state.value.getRank() ||
        output.getElementType() != state.value.getElementType())
      builder.fail(BuildError::Kind::Shape,
                   "the state '" + state.name +
                       "' and its output differ in rank or element type");
    if (state.length)
      storeCache(state, output);
    else
      assign(state.variable, output);
  }
}
