//===- Optimizer.cpp - The optimizers that --optimizer names --------------===//

#include "Optimizer.h"

#include "latebind/Dialect/Late/Builder/Gradients.h"
#include "latebind/Dialect/Late/Builder/Optimizers.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Structure.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::training;

//===----------------------------------------------------------------------===//
// The state of an optimizer
//===----------------------------------------------------------------------===//

static Tensor refer(GraphBuilder &b, GlobalOp global) {
  TensorType type = global.getType();
  Tensor reference = b.create<UseOp>(
      RefType::get(b.getContext(), type.getElementType()), global.getSymName(),
      ValueRange(), b.getOpBuilder().getDenseI64ArrayAttr(type.getShape()));
  return b.wrap(reference.getValue(),
                TensorFacts::ranked(*getStatedDims(type, global.getLoc())));
}

namespace {

/// What the updates of all the variables share.
struct Step {
  /// Adds a variable of the optimizer's, and returns its reference.
  Tensor declare(const Twine &name, TensorType type, double first) {
    std::string symbol = ("/optimizer/" + name).str();
    if (symbols.lookup(symbol))
      return builder.fail(BuildError::Kind::Argument,
                          "the optimizer needs the name '" + symbol.substr(1) +
                              "', which a variable has");
    Attribute initializer = ZerosAttr::get(builder.getContext());
    if (first != 0)
      initializer = constantInitializer(
          DenseElementsAttr::get(type.clone(ArrayRef<int64_t>()),
                                 FloatAttr::get(type.getElementType(), first)));
    OpBuilder detached(builder.getContext());
    auto global = GlobalOp::create(detached, builder.getLocation(), symbol,
                                   type, initializer, ElementsAttr());
    global.setIsLocal(true);
    global.setIsNonTrainable(true);
    symbols.insert(global);
    return refer(builder, global);
  }

  /// Returns how many steps there have been, counting this one.
  Tensor count() {
    if (!number) {
      Type type = builder.getOpBuilder().getI64Type();
      Tensor steps = declare("iteration", RankedTensorType::get({}, type), 0);
      number = read(steps) + 1;
      assign(steps, *number);
    }
    return *number;
  }

  GraphBuilder &builder;
  SymbolTable &symbols;
  const Settings &settings;
  std::optional<Tensor> number = {};
};

/// The update of one variable.
struct Update {
  double get(StringRef setting) const { return step.settings.at(setting); }
  Tensor scalar(StringRef setting) const {
    return Operand(get(setting)).buildLike(x);
  }

  /// Returns the value of a new slot.
  Tensor slot(StringRef name, double first = 0) {
    slots.push_back(step.declare(variable.getVariableName() + "/" + name,
                                 variable.getType(), first));
    return read(slots.back());
  }

  Step &step;
  GlobalOp variable;
  Tensor x, gradient, rate;
  /// The references, in the order in which they were asked for.
  Tensors slots = {};
};

} // namespace

//===----------------------------------------------------------------------===//
// The optimizers
//===----------------------------------------------------------------------===//

struct training::OptimizerKind {
  StringRef name;
  /// Returns the variable's new value, and then those of its slots.
  Tensors (*update)(Update &);
  /// Beside those that every optimizer has.
  Settings defaults;
};

static Tensors sgd(Update &u) {
  if (u.get("momentum") == 0)
    return descentStep(u.x, u.gradient, u.rate);
  Tensor velocity = u.slot("momentum");
  return momentumStep(u.x, u.gradient, velocity, u.rate, u.scalar("momentum"),
                      u.get("nesterov") != 0);
}

static Tensors adam(Update &u) {
  Tensor mean = u.slot("momentum"), meanSquare = u.slot("velocity");
  Tensor beta1 = u.scalar("beta_1"), beta2 = u.scalar("beta_2");
  Tensor count = convert(u.step.count(), u.x.getElementType());
  Tensor power1 = pow(beta1, count), power2 = pow(beta2, count);
  return adamStep(u.x, u.gradient, mean, meanSquare, u.rate, beta1, beta2,
                  u.scalar("epsilon"), power1, power2);
}

static Tensors rmsProp(Update &u) {
  Tensor meanSquare = u.slot("velocity");
  Tensor decay = u.scalar("rho"), momentum = u.scalar("momentum");
  Tensor velocity = u.get("momentum") == 0 ? momentum : u.slot("momentum");
  return rmsPropStep(u.x, u.gradient, meanSquare, velocity, std::nullopt,
                     u.rate, decay, momentum, u.scalar("epsilon"));
}

static Tensors adagrad(Update &u) {
  Tensor sum = u.slot("accumulator", u.get("initial_accumulator_value"));
  return adagradStep(u.x, u.gradient, sum, u.rate, u.scalar("epsilon"));
}

