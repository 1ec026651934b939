//===- WindowRules.cpp - Convolution, pooling, resizing and padding -------===//

#include "latebind/Shape/Rules.h"

using namespace mlir;
using namespace latebind;

/// Returns the input's shape with each dim of space replaced by the number of
/// places that a window of `sizes` takes along it.
static InferredFacts slideWindow(ShapeSolver &solver, const TensorFacts &input,
                                 ArrayRef<Dim> sizes, const Window &window) {
  size_t count = sizes.size();
  for (auto [name, list, wanted] :
       {std::tuple("strides", window.strides, count),
        std::tuple("dilations", window.dilations, count),
        std::tuple("padding", window.padding, 2 * count)})
    if (list && list->size() != wanted)
      return solver.emitError()
             << "a window of " << count << " dims needs " << wanted
             << " numbers in its " << name << ", but has " << list->size();
  if (!input.hasRank()) {
    solver.learnRank(input, count + 2);
    return TensorFacts::ranked(Dims(count + 2, Dim::unknown()));
  }
  if (input.dims->size() != count + 2)
    return solver.emitError()
           << "a window of " << count << " dims needs an input of rank "
           << count + 2 << ", but it has shape "
           << solver.toString(*input.dims);

  TensorFacts result = TensorFacts::ranked(*input.dims);
  WindowPlan plan;
  for (auto [axis, size] : llvm::enumerate(sizes)) {
    WindowDim dim{size, window.strides ? (*window.strides)[axis] : 1,
                  window.dilations ? (*window.dilations)[axis] : 1, Padding()};
    const Dim &length = (*input.dims)[axis + 1];
    Dim &places = (*result.dims)[axis + 1];
    Dim reach = (size - 1) * dim.dilation + 1;
    ShapeMessage message;
    message << "a window of " << Dims(sizes)
            << " does not fit in an input of shape " << *input.dims;
    if (failed(solver.requireAtLeast(size, 1, message)))
      return failure();

    if (window.isSame) {
      places = solver.ceilDiv(length, dim.stride);
      Dim total = solver.max((places - 1) * dim.stride + reach - length, 0);
      dim.padding.before = solver.floorDiv(total, 2);
      dim.padding.after = total - dim.padding.before;
    } else {
      if (window.padding)
        dim.padding = {(*window.padding)[2 * axis],
                       (*window.padding)[2 * axis + 1]};
      Dim room =
          length + dim.padding.before + dim.padding.after - reach + dim.stride;
      if (failed(solver.requireAtLeast(room, 0, message)))
        return failure();
      places = solver.floorDiv(room, dim.stride);
    }
    plan.push_back(std::move(dim));
  }
  result.plan = std::move(plan);
  return result;
}

InferredFacts latebind::inferConv(ShapeSolver &solver, const TensorFacts &input,
                                  const TensorFacts &filter,
                                  const Window &window, int64_t groups) {
  if (!filter.hasRank())
    return TensorFacts::unranked();
  if (filter.getRank() < 3)
    return solver.emitError() << "a filter needs rank 3 or more, but has shape "
                              << solver.toString(*filter.dims);
  ArrayRef<Dim> dims = *filter.dims;
  InferredFacts result = slideWindow(solver, input, dims.drop_back(2), window);
  if (failed(result))
    return failure();

  const Dim &outputs = dims.back();
  Dim channels = dims[dims.size() - 2] * groups;
  if (input.hasRank() &&
      failed(solver.requireEqual(input.dims->back(), channels,
                                 ShapeMessage()
                                     << "an input of shape " << *input.dims
                                     << " does not have the " << channels
                                     << " channels that a filter of shape "
                                     << *filter.dims << " takes")))
    return failure();
  if (failed(solver.requireEqual(
          solver.floorDiv(outputs, groups) * groups, outputs,
          ShapeMessage() << outputs << " outputs cannot be split into "
                         << groups << " groups")))
    return failure();
  result->dims->back() = outputs;
  return result;
}

InferredFacts latebind::inferConvFilter(ShapeSolver &solver,
                                        const TensorFacts &input,
                                        const TensorFacts &output,
                                        ArrayRef<int64_t> sizes,
                                        const Window &window, int64_t groups) {
  if (!input.hasRank() || !output.hasRank())
    return TensorFacts::unranked();
  Dims unknown(sizes.size() + 2, Dim::unknown());
  InferredFacts in = inferSetShape(solver, input, unknown);
  InferredFacts out = succeeded(in) ? inferSetShape(solver, output, unknown)
                                    : InferredFacts(failure());
  if (failed(out))
    return failure();
  TensorFacts filter = TensorFacts::ranked(Dims(sizes));
  filter.dims->append(
      {solver.floorDiv(in->dims->back(), groups), out->dims->back()});
  InferredFacts forward = inferConv(solver, *in, filter, window, groups);
  if (failed(forward) ||
      failed(solver.requireSameShape(
          *out->dims, *forward->dims,
          ShapeMessage() << "an input of shape " << *in->dims
                         << " does not convolve to " << *out->dims
                         << ", but to " << *forward->dims)))
    return failure();
  filter.plan = std::move(forward->plan);
  return filter;
}

