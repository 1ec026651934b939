//===- LowerProbes.cpp - Turn probes into calls ---------------------------===//

#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Kernel/KernelOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Support/JSON.h"

namespace latebind {
#define GEN_PASS_DEF_LOWERPROBESPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;
namespace json = llvm::json;

static json::Value convertToJson(Attribute attribute) {
  if (auto text = dyn_cast<StringAttr>(attribute))
    return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
  if (auto number = dyn_cast<IntegerAttr>(attribute))
    return number.getValue().getSExtValue();
  if (auto array = dyn_cast<ArrayAttr>(attribute))
    return json::Array(llvm::map_range(array, convertToJson));
  auto dictionary = dyn_cast<DictionaryAttr>(attribute);
  if (!dictionary)
    return nullptr;
  json::Object object;
  for (NamedAttribute member : dictionary)
    object[member.getName().str()] = convertToJson(member.getValue());
  return object;
}

namespace {
struct LowerProbesPass : latebind::impl::LowerProbesPassBase<LowerProbesPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SymbolTable symbols(module);
    ImplicitLocOpBuilder detached(module.getLoc(), &getContext());
    Type i64 = detached.getI64Type();
    SmallVector<Type> parameters{detached.getType<LLVM::LLVMPointerType>()};
    parameters.append(kernel::ProbeOp::kMaxCounts, i64);
    auto callee = LLVM::LLVMFuncOp::create(
        detached, "latebind_rt_probe",
        LLVM::LLVMFunctionType::get(detached.getType<LLVM::LLVMVoidType>(),
                                    parameters));
    symbols.insert(callee);

    DenseMap<Attribute, LLVM::GlobalOp> strings;
    module.walk([&](kernel::ProbeOp op) {
      LLVM::GlobalOp &string = strings[op.getEvent()];
      if (!string) {
        std::string text;
        llvm::raw_string_ostream(text) << convertToJson(op.getEvent()) << '\0';
        string = LLVM::GlobalOp::create(
            detached,
            LLVM::LLVMArrayType::get(detached.getI8Type(), text.size()),
            /*isConstant=*/true, LLVM::Linkage::Private,
            "event." + std::to_string(strings.size()),
            detached.getStringAttr(text));
        symbols.insert(string);
      }
      ImplicitLocOpBuilder b(op.getLoc(), op);
      SmallVector<Value> operands{LLVM::AddressOfOp::create(b, string)};
      for (Value count : op.getCounts())
        operands.push_back(arith::IndexCastOp::create(b, i64, count));
      operands.resize(parameters.size(), LLVM::ZeroOp::create(b, i64));
      LLVM::CallOp::create(b, callee, operands);
      op.erase();
    });
  }
};
} // namespace
