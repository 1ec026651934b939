//===- Shapes.cpp - Reshapes, slices and pads -----------------------------===//

#include "Conventions.h"
#include "Idioms.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Matrices.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Slicing.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

static Tensor translateShape(Node &n) {
  Tensor sizes = shapeOf(n[0]);
  int64_t start = n.getInt("start", 0), end = n.getInt("end", INT32_MAX);
  auto clamp = [](int64_t bound) {
    return std::clamp<int64_t>(bound, INT32_MIN, INT32_MAX);
  };
  return start == 0 && end == INT32_MAX
             ? sizes
             : slice(sizes, Slice::range(clamp(start), clamp(end)));
}

/// A 0 stands for the input's size. A size that is computed from shapes is
/// taken as it is, so that inference can follow it.
static Tensor translateReshape(Node &n) {
  Tensor x = n[0], shape = n[1];
  const std::optional<Dims> &elements = shape.getFacts().elements;
  if (n.getFlag("allowzero") || (elements && !llvm::is_contained(*elements, 0)))
    return simplifyReshapedTranspose(reshape(x, shape));
  SizeList sizes = getSizes(n, 1);
  for (auto [axis, size] :
       llvm::enumerate(MutableArrayRef(sizes).take_front(x.getRank()))) {
    Size own = Size::of(x, static_cast<int64_t>(axis));
    if (size.getStatic() == 0) {
      size = own;
    } else if (!elements) {
      Tensor given = size.toScalar(n.getBuilder(), 64);
      size = Size(
          select(equal(given, 0), own.toScalar(n.getBuilder(), 64), given));
    }
  }
  return reshape(x, sizes);
}

static Tensor translateFlatten(Node &n) {
  Tensor x = n[0];
  int64_t axis = n.getInt("axis", 1);
  return flattenAt(x,
                   axis == x.getRank() ? axis : n.wrapAxis(axis, x.getRank()));
}

static Tensor translateUnsqueeze(Node &n) {
  Tensor x = n[0];
  Integers axes = n.findIntsOrInput("axes", 1).value_or(Integers());
  int64_t rank = x.getRank() + static_cast<int64_t>(axes.size());
  for (int64_t &axis : axes)
    axis = n.wrapAxis(axis, rank);
  llvm::sort(axes);
  n.require(llvm::adjacent_find(axes) == axes.end(), "an axis is given twice");
  for (int64_t axis : axes)
    x = expandDims(x, axis);
  return x;
}

static Tensor translateSqueeze(Node &n) {
  std::optional<Integers> axes = n.findIntsOrInput("axes", 1);
  return squeeze(n[0], axes && axes->empty() ? std::nullopt : axes);
}

/// The input and the shape are broadcast to each other.
static Tensor translateExpand(Node &n) {
  Tensor x = n[0];
  Tensor flags =
      fill(Operand(true).build(n.getBuilder(),
                               n.getBuilder().getOpBuilder().getI1Type()),
           n[1]);
  return broadcastTo(x, shapeOf(select(flags, x, x)));
}

/// Exporters spell an open bound as the greatest or least integer of any width.
static Slice::Bound toBound(const Size &bound, bool isOpenAbove) {
  std::optional<int64_t> known = bound.getStatic();
  if (!known)
    return Operand(bound);
  if (isOpenAbove ? *known >= INT32_MAX : *known <= -INT32_MAX)
    return std::nullopt;
  return std::max(*known, -INT64_MAX);
}

