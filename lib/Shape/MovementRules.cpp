//===- MovementRules.cpp - Ops that rearrange elements --------------------===//

#include "latebind/Shape/Rules.h"

using namespace mlir;
using namespace latebind;

static TensorFacts permute(const TensorFacts &input, ArrayRef<int64_t> axes) {
  TensorFacts result = TensorFacts::ranked({});
  SlicePlan whole;
  for (int64_t axis : axes) {
    result.dims->push_back((*input.dims)[axis]);
    whole.push_back({0, result.dims->back(), 1, std::nullopt});
  }
  result.elements = selectElements(input, axes, whole);
  return result;
}

InferredFacts
latebind::inferTranspose(ShapeSolver &solver, const TensorFacts &input,
                         std::optional<ArrayRef<int64_t>> permutation) {
  if (!permutation) {
    if (!input.hasRank())
      return TensorFacts::unranked();
    return permute(input,
                   llvm::to_vector(llvm::reverse(llvm::seq(input.getRank()))));
  }

  int64_t rank = permutation->size();
  FailureOr<SmallVector<int64_t>> axes =
      normalizeAxes(solver, *permutation, rank);
  if (failed(axes))
    return failure();
  if (!input.hasRank()) {
    solver.learnRank(input, rank);
    return TensorFacts::ranked(Dims(rank, Dim::unknown()));
  }
  if (input.getRank() != rank)
    return solver.emitError()
           << "cannot transpose " << solver.toString(*input.dims)
           << " by a permutation of " << rank << " axes";
  return permute(input, *axes);
}

InferredFacts latebind::inferExpandDims(ShapeSolver &solver,
                                        const TensorFacts &input,
                                        int64_t axis) {
  if (!input.hasRank())
    return TensorFacts::unranked();
  FailureOr<int64_t> added = normalizeAxis(solver, axis, input.getRank() + 1);
  if (failed(added))
    return failure();
  TensorFacts result = input;
  result.dims->insert(result.dims->begin() + *added, 1);
  return result;
}

InferredFacts latebind::inferSqueeze(ShapeSolver &solver,
                                     const TensorFacts &input,
                                     std::optional<ArrayRef<int64_t>> axes) {
  if (!input.hasRank())
    return TensorFacts::unranked();
  TensorFacts result = input;
  if (!axes) {
    // The rank would depend on whether a dynamic dim turns out to be 1.
    if (!llvm::all_of(*input.dims,
                      [](const Dim &dim) { return dim.getConstant(); }))
      return TensorFacts::unranked();
    llvm::erase(*result.dims, 1);
    return result;
  }

  FailureOr<SmallVector<int64_t>> removed =
      normalizeAxes(solver, *axes, input.getRank());
  if (failed(removed))
    return failure();
  llvm::sort(*removed);
  for (int64_t axis : llvm::reverse(*removed)) {
    if (failed(solver.requireEqual(
            (*input.dims)[axis], 1,
            ShapeMessage() << "cannot squeeze dim " << axis << " of "
                           << *input.dims << ", which is not 1")))
      return failure();
    result.dims->erase(result.dims->begin() + axis);
  }
  return result;
}

/// Returns the shape that all of `inputs` have, but for the dim `freeAxis`.
static InferredFacts mergeShapes(ShapeSolver &solver,
                                 ArrayRef<TensorFacts> inputs,
                                 std::optional<int64_t> freeAxis,
                                 StringRef verb) {
  const auto *first = llvm::find_if(
      inputs, [](const TensorFacts &input) { return input.hasRank(); });
  if (first == inputs.end())
    return TensorFacts::unranked();
  int64_t rank = first->getRank();
  FailureOr<int64_t> skipped =
      freeAxis ? normalizeAxis(solver, *freeAxis, rank) : rank;
  if (failed(skipped))
    return failure();

  Dims merged = *first->dims;
  for (const TensorFacts &input : inputs) {
    if (!input.hasRank()) {
      solver.learnRank(input, rank);
      continue;
    }
    ShapeMessage message;
    message << "cannot " << verb << " " << merged << " and " << *input.dims;
    if (freeAxis)
      message << " along axis " << *skipped;
    if (failed(solver.requireEqual(rank, input.getRank(), message)))
      return failure();
    for (auto [axis, dim] : llvm::enumerate(*input.dims)) {
      if (static_cast<int64_t>(axis) == *skipped)
        continue;
      if (failed(solver.requireEqual(merged[axis], dim, message)))
        return failure();
      if (dim.getConstant())
        merged[axis] = dim;
    }
  }
  return TensorFacts::ranked(std::move(merged));
}

