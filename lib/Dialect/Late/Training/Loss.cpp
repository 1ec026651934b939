//===- Loss.cpp - The losses that --loss names ----------------------------===//

#include "Loss.h"

#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Losses.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::training;

namespace {
/// What makes probabilities of logits, for a loss that takes logits.
enum class Link { None, Softmax, Sigmoid };
} // namespace

struct training::LossKind {
  StringRef name;
  Tensor (*build)(Tensor output, Tensor labels);
  Link link = Link::None;
  bool takesClasses = false;
};

static Tensor squaredError(Tensor output, Tensor labels) {
  Tensor error = output - labels;
  return error * error;
}

static Tensor absoluteError(Tensor output, Tensor labels) {
  return abs(output - labels);
}

static Tensor crossEntropy(Tensor logits, Tensor labels) {
  return softmaxCrossEntropy(logits, labels);
}

static const LossKind kLosses[] = {
    {"sparse_categorical_crossentropy", sparseSoftmaxCrossEntropy,
     Link::Softmax, /*takesClasses=*/true},
    {"categorical_crossentropy", crossEntropy, Link::Softmax},
    {"binary_crossentropy", sigmoidCrossEntropy, Link::Sigmoid},
    {"mean_squared_error", squaredError},
    {"mse", squaredError},
    {"mean_absolute_error", absoluteError},
    {"mae", absoluteError},
};

FailureOr<Loss> Loss::parse(MLIRContext *context, StringRef text) {
  auto choice =
      parseChoice(context, "--loss", text,
                  llvm::map_to_vector(kLosses, std::mem_fn(&LossKind::name)),
                  [](size_t position) {
                    return kLosses[position].link == Link::None
                               ? Settings()
                               : Settings{{"from_logits", kUnset}};
                  });
  if (failed(choice))
    return failure();
  return Loss(kLosses[choice->first], choice->second);
}

bool Loss::takesClasses() const { return kind->takesClasses; }

/// Returns the op that computes the elements of `value`, or null.
static Operation *findLastOp(Value value) {
  Operation *op = value.getDefiningOp();
  while (isa_and_present<ReshapeOp, SetShapeOp, SqueezeOp, ExpandDimsOp>(op))
    op = op->getOperand(0).getDefiningOp();
  return op;
}

/// Whether `op` gives `output` its probabilities in the way of `link`.
static bool isLink(Operation *op, Link link, Tensor output) {
  if (link == Link::Sigmoid)
    return isa_and_present<SigmoidOp>(op);
  auto softmax = dyn_cast_if_present<SoftmaxOp>(op);
  if (!softmax)
    return false;
  Tensor input = output.getBuilder().wrap(softmax.getInput());
  return (softmax.getAxis() == -1 ||
          softmax.getAxis() == input.getRank() - 1) &&
         input.getStaticSize(-1) == output.getStaticSize(-1);
}

Tensor Loss::findLogits(Tensor output) const {
  GraphBuilder &b = output.getBuilder();
  Operation *last = findLastOp(output.getValue());
  if (isLink(last, kind->link, output))
    return reshape(b.wrap(last->getOperand(0)), shapeOf(output));

  double fromLogits = settings.at("from_logits");
  if (fromLogits == kUnset &&
      !isa_and_present<MatmulOp, EinsumOp, AddOp, LogSoftmaxOp>(last))
    return b.fail(BuildError::Kind::Argument,
                  "it is not clear whether the output has logits or "
                  "probabilities; say so, as in --loss " +
                      kind->name + ",from_logits=true");
  if (fromLogits != 0)
    return output;
  constexpr double kEpsilon = 1e-7;
  Tensor share = minimum(maximum(output, kEpsilon), 1 - kEpsilon);
  return log(kind->link == Link::Sigmoid ? share / (1 - share) : share);
}

Tensor Loss::build(Tensor output, Tensor labels) const {
  if (kind->link != Link::None)
    output = findLogits(output);
  Tensor losses = kind->build(output, labels);
  Tensor count =
      countElements(losses, output.getBuilder().getOpBuilder().getI64Type());
  // As in Keras, an empty batch has a loss of 0.
  Tensor divisor = convert(maximum(count, 1), losses.getElementType());
  return reduce(Reduction::Sum, losses, /*axes=*/std::nullopt) / divisor;
}