static Tensor translateSlice(Node &n) {
  Tensor x = n[0];
  auto getBounds = [&](StringRef name, size_t input) {
    std::optional<Integers> given = n.findInts(name);
    return given ? SizeList(given->begin(), given->end()) : getSizes(n, input);
  };
  SizeList starts = getBounds("starts", 1), ends = getBounds("ends", 2);
  Integers axes = n.findIntsOrInput("axes", 3).value_or(
      llvm::to_vector(llvm::seq<int64_t>(starts.size())));
  Integers steps =
      n.has(4) ? n.getKnownIntegers(4) : Integers(starts.size(), 1);
  n.require(
      llvm::all_equal({starts.size(), ends.size(), axes.size(), steps.size()}),
      "its lists differ in length");

  SmallVector<Slice, 4> items(x.getRank(), Slice::all());
  for (auto [start, end, given, step] : llvm::zip(starts, ends, axes, steps)) {
    int64_t axis = n.wrapAxis(given, x.getRank());
    if (n.getBuilder().hasError())
      break;
    // Going backward, a start before the first element still takes that one.
    Size first = step < 0 && start.getStatic() < -1
                     ? start.atLeast(Size(0) - Size::of(x, axis))
                     : start;
    items[axis] =
        Slice::range(toBound(first, step < 0), toBound(end, step > 0), step);
  }
  return slice(x, items);
}

static Tensors translateSplit(Node &n) {
  Tensor x = n[0];
  int64_t axis = n.getAxis(x.getRank(), 0),
          count = static_cast<int64_t>(n.countOutputs());
  if (std::optional<Integers> sizes = n.findInts("split"))
    return split(x, axis, SizeList(sizes->begin(), sizes->end()));
  if (n.has(1))
    return split(x, axis, getSizes(n, 1));
  if (!n.require(n.getPositiveInt("num_outputs", count) == count,
                 "num_outputs is not the number of outputs"))
    return {};
  // The last part may be smaller.
  SizeList sizes(count, (Size::of(x, axis) + (count - 1)) / count);
  sizes.back() = -1;
  return split(x, axis, sizes);
}

//===----------------------------------------------------------------------===//
// Padding
//===----------------------------------------------------------------------===//

namespace {
enum class PadMode : uint8_t { Constant, Reflect, Edge, Wrap };
} // namespace

/// `amounts` has two sizes for each dim, of which only the negative ones count.
static Tensor cropEnds(Tensor x, ArrayRef<Size> amounts) {
  for (int64_t axis : llvm::seq<int64_t>(amounts.size() / 2)) {
    auto getCut = [&](int64_t end) {
      return (Size(0) - amounts[2 * axis + end]).atLeast(0);
    };
    Size before = getCut(0), after = getCut(1);
    if (before.getStatic() == 0 && after.getStatic() == 0)
      continue;
    Size kept = Size::of(x, axis) - before - after;
    requireAtLeast(x, kept, 0, "the pads remove more than there is");
    x = crop(x, axis, before, kept);
  }
  return x;
}

/// `given` has two sizes for each dim. A negative one removes elements.
static Tensor padOrCrop(Tensor x, ArrayRef<Size> given, PadMode mode,
                        Operand value) {
  GraphBuilder &builder = x.getBuilder();
  auto amounts = llvm::map_to_vector<4>(
      given, [](const Size &amount) { return amount.atLeast(0); });
  if (mode == PadMode::Constant)
    return cropEnds(padBy(x, amounts, value), given);
  x = cropEnds(x, given);
  for (int64_t axis : llvm::seq<int64_t>(amounts.size() / 2)) {
    Size before = amounts[2 * axis], after = amounts[2 * axis + 1];
    if (before.getStatic() == 0 && after.getStatic() == 0)
      continue;
    Tensor size = Size::of(x, axis).toScalar(builder, 32);
    Tensor places = range((Size(0) - before).toScalar(builder, 32),
                          (Size::of(x, axis) + after).toScalar(builder, 32));
    if (mode == PadMode::Edge)
      places = minimum(maximum(places, 0), size - 1);
    else if (mode == PadMode::Wrap)
      places = floorMod(places, size);
    else
      places = size - 1 -
               abs(floorMod(places, maximum(2 * (size - 1), 1)) - (size - 1));
    x = gather(x, places, axis);
  }
  return x;
}

