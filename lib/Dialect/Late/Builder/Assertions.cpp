//===- Assertions.cpp - Assertions that show what failed ------------------===//

#include "latebind/Dialect/Late/Builder/Assertions.h"

#include "latebind/Dialect/Late/Builder/ControlFlow.h"
#include "latebind/Dialect/Late/Builder/Masking.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Structure.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

namespace {
/// The texts of an assertion, and the tensors that it shows between them.
struct AssertionMessage {
  void show(const Twine &before, Tensor x) {
    texts.back() += before.str();
    texts.emplace_back();
    shown.push_back(x);
  }

  void showOperands(StringRef before, ArrayRef<Tensor> operands) {
    show(before + "x = ", operands.front());
    if (operands.size() > 1)
      show(", y = ", operands[1]);
  }

  SmallVector<std::string> texts = {""};
  Tensors shown;
};
} // namespace

void graph::assertEach(Tensor holds, StringRef lead, ArrayRef<Tensor> operands,
                       int64_t summarize) {
  AssertionMessage message;
  message.showOperands(lead, operands);
  Tensor allHold = reduce(Reduction::All, holds, std::nullopt);
  std::optional<int64_t> count;
  if (holds.hasRank())
    count = product(*holds.getFacts().dims).getConstant();
  if (count && *count <= std::max<int64_t>(summarize, 1))
    return assertThat(allHold, message.texts, message.shown, summarize);

  // Only a call that fails pays for finding the elements.
  auto explain = [&] {
    Tensor places = truePositions(logicalNot(holds));
    auto culprits = llvm::map_to_vector<2>(operands, [&](Tensor x) {
      Tensor spread = select(holds, x, x);
      return gather(reshape(spread, {-1}), places);
    });
    message.show("; it fails at the elements ", places);
    message.showOperands(", where ", culprits);
    assertThat(Operand(false).buildLike(holds), message.texts, message.shown,
               summarize);
    return Tensors();
  };
  ifElse(allHold, [] { return Tensors(); }, explain);
}
