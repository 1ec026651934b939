//===- Checks.cpp - What an op needs of its operands ----------------------===//

#include "latebind/Dialect/Late/Builder/Checks.h"

#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Structure.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

void graph::requireAll(Tensor condition, const Twine &message) {
  assertThat(reduce(Reduction::All, condition, std::nullopt), message.str());
}

void graph::checkSizes(Tensor x, ArrayRef<Size> sizes, ArrayRef<Size> wanted,
                       const Twine &message) {
  auto mayBeEqual = [](const Size &lhs, const Size &rhs) {
    std::optional<int64_t> left = lhs.getStatic(), right = rhs.getStatic();
    return !left || !right || left == right;
  };
  if (!llvm::equal(sizes, wanted, mayBeEqual))
    x.getBuilder().fail(BuildError::Kind::Shape,
                        message + ": expected " + formatSizes(wanted) +
                            ", but got " + formatSizes(sizes),
                        x);
}

void graph::requireSizes(Tensor x, ArrayRef<Size> sizes, ArrayRef<Size> wanted,
                         const Twine &message) {
  GraphBuilder &builder = x.getBuilder();
  checkSizes(x, sizes, wanted, message);
  for (auto [size, other] : llvm::zip(sizes, wanted))
    if (Size excess = size - other; excess.getStatic() != 0)
      assertThat(equal(excess.toScalar(builder, 64), 0), message.str());
}

Tensor graph::withRank(Tensor x, int64_t rank) {
  if (x.hasRank() && x.getRank() == rank)
    return x;
  return setShape(x, SmallVector<int64_t>(rank, ShapedType::kDynamic));
}

std::optional<int64_t> graph::resolveAxis(Tensor x, int64_t axis) {
  int64_t rank = x.getRank();
  if (axis < -rank || axis >= rank)
    x.getBuilder().fail(
        BuildError::Kind::Shape,
        "axis " + Twine(axis) + " is out of range for rank " + Twine(rank), x);
  if (x.getBuilder().hasError())
    return std::nullopt;
  return axis < 0 ? axis + rank : axis;
}

std::string graph::formatSize(const Size &size) {
  std::optional<int64_t> number = size.getStatic();
  return number ? std::to_string(*number) : "?";
}

std::string graph::formatSizes(ArrayRef<Size> sizes) {
  return "[" + llvm::join(llvm::map_to_vector(sizes, formatSize), ", ") + "]";
}

std::string graph::formatShape(Tensor x) {
  return x.hasRank() ? x.getBuilder().getSolver().toString(*x.getFacts().dims)
                     : "<unknown>";
}

std::string graph::formatShape(TensorType type) {
  if (!type.hasRank())
    return "<unknown>";
  auto items = llvm::map_to_vector(type.getShape(), [](int64_t size) {
    return ShapedType::isDynamic(size) ? "?" : std::to_string(size);
  });
  return "[" + llvm::join(items, ", ") + "]";
}