static Tensor translatePad(Node &n) {
  Tensor x = n[0];
  std::optional<Integers> stated = n.findInts("pads");
  SizeList pads =
      stated ? SizeList(stated->begin(), stated->end()) : getSizes(n, 1);
  Integers axes = n.has(3) ? n.getKnownIntegers(3) : getAxesFrom(x, 0);
  Operand value = n.has(2) ? Operand(n.getScalar(2)) : n.getFloat("value", 0);
  auto mode = n.choose<PadMode>("mode", {{"constant", PadMode::Constant},
                                         {"reflect", PadMode::Reflect},
                                         {"edge", PadMode::Edge},
                                         {"wrap", PadMode::Wrap}});
  n.require(pads.size() == 2 * axes.size(),
            "it needs two amounts for each axis");

  SizeList amounts(2 * x.getRank(), 0);
  for (auto [item, given] : llvm::enumerate(axes)) {
    int64_t axis = n.wrapAxis(given, x.getRank());
    if (n.getBuilder().hasError())
      return x;
    amounts[2 * axis] = pads[item];
    amounts[2 * axis + 1] = pads[item + axes.size()];
  }
  return padOrCrop(x, amounts, mode, value);
}

static Tensor translateCenterCropPad(Node &n) {
  Tensor x = n[0];
  SizeList sizes = getSizes(n, 1);
  Integers axes = n.findInts("axes").value_or(getAxesFrom(x, 0));
  n.require(sizes.size() == axes.size(), "it needs a size for each axis");
  for (auto [given, size] : llvm::zip(axes, sizes)) {
    int64_t axis = n.wrapAxis(given, x.getRank());
    if (n.getBuilder().hasError())
      return x;
    Size lack = (size - Size::of(x, axis)).atLeast(0),
         excess = (Size::of(x, axis) - size).atLeast(0);
    SizeList amounts(2 * x.getRank(), 0);
    amounts[2 * axis] = lack / 2;
    amounts[2 * axis + 1] = lack - lack / 2;
    x = crop(padBy(x, amounts), axis, excess / 2, size);
  }
  return x;
}

static Tensor translateTrilu(Node &n) {
  Tensor x = n.getRanked(0, 2);
  Tensor offsets = convert(
      positionsAlong(x, -1) - expandDims(positionsAlong(x, -2), 1), getI64(n));
  Operand diagonal = n.has(1) ? Operand(n.getScalar(1)) : 0;
  return select(n.getFlag("upper", true) ? offsets >= diagonal
                                         : offsets <= diagonal,
                x, 0);
}

void latebind::onnx::addShapeOps(OpTable &ops) {
  ops.addMovement("CenterCropPad", translateCenterCropPad);
  ops.addMovement("Concat", [](Node &n) {
    return concat(n.getInputs(), n.getInt("axis"));
  });
  ops.addMovement("Expand", translateExpand);
  ops.addMovement("Flatten", translateFlatten);
  ops.add("Identity", [](Node &n) { return Data{n.getDatum(0)}; });
  ops.addMovement("Pad", translatePad);
  ops.addMovement("Reshape", translateReshape);
  ops.addMovement("ReverseSequence", [](Node &n) {
    return reverseSequences(n[0], n[1], n.getInt("time_axis", 0),
                            n.getInt("batch_axis", 1));
  });
  ops.addMovement("Shape", translateShape);
  ops.addMovement("Size", [](Node &n) {
    return productOf(Size::allOf(n[0])).toScalar(n.getBuilder(), 64);
  });
  ops.addMovement("Slice", translateSlice);
  ops.addMovement("Split", translateSplit);
  ops.addMovement("Squeeze", translateSqueeze);
  ops.addMovement("Tile", [](Node &n) { return tile(n[0], n[1]); });
  ops.addMovement("Transpose",
                  [](Node &n) { return transpose(n[0], n.findInts("perm")); });
  ops.addMovement("Trilu", translateTrilu);
  ops.addMovement("Unsqueeze", translateUnsqueeze);
}