/// Gives `result` the elements of `inputs`, joined along `axis`.
static void joinElements(TensorFacts &result, ArrayRef<TensorFacts> inputs,
                         int64_t axis) {
  std::optional<int64_t> rows =
      product(ArrayRef(*result.dims).take_front(axis)).getConstant();
  if (!result.getTrackedCount() || !rows || *rows > kMaxTrackedElements)
    return;
  Dims elements;
  for (int64_t row = 0; row < *rows; ++row)
    for (const TensorFacts &input : inputs) {
      std::optional<int64_t> count = input.getTrackedCount();
      if (!count)
        return;
      int64_t width = *count / *rows;
      for (int64_t i = row * width; i < (row + 1) * width; ++i)
        elements.push_back(input.elements ? (*input.elements)[i]
                                          : Dim::unknown());
    }
  result.elements = std::move(elements);
}

InferredFacts latebind::inferConcat(ShapeSolver &solver,
                                    ArrayRef<TensorFacts> inputs,
                                    int64_t axis) {
  InferredFacts result = mergeShapes(solver, inputs, axis, "concatenate");
  if (failed(result) || !result->hasRank())
    return result;
  axis = *normalizeAxis(solver, axis, result->getRank());
  Dim total;
  for (const TensorFacts &input : inputs)
    total = total + (input.hasRank() ? (*input.dims)[axis] : Dim::unknown());
  (*result->dims)[axis] = total;
  joinElements(*result, inputs, axis);
  return result;
}

InferredFacts latebind::inferStack(ShapeSolver &solver,
                                   ArrayRef<TensorFacts> inputs, int64_t axis) {
  InferredFacts result = mergeShapes(solver, inputs, std::nullopt, "stack");
  if (failed(result) || !result->hasRank())
    return result;
  FailureOr<int64_t> added = normalizeAxis(solver, axis, result->getRank() + 1);
  if (failed(added))
    return failure();
  result->dims->insert(result->dims->begin() + *added, inputs.size());
  joinElements(*result, inputs, *added);
  return result;
}

InferredFacts latebind::inferGather(ShapeSolver &solver,
                                    const TensorFacts &table,
                                    const TensorFacts &indices, int64_t axis,
                                    int64_t batchDims) {
  if (!table.hasRank() || !indices.hasRank())
    return TensorFacts::unranked();
  FailureOr<int64_t> gathered = normalizeAxis(solver, axis, table.getRank());
  if (failed(gathered))
    return failure();
  if (batchDims > *gathered || batchDims > indices.getRank())
    return solver.emitError()
           << "batch_dims is " << batchDims << ", which is more than the axis ("
           << *gathered << ") or the rank of the indices (" << indices.getRank()
           << ")";

  ArrayRef<Dim> tableDims = *table.dims, indexDims = *indices.dims;
  if (failed(solver.requireSameShape(Dims(tableDims.take_front(batchDims)),
                                     Dims(indexDims.take_front(batchDims)),
                                     ShapeMessage()
                                         << "the batch dims of " << *table.dims
                                         << " and of the indices "
                                         << *indices.dims << " differ")))
    return failure();
  TensorFacts result =
      TensorFacts::ranked(Dims(tableDims.take_front(*gathered)));
  llvm::append_range(*result.dims, indexDims.drop_front(batchDims));
  llvm::append_range(*result.dims, tableDims.drop_front(*gathered + 1));

  if (table.getRank() != 1 || !table.elements || !indices.elements)
    return result;
  int64_t size = table.elements->size();
  result.elements.emplace();
  for (const Dim &index : *indices.elements) {
    std::optional<int64_t> position = index.getConstant();
    bool isInRange = position && *position >= 0 && *position < size;
    result.elements->push_back(isInRange ? (*table.elements)[*position]
                                         : Dim::unknown());
  }
  return result;
}

InferredFacts latebind::inferScatter(ShapeSolver &solver,
                                     const TensorFacts &base,
                                     const TensorFacts &indices,
                                     const TensorFacts &updates,
                                     int64_t depth) {
  InferredFacts rows = inferSetShape(solver, indices, {Dim::unknown()});
  if (failed(rows) || failed(inferAlongAxis(solver, base, depth - 1)))
    return failure();
  if (base.hasRank() && updates.hasRank()) {
    Dims wanted(ArrayRef(*base.dims).drop_front(depth - 1));
    wanted.front() = rows->dims->front();
    if (failed(solver.requireSameShape(
            *updates.dims, wanted,
            ShapeMessage() << "the updates of a tensor of shape " << *base.dims
                           << " must have shape " << wanted
                           << ", but have shape " << *updates.dims)))
      return failure();
  }
  return base.withoutElements();
}