InferredFacts latebind::inferPool(ShapeSolver &solver, const TensorFacts &input,
                                  ArrayRef<int64_t> sizes,
                                  const Window &window) {
  return slideWindow(solver, input, Dims(sizes), window);
}

InferredFacts latebind::inferConvTranspose(ShapeSolver &solver,
                                           const TensorFacts &input,
                                           const TensorFacts &filter,
                                           const TensorFacts &shape,
                                           const Window &window) {
  if (!filter.hasRank())
    return TensorFacts::unranked();
  int64_t rank = filter.getRank();
  InferredFacts vector = inferSetShape(solver, shape, {rank});
  if (failed(vector))
    return failure();
  InferredFacts result = inferFill(solver, TensorFacts::ranked({}), *vector);
  if (failed(result) || !result->hasRank())
    return result;
  Dims &sizes = *result->dims;

  if (rank >= 3) {
    const Dim &outputs = (*filter.dims)[rank - 2];
    if (failed(solver.requireEqual(sizes.back(), outputs,
                                   ShapeMessage()
                                       << "the output shape " << sizes
                                       << " does not have the " << outputs
                                       << " channels that a filter of shape "
                                       << *filter.dims << " gives")))
      return failure();
    if (!sizes.back().getConstant())
      sizes.back() = outputs;
  }
  InferredFacts forward = inferConv(solver, *result, filter, window, 1);
  if (failed(forward))
    return failure();
  if (!input.hasRank()) {
    solver.learnRank(input, rank);
    return result;
  }
  if (failed(solver.requireSameShape(
          *input.dims, *forward->dims,
          ShapeMessage() << "the output shape " << sizes
                         << " does not convolve to the shape of the input, "
                         << *input.dims << ", but to " << *forward->dims)))
    return failure();
  if (!sizes.front().getConstant())
    sizes.front() = input.dims->front();
  return result;
}

InferredFacts latebind::inferChannelPool(ShapeSolver &solver,
                                         const TensorFacts &input,
                                         int64_t size) {
  if (!input.hasRank())
    return TensorFacts::unranked();
  if (failed(normalizeAxis(solver, -1, input.getRank())))
    return failure();
  TensorFacts result = TensorFacts::ranked(*input.dims);
  const Dim &channels = input.dims->back();
  result.dims->back() = solver.floorDiv(channels, size);
  if (failed(solver.requireEqual(
          result.dims->back() * size, channels,
          ShapeMessage() << channels
                         << " channels cannot be split into runs of " << size)))
    return failure();
  return result;
}

InferredFacts latebind::inferResize(ShapeSolver &solver,
                                    const TensorFacts &input,
                                    const TensorFacts &sizes,
                                    ArrayRef<int64_t> axes, bool mayBeEmpty) {
  InferredFacts vector = inferSetShape(solver, sizes, {Dim(axes.size())});
  if (failed(vector))
    return failure();
  if (!input.hasRank())
    return TensorFacts::unranked();
  FailureOr<SmallVector<int64_t>> places =
      normalizeAxes(solver, axes, input.getRank());
  if (failed(places))
    return failure();

  Dims wanted = *solver.getElements(*vector);
  ShapeMessage message;
  message << "cannot resize " << *input.dims << " to " << wanted
          << (mayBeEmpty ? ": the new pixels need old ones"
                         : ": an image and its new size cannot be empty");
  TensorFacts result = TensorFacts::ranked(*input.dims);
  for (auto [axis, size] : llvm::zip_equal(*places, wanted)) {
    Dim old = std::exchange((*result.dims)[axis], size);
    // Pixels are counted in 32 bits.
    if (failed(solver.requireAtLeast(size, mayBeEmpty ? 0 : 1, message)) ||
        failed(solver.requireAtLeast(old, mayBeEmpty ? solver.min(size, 1) : 1,
                                     message)) ||
        failed(requireSizesFit(solver, {old, size}, 32)))
      return failure();
  }
  return result;
}

InferredFacts latebind::inferPad(ShapeSolver &solver, const TensorFacts &input,
                                 const TensorFacts &amounts,
                                 const TensorFacts &value) {
  if (failed(inferSetShape(solver, value, {})))
    return failure();
  if (!input.hasRank()) {
    std::optional<int64_t> count = amounts.getTrackedCount();
    if (!count)
      return TensorFacts::unranked();
    solver.learnRank(input, *count / 2);
    return TensorFacts::ranked(Dims(*count / 2, Dim::unknown()));
  }
  InferredFacts pairs = inferSetShape(solver, amounts, {input.getRank(), 2});
  if (failed(pairs))
    return failure();

  Dims numbers = *solver.getElements(*pairs);
  ShapeMessage message;
  message << "cannot pad by " << numbers << ": each must be from 0 to 2^48";
  for (const Dim &number : numbers)
    if (failed(solver.requireAtLeast(number, 0, message)) ||
        (solver.dependsOnData(number) &&
         failed(solver.requireAtLeast(int64_t(1) << 48, number, message))))
      return failure();

  TensorFacts result = TensorFacts::ranked({});
  PadPlan plan;
  for (auto [axis, dim] : llvm::enumerate(*input.dims)) {
    plan.push_back({numbers[2 * axis], numbers[2 * axis + 1]});
    result.dims->push_back(plan.back().before + dim + plan.back().after);
  }
  result.plan = std::move(plan);
  return result;
}
