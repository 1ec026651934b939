//===- ApproximateMath.cpp - Expand math functions on vectors -------------===//

#include "../Math/Functions.h"
#include "../MicroKernels/Dsp.h"
#include "../PassTarget.h"
#include "latebind/Codegen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

namespace latebind {
#define GEN_PASS_DEF_APPROXIMATEMATHPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;

using lanewise::Reals;

namespace {
/// The formula for an op on floats, which has one operand or two.
struct Formula {
  StringRef op;
  bool takesF64;
  Reals (*unary)(Reals);
  Reals (*binary)(Reals, Reals) = nullptr;
};
} // namespace

static constexpr bool kOnlyF32 = false, kAlsoF64 = true;
static constexpr Formula kFormulas[] = {
    {math::ExpOp::getOperationName(), kAlsoF64, lanewise::exp},
    {math::ExpM1Op::getOperationName(), kAlsoF64, lanewise::expm1},
    {math::SinhOp::getOperationName(), kOnlyF32, lanewise::sinh},
    {math::CoshOp::getOperationName(), kOnlyF32, lanewise::cosh},
    {math::TanhOp::getOperationName(), kAlsoF64, lanewise::tanh},
    {math::ErfOp::getOperationName(), kOnlyF32, lanewise::erf},
    {math::ErfcOp::getOperationName(), kOnlyF32, lanewise::erfc},
    {math::LogOp::getOperationName(), kAlsoF64, lanewise::log},
    {math::Log1pOp::getOperationName(), kAlsoF64, lanewise::log1p},
    {math::AsinhOp::getOperationName(), kAlsoF64, lanewise::asinh},
    {math::AcoshOp::getOperationName(), kAlsoF64, lanewise::acosh},
    {math::AtanhOp::getOperationName(), kAlsoF64, lanewise::atanh},
    {math::RsqrtOp::getOperationName(), kOnlyF32, lanewise::rsqrt},
    {math::PowFOp::getOperationName(), kOnlyF32, nullptr, lanewise::pow},
    {math::SinOp::getOperationName(), kAlsoF64, lanewise::sin},
    {math::CosOp::getOperationName(), kAlsoF64, lanewise::cos},
    {math::TanOp::getOperationName(), kAlsoF64, lanewise::tan},
    {math::AsinOp::getOperationName(), kOnlyF32, lanewise::asin},
    {math::AcosOp::getOperationName(), kOnlyF32, lanewise::acos},
    {math::AtanOp::getOperationName(), kOnlyF32, lanewise::atan},
    {math::Atan2Op::getOperationName(), kOnlyF32, nullptr, lanewise::atan2},
    {math::RoundEvenOp::getOperationName(), kAlsoF64, lanewise::roundEven},
    {math::FloorOp::getOperationName(), kAlsoF64, lanewise::floor},
    {math::CeilOp::getOperationName(), kAlsoF64, lanewise::ceil},
    {arith::RemFOp::getOperationName(), kOnlyF32, nullptr, lanewise::fmod},
};

/// Returns what is to replace the builder's op on vectors of `element`, if
/// anything is.
static Value expandLanewise(lanewise::FormulaBuilder &b, Type element) {
  Operation *op = b.op;
  auto operand = [&](unsigned number) {
    return lanewise::Vector{&b, op->getOperand(number)};
  };
  // LLVM turns a division by a constant into a multiplication.
  if (isa<arith::DivSIOp>(op) &&
      (element.isInteger(32) || element.isInteger(64)) &&
      !matchPattern(op->getOperand(1), m_Constant()))
    return lanewise::divide({operand(0)}, {operand(1)}).value;

  const Formula *formula = llvm::find_if(kFormulas, [&](const Formula &row) {
    return row.op == op->getName().getStringRef();
  });
  if (formula == std::end(kFormulas) ||
      !(element.isF32() || (element.isF64() && formula->takesF64)))
    return {};
  return formula->unary ? formula->unary({operand(0)}).value
                        : formula->binary({operand(0)}, {operand(1)}).value;
}

namespace {
struct ApproximateMathPass
    : TargetPass<latebind::impl::ApproximateMathPassBase<ApproximateMathPass>> {
  using TargetPass::TargetPass;

  void runOnOperation() override {
    bool hasFma = target.hasFma();
    bool hasRounding = target.roundsToIntegers();
    if (target.has(CpuFeature::Dsp))
      getOperation().walk(dsp::roundAndSaturate);
    getOperation().walk([&](Operation *op) {
      if (op->getNumResults() != 1)
        return;
      auto type = dyn_cast<VectorType>(op->getResult(0).getType());
      if (!type || type.getRank() != 1)
        return;
      lanewise::FormulaBuilder b(op, hasFma, hasRounding);
      if (Value result = expandLanewise(b, type.getElementType())) {
        op->getResult(0).replaceAllUsesWith(result);
        op->erase();
      }
    });
  }
};
} // namespace
