//===- Reductions.cpp - Reductions, scans and softmax ---------------------===//

#include "Conventions.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Activations.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Statistics.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

using Reducer =
    std::function<Tensor(Tensor x, const Axes &axes, bool keepDims)>;

static Tensor translateReduction(Node &n, const Reducer &reducer) {
  Axes axes = n.findIntsOrInput("axes", 1);
  bool mayDoNothing = n.getFlag("noop_with_empty_axes");
  if (!axes || axes->empty())
    axes = mayDoNothing ? Axes(Integers()) : std::nullopt;
  return reducer(n[0], axes, n.getFlag("keepdims", true));
}

static Tensor sumOver(Tensor x, const Axes &axes, bool keepDims) {
  return reduce(Reduction::Sum, x, axes, keepDims);
}

static Reducer reduceBy(Reduction kind, Reduction forBools) {
  return [=](Tensor x, const Axes &axes, bool keepDims) {
    return reduce(x.getElementType().isInteger(1) ? forBools : kind, x, axes,
                  keepDims);
  };
}

static Tensor translateArgReduction(Node &n,
                                    Tensor (*find)(Tensor, int64_t, Type)) {
  Tensor x = n[0];
  int64_t axis = n.getAxis(x.getRank(), 0);
  Tensor places =
      n.getFlag("select_last_index")
          ? sizeOf(x, axis) - 1 - find(reverse(x, axis), axis, getI64(n))
          : find(x, axis, getI64(n));
  return n.getFlag("keepdims", true) ? expandDims(places, axis) : places;
}

static Tensor translateCumulative(Node &n, Reduction kind) {
  return accumulate(kind, n[0], n.getKnownInteger(1), n.getFlag("exclusive"),
                    n.getFlag("reverse"));
}

static Tensor hardmax(Tensor x, int64_t axis) {
  Tensor best = argmax(x, axis, x.getBuilder().getOpBuilder().getI64Type());
  return oneHot(best, sizeOf(x, axis), Operand(1).buildLike(x),
                Operand(0).buildLike(x), axis);
}

/// Before opset 13, the axis and all after it count as one.
static Tensor translateSoftmax(Node &n, Tensor (*apply)(Tensor, int64_t)) {
  Tensor x = n[0];
  bool merges = n.getOpset() < 13;
  int64_t axis = n.getAxis(x.getRank(), merges ? 1 : -1);
  if (!merges || axis == x.getRank() - 1)
    return apply(x, axis);
  return reshape(apply(flattenAt(x, axis), 1), shapeOf(x));
}

void latebind::onnx::addReductionOps(OpTable &ops) {
  const std::pair<StringRef, Reducer> reducers[] = {
      {"ReduceL1", [](Tensor x, const Axes &axes,
                      bool keep) { return sumOver(abs(x), axes, keep); }},
      {"ReduceL2", euclideanNorm},
      {"ReduceLogSum", [](Tensor x, const Axes &axes,
                          bool keep) { return log(sumOver(x, axes, keep)); }},
      {"ReduceLogSumExp", logSumExp},
      {"ReduceMax", reduceBy(Reduction::Max, Reduction::Any)},
      {"ReduceMean", reduceBy(Reduction::Mean, Reduction::Mean)},
      {"ReduceMin", reduceBy(Reduction::Min, Reduction::All)},
      {"ReduceProd", reduceBy(Reduction::Prod, Reduction::Prod)},
      {"ReduceSum", sumOver},
      {"ReduceSumSquare", [](Tensor x, const Axes &axes, bool keep) {
         return sumOver(x * x, axes, keep);
       }}};
  for (const auto &op : reducers)
    ops.addFormula(op.first, [reducer = op.second](Node &n) {
      return translateReduction(n, reducer);
    });

  ops.add("ArgMax", [](Node &n) { return translateArgReduction(n, argmax); });
  ops.add("ArgMin", [](Node &n) { return translateArgReduction(n, argmin); });
  ops.addFormula("CumProd", [](Node &n) {
    return translateCumulative(n, Reduction::Prod);
  });
  ops.addFormula(
      "CumSum", [](Node &n) { return translateCumulative(n, Reduction::Sum); });
  ops.add("Hardmax", [](Node &n) { return translateSoftmax(n, hardmax); });
  ops.addFormula("LogCumSumExp", [](Node &n) {
    return accumulateLogSumExp(n[0], n.getAxis(n[0].getRank(), 0));
  });
  ops.addFormula("LogSoftmax",
                 [](Node &n) { return translateSoftmax(n, logSoftmax); });
  ops.addFormula("Softmax",
                 [](Node &n) { return translateSoftmax(n, softmax); });
}
