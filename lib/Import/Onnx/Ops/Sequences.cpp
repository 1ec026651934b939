//===- Sequences.cpp - Sequences and optional values ----------------------===//

#include "../Known.h"
#include "Conventions.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Slicing.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

static Sequence getSequence(Node &n) {
  Datum datum = n.getDatum(0);
  auto *sequence = std::get_if<Sequence>(&datum);
  return n.require(
             sequence,
             "input 0 must be a sequence whose length is known at compile time")
             ? std::move(*sequence)
             : Sequence();
}

static bool hasKnownLength(Node &n) {
  return std::holds_alternative<Sequence>(n.getDatum(0));
}

static Data toSequence(const Tensors &items) {
  return {Sequence{{items.begin(), items.end()}}};
}

/// Reads a position among `count` items, or at their end if `mayAppend`. It is
/// the last by default. Returns nothing if the node has failed.
static std::optional<int64_t> getPosition(Node &n, size_t input,
                                          const Sequence &sequence,
                                          bool mayAppend = false) {
  auto count = static_cast<int64_t>(sequence.items.size());
  int64_t last = mayAppend ? count : count - 1;
  int64_t given = n.has(input) ? n.getKnownInteger(input) : last;
  if (!n.require(given >= -count && given <= last && last >= 0,
                 "a sequence of " + Twine(count) + " has no position " +
                     Twine(given)))
    return std::nullopt;
  return given < 0 ? given + count : given;
}

static Data translateSequenceAt(Node &n) {
  if (!hasKnownLength(n) || !findIntegers(n[1])) {
    TensorList list = toList(n, n.getDatum(0));
    return list.read(wrapIndices(n.getScalar(1), list.size));
  }
  Sequence sequence = getSequence(n);
  std::optional<int64_t> position = getPosition(n, 1, sequence);
  return position ? sequence.items[*position] : Data();
}

static Data translateSequenceInsert(Node &n) {
  if (!hasKnownLength(n) && !n.has(2))
    return {toList(n, n.getDatum(0)).push(n[1])};
  Sequence sequence = getSequence(n);
  if (std::optional<int64_t> position =
          getPosition(n, 2, sequence, /*mayAppend=*/true))
    sequence.items.insert(sequence.items.begin() + *position, n[1]);
  return {sequence};
}

static Data translateSequenceErase(Node &n) {
  Sequence sequence = getSequence(n);
  if (std::optional<int64_t> position = getPosition(n, 1, sequence))
    sequence.items.erase(sequence.items.begin() + *position);
  return {sequence};
}

static Data translateSplitToSequence(Node &n) {
  Tensor x = n[0];
  int64_t axis = n.getAxis(x.getRank(), 0);
  bool keepsDim = n.getFlag("keepdims", true) || n.has(1);
  if (n.has(1) && n[1].getRank() == 1)
    return toSequence(split(x, axis, getSizes(n, 1)));
  int64_t length = n.has(1) ? n.getKnownInteger(1) : 1;
  std::optional<int64_t> size = x.getStaticSize(axis);
  if (!size && length == 1) {
    Tensor rows = moveAxis(n, x, axis, 0);
    return {
        TensorList::fromTensor(keepsDim ? expandDims(rows, axis + 1) : rows)};
  }
  if (!n.require(size && length > 0 && *size / length < kMaxParts,
                 "the number of parts must be known at compile time"))
    return {};
  if (!keepsDim)
    return toSequence(unstack(x, axis, *size));
  SizeList sizes(*size / length, length);
  if (*size % length != 0)
    sizes.emplace_back(*size % length);
  return toSequence(split(x, axis, sizes));
}

static Tensor joinList(Node &n) {
  Tensor rows = toList(n, n.getDatum(0)).stack();
  if (n.getFlag("new_axis"))
    return moveAxis(n, rows, 0, n.getInt("axis"));
  int64_t axis = n.getAxis(rows.getRank() - 1, {});
  SizeList shape = Size::allOf(rows);
  if (n.getBuilder().hasError())
    return rows;
  shape[axis + 1] = shape[axis + 1] * shape.front();
  return reshape(moveAxis(n, rows, 0, axis), ArrayRef(shape).drop_front());
}

static Tensor translateSequenceLength(Node &n) {
  return hasKnownLength(n)
             ? Size(getSequence(n).items.size()).toScalar(n.getBuilder(), 64)
             : convert(toList(n, n.getDatum(0)).size, getI64(n));
}

static Data translateConcatFromSequence(Node &n) {
  if (!hasKnownLength(n))
    return joinList(n);
  Sequence sequence = getSequence(n);
  if (!n.require(!sequence.items.empty(), "the sequence is empty"))
    return {};
  return (n.getFlag("new_axis") ? stack : concat)(sequence.items,
                                                  n.getInt("axis"));
}

void latebind::onnx::addSequenceOps(OpTable &ops) {
  ops.add("ConcatFromSequence", translateConcatFromSequence);
  ops.add("SequenceAt", translateSequenceAt);
  ops.add("SequenceConstruct",
          [](Node &n) { return toSequence(n.getInputs()); });
  ops.add("SequenceEmpty", [](Node &n) {
    n.ignore({"dtype"});
    return toSequence({});
  });
  ops.add("SequenceErase", translateSequenceErase);
  ops.add("SequenceInsert", translateSequenceInsert);
  ops.add("SequenceLength", translateSequenceLength);
  ops.add("SplitToSequence", translateSplitToSequence);

  ops.add("Optional", [](Node &n) {
    n.ignore({"type"});
    return Data{n.getDatum(0)};
  });
  ops.add("OptionalGetElement", [](Node &n) {
    n.require(n.has(0), "the value is absent");
    return Data{n.getDatum(0)};
  });
  ops.add("OptionalHasElement", [](Node &n) {
    return integers(n.getBuilder(), n.getBuilder().getOpBuilder().getI1Type(),
                    {}, n.has(0));
  });
}
