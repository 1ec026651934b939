//===- Slicing.cpp - Cuts a tensor into parts -----------------------------===//

#include "latebind/Dialect/Late/Builder/Slicing.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/Structure.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

/// States the size of one axis, if it is static and the rank is known.
static Tensor stateSize(Tensor x, int64_t axis, const Size &size) {
  std::optional<int64_t> number = size.getStatic();
  if (!number || !x.hasRank() || x.getStaticSize(axis) == number)
    return x;
  std::optional<int64_t> position = resolveAxis(x, axis);
  if (!position)
    return x;
  SmallVector<int64_t> shape(x.getRank(), ShapedType::kDynamic);
  shape[*position] = *number;
  return setShape(x, shape);
}

/// `Size::of`, with the builder's usual message for an axis that `x` lacks.
static Size measureAxis(Tensor x, int64_t axis) {
  return !x.hasRank() || resolveAxis(x, axis) ? Size::of(x, axis) : Size(0);
}

Tensors graph::unstack(Tensor x, int64_t axis, int64_t count) {
  if (count < 0 || count > kMaxParts)
    return {x.getBuilder().fail(BuildError::Kind::Argument,
                                "cannot unstack " + Twine(count) +
                                    " tensors; the limit is " +
                                    Twine(kMaxParts))};
  x = stateSize(x, axis, count);
  if (x.getBuilder().hasError())
    return Tensors(count, x.getBuilder().wrap(Value()));
  return llvm::map_to_vector<2>(llvm::seq(count), [&](int64_t index) {
    return sliceAxis(x, axis, Slice::at(index));
  });
}

//===----------------------------------------------------------------------===//
// Splits
//===----------------------------------------------------------------------===//

static Size subtractAll(Size total, ArrayRef<Size> sizes) {
  for (const Size &size : sizes)
    total = total - size;
  return total;
}

/// Requires that `sizes` add up to `total`. `request` is what the caller asked
/// for, as an error shows it.
static void requireWhole(Tensor x, const Size &total, ArrayRef<Size> sizes,
                         StringRef request) {
  GraphBuilder &builder = x.getBuilder();
  Size rest = subtractAll(total, sizes);
  auto isNegative = [](const Size &size) {
    return size.getStatic().value_or(0) < 0;
  };
  StringRef message = "the parts of a split must make up its dim";
  if (!rest.getStatic())
    assertThat(equal(rest.toScalar(builder, 64), 0), message.str());
  else if (total.getStatic() &&
           (rest.getStatic() != 0 || llvm::any_of(sizes, isNegative)))
    builder.fail(BuildError::Kind::Shape,
                 "cannot split a dim of size " + formatSize(total) + " into " +
                     request + " parts",
                 x);
  else if (rest.getStatic() != 0)
    builder.fail(BuildError::Kind::Shape, message, x);
}

static Tensors cutParts(Tensor x, int64_t axis, ArrayRef<Size> sizes) {
  if (x.getBuilder().hasError())
    return Tensors(sizes.size(), x.getBuilder().wrap(Value()));
  Size end = 0;
  Tensors parts;
  for (const Size &size : sizes) {
    Size begin = std::exchange(end, end + size);
    Tensor part = sliceAxis(x, axis, Slice::range(begin, end));
    parts.push_back(stateSize(part, axis, size));
  }
  return parts;
}

Tensors graph::splitEvenly(Tensor x, int64_t axis, int64_t count) {
  Size total = measureAxis(x, axis);
  if (count < 1 || count > kMaxParts)
    return {x.getBuilder().fail(BuildError::Kind::Argument,
                                "cannot split into " + Twine(count) +
                                    " parts; it takes from 1 to " +
                                    Twine(kMaxParts))};
  SizeList sizes(count, total / count);
  requireWhole(x, total, sizes.front() * count, std::to_string(count));
  return cutParts(x, axis, sizes);
}

/// Returns `size`, or else `rest` where it is -1.
static Size orRest(GraphBuilder &builder, const Size &size, const Size &rest) {
  if (std::optional<int64_t> number = size.getStatic())
    return number == -1 ? rest : size;
  Tensor given = size.toScalar(builder, 64);
  return Size(select(equal(given, -1), rest.toScalar(builder, 64), given));
}

Tensors graph::split(Tensor x, int64_t axis, ArrayRef<Size> sizes) {
  // The -1 is among the sizes that are taken away.
  Size total = measureAxis(x, axis), rest = subtractAll(total, sizes) - 1;

  SizeList parts;
  bool hasRest = false;
  for (const Size &size : sizes) {
    bool isSecondRest = size.getStatic() == -1 && std::exchange(hasRest, true);
    parts.push_back(isSecondRest ? size : orRest(x.getBuilder(), size, rest));
  }
  requireWhole(x, total, parts, formatSizes(sizes));
  for (const Size &size : parts)
    requireAtLeast(x, size, 0, "a part of a split cannot have a negative size");
  return cutParts(x, axis, parts);
}

//===----------------------------------------------------------------------===//
// Boxes
//===----------------------------------------------------------------------===//

Tensor graph::sliceBox(Tensor x, Tensor begin, Tensor sizes) {
  GraphBuilder &builder = x.getBuilder();
  std::optional<int64_t> rank = begin.getStaticSize(0);
  if (!rank)
    rank = x.hasRank() ? x.getRank() : sizes.getStaticSize(0);
  if (!rank || sizes.getStaticSize(0).value_or(*rank) != rank ||
      (x.hasRank() && x.getRank() != rank))
    return builder.fail(BuildError::Kind::Shape,
                        "slicing shape " + formatShape(x) +
                            " takes a begin and a size for each dim",
                        {x, begin, sizes});
  x = withRank(x, *rank);

  SmallVector<Slice, 4> items;
  SizeList counts;
  for (auto [start, given, total] :
       llvm::zip(Size::itemsOf(begin, *rank), Size::itemsOf(sizes, *rank),
                 Size::allOf(x))) {
    Size rest = total - start, count = orRest(builder, given, rest);
    // With a static start, the reshape below makes the checks that are open.
    for (const Size &margin : {start, count, rest - count}) {
      if (margin.getStatic().value_or(0) < 0)
        return builder.fail(BuildError::Kind::Shape,
                            formatSize(given) + " elements from " +
                                formatSize(start) + " are outside shape " +
                                formatShape(x),
                            x);
      if (!start.getStatic())
        requireAtLeast(x, margin, 0, "a slice is outside its tensor");
    }
    items.push_back(Slice::range(start, start + count));
    counts.push_back(count);
  }
  Tensor box = items.empty() ? x : slice(x, items);
  bool isStatic = llvm::all_of(llvm::seq(*rank), [&](int64_t axis) {
    return box.getStaticSize(axis).has_value();
  });
  return isStatic ? box : reshape(box, counts);
}
