//===- ControlFlow.cpp - Branches and loops -------------------------------===//

#include "../Known.h"
#include "../Translator.h"
#include "Conventions.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/ControlFlow.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/TensorList.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

namespace {

/// Ops that are built aside, to see what they give. They are dropped unless
/// they are moved into the model.
class Draft {
public:
  Draft(GraphBuilder &builder, function_ref<Tensors(Block &)> build)
      : builder(builder) {
    OpBuilder::InsertionGuard guard(builder.getOpBuilder());
    results = build(*builder.getOpBuilder().createBlock(&region));
    error = builder.takeError();
  }
  Draft(const Draft &) = delete;
  ~Draft() { builder.forget(region); }

  /// Moves the ops to where the builder is, or else gives it their error.
  Tensors keep() {
    if (error) {
      Location outer = builder.getLocation();
      builder.setLocation(error->location);
      builder.fail(error->kind, error->text);
      builder.setLocation(outer);
      return Tensors(results.size(), builder.wrap(Value()));
    }
    OpBuilder &ops = builder.getOpBuilder();
    ops.getInsertionBlock()->getOperations().splice(
        ops.getInsertionPoint(), region.front().getOperations());
    return results;
  }

  bool hasShapeError() const {
    return error && error->kind == BuildError::Kind::Shape;
  }

  Tensors results;
  std::optional<BuildError> error;

private:
  GraphBuilder &builder;
  Region region;
};

} // namespace

//===----------------------------------------------------------------------===//
// Branches
//===----------------------------------------------------------------------===//

static bool haveSameRanks(ArrayRef<Tensor> first, ArrayRef<Tensor> second) {
  return llvm::equal(first, second, [](Tensor x, Tensor y) {
    return x.getRank() == y.getRank();
  });
}

/// Takes one branch, and fails each call that would take the other.
static Tensors insistOn(Tensor condition, Draft &branch, const Twine &reason) {
  requireAll(condition,
             "these inputs take a branch that could not be compiled: " +
                 reason);
  return branch.keep();
}

using TranslateBranch = function_ref<Data(bool which, Continuation)>;

/// A tensor has one rank, so if the branches give two, each takes its own copy
/// of the rest of the graph. Often that is valid for only one of them.
static Tensors joinBranches(Node &n, Tensor condition,
                            TranslateBranch translateBranch,
                            bool includesRest) {
  auto translateRest = [&](const Data &results) {
    return n.translateRest(results);
  };
  auto draft = [&](bool which) {
    return Draft(n.getBuilder(), [&](Block &) {
      return n.getTranslator().toTensors(translateBranch(
          which, includesRest ? translateRest : Continuation()));
    });
  };
  bool &hasOpenRanks = n.getTranslator().hasOpenRanks;
  bool hadOpenRanks = std::exchange(hasOpenRanks, false);
  Draft first = draft(true), second = draft(false);
  bool ranksDiffer =
      !first.error && !second.error &&
      (hasOpenRanks || !haveSameRanks(first.results, second.results));
  hasOpenRanks = hadOpenRanks || (ranksDiffer && includesRest);
  if (ranksDiffer && !includesRest) {
    n.endGraph();
    return joinBranches(n, condition, translateBranch, /*includesRest=*/true);
  }

  if (first.hasShapeError() && !second.error)
    return insistOn(logicalNot(condition), second, first.error->text);
  if (second.hasShapeError() && !first.error)
    return insistOn(condition, first, second.error->text);
  if (first.error || second.error)
    return first.error ? first.keep() : second.keep();
  if (!n.require(first.results.size() == second.results.size(),
                 "its branches differ in their number of outputs"))
    return {};
  if (!haveSameRanks(first.results, second.results))
    return insistOn(condition, first, "it gives an output another rank");
  return ifElse(
      condition, [&] { return first.keep(); }, [&] { return second.keep(); });
}

