//===- Losses.cpp - Losses ------------------------------------------------===//

#include "Conventions.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Activations.h"
#include "latebind/Dialect/Late/Builder/Indexing.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

static Tensor weighLosses(Node &n, Tensor logChances) {
  Tensor labels = toI64(n[1]);
  Tensor counts = n.findAttribute("ignore_index", AttributeProto::INT)
                      ? notEqual(labels, n.getInt("ignore_index"))
                      : equal(labels, labels);
  labels = select(counts, labels, 0);
  Tensor weights = select(
      counts,
      n.has(2) ? gather(n[2], labels) : Operand(1).buildLike(logChances), 0);
  Tensor losses = select(
      counts, -gatherLast(toChannelsLast(logChances), labels) * weights, 0);

  auto kind = n.choose<std::optional<Reduction>>("reduction",
                                                 {{"mean", Reduction::Mean},
                                                  {"sum", Reduction::Sum},
                                                  {"none", std::nullopt}});
  if (!kind)
    return losses;
  Tensor total = reduce(Reduction::Sum, losses, std::nullopt);
  return kind == Reduction::Sum
             ? total
             : total / reduce(Reduction::Sum, weights, std::nullopt);
}

void latebind::onnx::addLossOps(OpTable &ops) {
  ops.addFormula("NegativeLogLikelihoodLoss",
                 [](Node &n) { return weighLosses(n, n.getRanked(0, 2)); });
  ops.addFormula("SoftmaxCrossEntropyLoss", [](Node &n) {
    Tensor logChances = logSoftmax(n.getRanked(0, 2), 1);
    return Data{weighLosses(n, logChances), logChances};
  });
}
