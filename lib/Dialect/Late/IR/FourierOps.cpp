//===- FourierOps.cpp - The Fourier transform -----------------------------===//

#include "latebind/Dialect/Late/IR/LateOps.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

bool FftOp::takesLength(int64_t length, bool isReal) {
  // A butterfly's code grows with the square of its prime.
  constexpr int64_t maxPrime = 31;
  if (length < 4 || length > kMaxLength || (isReal && length % 2 != 0))
    return false;
  for (int64_t factor = 2; factor <= maxPrime; ++factor)
    while (length % factor == 0)
      length /= factor;
  return length == 1;
}

LogicalResult FftOp::verify() {
  size_t count = getInputs().size();
  if (count != 2 && (count != 1 || getToReal()))
    return emitOpError(getToReal() ? "needs two operands"
                                   : "needs one or two operands");
  if (!takesLength(getLength(), count == 1 || getToReal()))
    return emitOpError("cannot take the length ")
           << static_cast<int64_t>(getLength());
  return success();
}

InferredFacts FftOp::inferFacts(ShapeSolver &solver,
                                ArrayRef<TensorFacts> operands) {
  int64_t length = getLength(), bins = length / 2 + 1;
  Dims shape = {Dim::unknown(), getToReal() ? bins : length};
  for (const TensorFacts &part : operands) {
    InferredFacts matrix = inferSetShape(solver, part, shape);
    if (failed(matrix))
      return failure();
    shape = *matrix->dims;
  }
  if (getToReal())
    return TensorFacts::ranked({shape[0], length});
  return TensorFacts::ranked(
      {2, shape[0], operands.size() == 1 ? bins : length});
}