static Data translateIf(Node &n) {
  const GraphProto &thenGraph = n.getGraph("then_branch"),
                   &elseGraph = n.getGraph("else_branch");
  auto translateBranch = [&](bool which, Continuation finish) {
    return n.getTranslator().translateGraph(which ? thenGraph : elseGraph, {},
                                            n.getScope(), finish);
  };
  Tensor condition = n.getScalar(0);
  if (n.getBuilder().hasError())
    return {};
  std::optional<Integers> known = findIntegers(condition);
  if (!known)
    return joinBranches(n, condition, translateBranch, /*includesRest=*/false);

  bool &hasOpenRanks = n.getTranslator().hasOpenRanks;
  bool hadOpenRanks = std::exchange(hasOpenRanks, false);
  Data results;
  Draft draft(n.getBuilder(), [&](Block &) {
    results = translateBranch(known->front() != 0, {});
    return Tensors();
  });
  if (!std::exchange(hasOpenRanks, hadOpenRanks)) {
    draft.keep();
    return results;
  }
  n.endGraph();
  return translateBranch(known->front() != 0,
                         [&](const Data &own) { return n.translateRest(own); });
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

/// Gives the next values that a loop carries, and then an item for each list.
using BuildTurn = function_ref<Tensors(Tensor turn, ArrayRef<Tensor> carried)>;

static RankedTensorType getKnownType(Tensor x) {
  return RankedTensorType::get(x.getRank() ? getStaticShape(*x.getFacts().dims)
                                           : Integers(),
                               x.getElementType());
}

/// Returns a type for each result of `buildTurn` that holds in every turn. The
/// file's own statements of these may be stale.
static SmallVector<Type> findTurnTypes(Node &n, ArrayRef<Tensor> inits,
                                       BuildTurn buildTurn) {
  GraphBuilder &builder = n.getBuilder();
  SmallVector<Type> carried =
      llvm::to_vector_of<Type>(llvm::map_range(inits, getKnownType));
  while (!builder.hasError()) {
    Draft draft(builder, [&](Block &block) {
      auto add = [&](Type type) {
        return builder.wrap(block.addArgument(type, builder.getLocation()));
      };
      Tensor turn = add(RankedTensorType::get({}, getI64(n)));
      return buildTurn(turn, llvm::map_to_vector<2>(carried, add));
    });
    if (draft.error)
      draft.keep();
    if (!n.require(draft.results.size() >= inits.size(),
                   "its graph has too few outputs") ||
        !n.require(haveSameRanks(
                       inits, ArrayRef(draft.results).take_front(inits.size())),
                   "a value that the loop carries changes its rank"))
      break;
    SmallVector<Type> types =
        llvm::to_vector_of<Type>(llvm::map_range(draft.results, getKnownType));
    for (auto [type, before] : llvm::zip(types, carried)) {
      auto stated = cast<RankedTensorType>(before);
      Integers sizes(stated.getShape());
      for (auto [size, next] :
           llvm::zip_equal(sizes, cast<RankedTensorType>(type).getShape()))
        size = size == next ? size : ShapedType::kDynamic;
      type = stated.clone(sizes);
    }
    if (ArrayRef(types).take_front(inits.size()) == ArrayRef(carried))
      return types;
    carried.assign(types.begin(), types.begin() + inits.size());
  }
  return {};
}

/// Runs `count` turns, or with `mayStop` only while the first carried value is
/// true. Returns the last carried values, and then each list, stacked.
static Tensors runLoop(Node &n, Tensor count, bool mayStop,
                       ArrayRef<Tensor> inits, BuildTurn buildTurn) {
  SmallVector<Type> turnTypes = findTurnTypes(n, inits, buildTurn);
  if (n.getBuilder().hasError())
    return {};
  size_t carried = inits.size();
  Tensor zero = Operand(0).buildLike(count);
  Tensors starts(inits);
  SmallVector<Type> types(ArrayRef(turnTypes).take_front(carried));
  SmallVector<TensorList, 1> lists;
  for (Type item : ArrayRef(turnTypes).drop_front(carried)) {
    lists.push_back(TensorList::reserve(mayStop ? zero : maximum(count, 0),
                                        cast<TensorType>(item),
                                        /*grows=*/mayStop));
    llvm::append_range(starts, lists.back().getParts());
    llvm::append_range(types, lists.back().getPartTypes());
  }
  starts.push_back(zero);
  types.push_back(getKnownType(zero));

  auto getList = [&](ArrayRef<Tensor> now, size_t which) {
    return lists[which].withParts(now.slice(carried + 2 * which, 2));
  };
  auto goesOn = [&](ArrayRef<Tensor> now) {
    return Tensors{mayStop ? (now.back() < count) & now.front()
                           : now.back() < count};
  };
  auto takeTurn = [&](ArrayRef<Tensor> now) {
    Tensors results = buildTurn(now.back(), now.take_front(carried));
    Tensors next(ArrayRef(results).take_front(carried));
    for (auto [which, item] :
         llvm::enumerate(ArrayRef(results).drop_front(next.size())))
      llvm::append_range(
          next, getList(now, which).write(toI32(now.back()), item).getParts());
    next.push_back(now.back() + 1);
    return next;
  };
  Tensors last = whileLoop(starts, goesOn, takeTurn, types);
  Tensors results(ArrayRef(last).take_front(carried));
  for (size_t which : llvm::seq(lists.size()))
    results.push_back(getList(last, which).stack());
  return results;
}

namespace {

/// The values that a `Loop` carries. A sequence goes round as a list's parts.
class CarriedData {
public:
  /// `getFirstResults` gives what the first turn makes of `inits`, which shows
  /// what an empty sequence will hold.
  CarriedData(Node &n, const Data &inits, function_ref<Data()> getFirstResults);

  /// Any data beyond the carried values must be tensors, and stay so.
  Tensors pack(const Data &data) const;
  Data unpack(ArrayRef<Tensor> parts) const;

private:
  Node &n;
  SmallVector<TensorType> itemTypes;
};

} // namespace

CarriedData::CarriedData(Node &n, const Data &inits,
                         function_ref<Data()> getFirstResults)
    : n(n), itemTypes(inits.size()) {
  if (llvm::none_of(inits, isSequence))
    return;
  Draft draft(n.getBuilder(), [&](Block &) {
    for (auto [type, init, result] :
         llvm::zip(itemTypes, inits, getFirstResults()))
      if (isSequence(init))
        type = toList(n, result).itemType;
    return Tensors();
  });
  if (draft.error)
    draft.keep();
}

Tensors CarriedData::pack(const Data &data) const {
  Tensors parts;
  for (auto [position, datum] : llvm::enumerate(data))
    if (position < itemTypes.size() && itemTypes[position])
      llvm::append_range(parts,
                         toList(n, datum, itemTypes[position]).getParts());
    else
      parts.push_back(n.getTranslator().toTensor(datum));
  return parts;
}

Data CarriedData::unpack(ArrayRef<Tensor> parts) const {
  Data data;
  for (size_t position = 0; !parts.empty(); ++position) {
    if (position < itemTypes.size() && itemTypes[position] &&
        parts.size() >= 2) {
      data.emplace_back(
          toList(n, Sequence(), itemTypes[position]).withParts(parts));
      parts = parts.drop_front(2);
    } else {
      data.emplace_back(parts.consume_front());
    }
  }
  return data;
}

static Data translateLoop(Node &n) {
  GraphBuilder &builder = n.getBuilder();
  const GraphProto &body = n.getGraph("body");
  Data inits =
      n.has(1)
          ? n.getScalar(1)
          : Operand(true).build(builder, builder.getOpBuilder().getI1Type());
  for (size_t input = 2; input < n.countInputs(); ++input)
    inits.push_back(n.getDatum(input));
  auto translateTurn = [&](Tensor turn, Data inputs) {
    inputs.insert(inputs.begin(), turn);
    Data outputs = n.getTranslator().translateGraph(body, inputs, n.getScope());
    if (!outputs.empty())
      outputs.front() =
          reshape(n.getTranslator().toTensor(outputs.front()), Integers());
    return outputs;
  };
  Tensor count =
      n.has(0) ? n.getScalar(0) : integers(builder, getI64(n), {}, INT64_MAX);
  CarriedData carried(n, inits, [&] {
    return translateTurn(Operand(0).buildLike(count), inits);
  });
  Data results = carried.unpack(
      runLoop(n, count, /*mayStop=*/n.has(1) || !n.has(0), carried.pack(inits),
              [&](Tensor turn, ArrayRef<Tensor> parts) {
                return carried.pack(translateTurn(turn, carried.unpack(parts)));
              }));
  return Data(results.begin() + !results.empty(), results.end());
}

static Tensors translateScan(Node &n) {
  const GraphProto &body = n.getGraph("body");
  size_t scanned = n.getPositiveInt("num_scan_inputs");
  if (!n.require(n.getOpset() >= 9,
                 "the batches of opset 8 are not implemented") ||
      !n.require(scanned <= n.countInputs(),
                 "num_scan_inputs is more than the inputs"))
    return {};
  Tensors inits = n.getInputs(), sequences(ArrayRef(inits).take_back(scanned));
  inits.pop_back_n(scanned);
  Integers axes = n.getInts("scan_input_axes", scanned, 0),
           reversals = n.getInts("scan_input_directions", scanned, 0);
  for (auto [x, axis, isReversed] :
       llvm::zip_equal(sequences, axes, reversals)) {
    x = moveAxis(n, isReversed ? reverse(x, axis) : x, axis, 0);
    requireSizes(x, Size::of(x, 0), Size::of(sequences.front(), 0),
                 "the scanned inputs differ in length");
  }

  Tensors results = runLoop(
      n, sizeOf(sequences.front(), 0), /*mayStop=*/false, inits,
      [&](Tensor turn, ArrayRef<Tensor> carried) {
        Data inputs(carried.begin(), carried.end());
        for (Tensor x : sequences)
          inputs.emplace_back(gather(x, turn));
        return n.getTranslator().toTensors(
            n.getTranslator().translateGraph(body, inputs, n.getScope()));
      });
  auto stacked = MutableArrayRef(results).drop_front(
      std::min(inits.size(), results.size()));
  axes = n.getInts("scan_output_axes", stacked.size(), 0);
  reversals = n.getInts("scan_output_directions", stacked.size(), 0);
  for (auto [x, axis, isReversed] : llvm::zip_equal(stacked, axes, reversals))
    x = moveAxis(n, isReversed ? reverse(x, 0) : x, 0, axis);
  return results;
}

void latebind::onnx::addControlFlowOps(OpTable &ops) {
  ops.add("If", translateIf);
  ops.add("Loop", translateLoop);
  ops.add("Scan", translateScan);
}