static Tensors adadelta(Update &u) {
  Tensor meanSquare = u.slot("accumulated_grad");
  Tensor meanSquareStep = u.slot("accumulated_delta_var");
  Tensor decay = u.scalar("rho");
  return adadeltaStep(u.x, u.gradient, meanSquare, meanSquareStep, u.rate,
                      decay, u.scalar("epsilon"));
}

static ArrayRef<OptimizerKind> getOptimizers() {
  static const OptimizerKind optimizers[] = {
      {"sgd", sgd, {{"learning_rate", 0.01}, {"momentum", 0}, {"nesterov", 0}}},
      {"adam", adam, {{"beta_1", 0.9}, {"beta_2", 0.999}, {"epsilon", 1e-7}}},
      {"adamw",
       adam,
       {{"beta_1", 0.9},
        {"beta_2", 0.999},
        {"epsilon", 1e-7},
        {"weight_decay", 0.004}}},
      {"rmsprop", rmsProp, {{"rho", 0.9}, {"momentum", 0}, {"epsilon", 1e-7}}},
      {"adagrad",
       adagrad,
       {{"initial_accumulator_value", 0.1}, {"epsilon", 1e-7}}},
      {"adadelta", adadelta, {{"rho", 0.95}, {"epsilon", 1e-7}}},
  };
  return optimizers;
}

FailureOr<Optimizer> Optimizer::parse(MLIRContext *context, StringRef text,
                                      StringRef rate) {
  ArrayRef<OptimizerKind> kinds = getOptimizers();
  auto choice =
      parseChoice(context, "--optimizer", text,
                  llvm::map_to_vector(kinds, std::mem_fn(&OptimizerKind::name)),
                  [&](size_t position) {
                    Settings defaults = kinds[position].defaults;
                    defaults.insert({{"learning_rate", 0.001},
                                     {"weight_decay", 0},
                                     {"clipvalue", 0},
                                     {"clipnorm", 0},
                                     {"global_clipnorm", 0}});
                    return defaults;
                  });
  if (failed(choice))
    return failure();
  auto &[position, settings] = *choice;
  // An average would never move, or would grow without bound.
  for (StringRef decay : {"beta_1", "beta_2", "rho"})
    if (settings.count(decay) && settings.at(decay) >= 1)
      return emitError(UnknownLoc::get(context))
             << "--optimizer: " << decay << " must be less than 1";
  if (!rate.empty()) {
    FailureOr<double> value = parseSetting(context, "--learning-rate", rate);
    if (failed(value))
      return failure();
    settings["learning_rate"] = *value;
  }
  return Optimizer(kinds[position], settings);
}

//===----------------------------------------------------------------------===//
// A step
//===----------------------------------------------------------------------===//

/// Scales `tensors` so that, taken together, their norm is at most `limit`.
static void limitNorm(MutableArrayRef<Tensor> tensors, double limit) {
  Tensor sum = Operand(0).buildLike(tensors.front());
  for (Tensor x : tensors)
    sum = sum + convert(reduce(Reduction::Sum, x * x, /*axes=*/std::nullopt),
                        sum.getElementType());
  Tensor factor = limit / maximum(sqrt(sum), limit);
  for (Tensor &x : tensors)
    x = x * convert(factor, x.getElementType());
}

static void clip(MutableArrayRef<Tensor> gradients, const Settings &settings) {
  for (Tensor &gradient : gradients) {
    if (double limit = settings.at("clipvalue"); limit > 0)
      gradient = minimum(maximum(gradient, -limit), limit);
    if (double limit = settings.at("clipnorm"); limit > 0)
      limitNorm(gradient, limit);
  }
  if (double limit = settings.at("global_clipnorm"); limit > 0)
    limitNorm(gradients, limit);
}

void Optimizer::minimize(Tensor loss, ArrayRef<GlobalOp> variables,
                         SymbolTable &symbols) const {
  GraphBuilder &b = loss.getBuilder();
  Tensors references = llvm::map_to_vector<2>(
      variables, [&](GlobalOp variable) { return refer(b, variable); });
  Tensors slopes = gradients(loss, references);
  clip(slopes, settings);

  Step step{b, symbols, settings};
  Tensor rate = read(step.declare(
      "learning_rate", RankedTensorType::get({}, b.getOpBuilder().getF32Type()),
      settings.at("learning_rate")));
  for (auto [variable, reference, slope] :
       llvm::zip_equal(variables, references, slopes)) {
    Tensor x = read(reference);
    Update update{step, variable, x, slope, convert(rate, x.getElementType())};
    if (double decay = settings.at("weight_decay"); decay > 0)
      update.x = x - x * decay * update.rate;
    Tensors next = kind->update(update);
    assign(reference, next.front());
    for (auto [slot, value] : llvm::zip(update.slots, llvm::drop_begin(next)))
      assign(slot, value);
  }
}
