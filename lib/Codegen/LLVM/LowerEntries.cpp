//===- LowerEntries.cpp - Give entries the runtime's convention -----------===//

#include "../Buffer/Buffers.h"
#include "NarrowIndices.h"
#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Kernel/KernelOps.h"
#include "latebind/Dialect/Native/NativeOps.h"
#include "latebind/Support/Locations.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/xxhash.h"

namespace latebind {
#define GEN_PASS_DEF_LOWERENTRIESPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;

namespace {

class EntryLowering {
public:
  EntryLowering(func::FuncOp entry, SymbolTable &symbols, Folders folders)
      : entry(entry), symbols(symbols), folders(folders),
        b(entry.getLoc(), entry.getContext()), converter(entry.getContext()),
        i32(b.getI32Type()), i64(b.getI64Type()),
        ptr(b.getType<LLVM::LLVMPointerType>()) {}

  void run();

private:
  void lowerArgument(BlockArgument argument);
  void lower(native::CheckOp op);
  void lower(native::OutputShapesOp op);
  void lower(kernel::OutputShapeOp op);
  void lower(kernel::OutputOp op);
  void lower(kernel::NextStateOp op);
  void lower(kernel::BackUpOp op);
  void lower(kernel::ReserveOp op);
  void lower(kernel::ThreadsOp op);
  void lower(func::ReturnOp op);

  /// Calls `latebind_rt_NAME`. A null `result` stands for void.
  Value callRuntime(StringRef name, Type result, ValueRange arguments = {});
  /// Returns the status that `getStatus` builds, unless `condition` holds.
  void returnUnless(Value condition, function_ref<Value()> getStatus);
  void returnIfNull(Value pointer);
  void publishShape(int64_t number, ValueRange sizes);
  Value wrapMemory(Value pointer);
  Value createStackWords(int64_t count);
  Value createString(StringRef text);

  Value constant(Type type, int64_t value) {
    return LLVM::ConstantOp::create(b, type, value);
  }
  Value toI64(Value index) { return arith::IndexCastOp::create(b, i64, index); }

  func::FuncOp entry;
  SymbolTable &symbols;
  Folders folders;
  ImplicitLocOpBuilder b;
  LLVMTypeConverter converter;
  Type i32, i64, ptr;
  Value call;
  /// Room for the values of any one message.
  Value messageValues;
};

} // namespace

Value EntryLowering::callRuntime(StringRef name, Type result,
                                 ValueRange arguments) {
  SmallVector<Value> operands{call};
  llvm::append_range(operands, arguments);
  std::string symbol = ("latebind_rt_" + name).str();
  auto callee = symbols.lookup<LLVM::LLVMFuncOp>(symbol);
  if (!callee) {
    OpBuilder detached(b.getContext());
    callee = LLVM::LLVMFuncOp::create(
        detached, entry.getLoc(), symbol,
        LLVM::LLVMFunctionType::get(
            result ? result : b.getType<LLVM::LLVMVoidType>(),
            llvm::to_vector(ValueRange(operands).getTypes())));
    symbols.insert(callee);
  }
  return LLVM::CallOp::create(b, callee, operands).getResult();
}

void EntryLowering::returnUnless(Value condition,
                                 function_ref<Value()> getStatus) {
  Block *head = b.getInsertionBlock();
  Block *rest = head->splitBlock(b.getInsertionPoint());
  Block *exit = b.createBlock(&entry.getBody(), entry.getBody().end());
  func::ReturnOp::create(b, getStatus());

  constexpr uint32_t kLikely = 2000;
  b.setInsertionPointToEnd(head);
  LLVM::CondBrOp::create(b, condition, rest, ValueRange(), exit, ValueRange(),
                         std::pair(kLikely, 1U));
  b.setInsertionPointToStart(rest);
}

void EntryLowering::returnIfNull(Value pointer) {
  returnUnless(LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ne, pointer,
                                    LLVM::ZeroOp::create(b, ptr)),
               [&] { return callRuntime("status", i32); });
}

Value EntryLowering::wrapMemory(Value pointer) {
  // Only views are made of it, which take nothing but the address.
  Value descriptor = MemRefDescriptor::fromStaticShape(
      b, b.getLoc(), converter, MemRefType::get({0}, b.getI8Type()), pointer);
  return UnrealizedConversionCastOp::create(b, getMemoryType(b.getContext()),
                                            descriptor)
      .getResult(0);
}

/// Returns stack memory whose first word starts as zero.
Value EntryLowering::createStackWords(int64_t count) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(&entry.front());
  Value words = LLVM::AllocaOp::create(b, ptr, i64, constant(i64, count));
  LLVM::StoreOp::create(b, constant(i64, 0), words);
  return words;
}

Value EntryLowering::createString(StringRef text) {
  std::string terminated = text.str() + '\0';
  std::string name = "message." + llvm::utohexstr(llvm::xxh3_64bits(text));
  auto global = symbols.lookup<LLVM::GlobalOp>(name);
  StringAttr value = b.getStringAttr(terminated);
  if (!global || global.getValueOrNull() != value) {
    OpBuilder detached(b.getContext());
    global = LLVM::GlobalOp::create(
        detached, b.getLoc(),
        LLVM::LLVMArrayType::get(b.getI8Type(), terminated.size()),
        /*isConstant=*/true, LLVM::Linkage::Private, name, value);
    symbols.insert(global);
  }
  return LLVM::AddressOfOp::create(b, global);
}

void EntryLowering::publishShape(int64_t number, ValueRange sizes) {
  for (auto [axis, size] : llvm::enumerate(sizes))
    callRuntime("set_output_dim", {},
                {constant(i64, number), constant(i64, axis), toI64(size)});
}

void EntryLowering::lowerArgument(BlockArgument argument) {
  auto type = cast<MemRefType>(argument.getType());
  auto slot = entry.getArgAttrOfType<IntegerAttr>(
      argument.getArgNumber(), native::NativeDialect::kStateAttrName);
  Value number = constant(i64, slot ? slot.getInt() : argument.getArgNumber());
  SmallVector<Value> sizes;
  for (int64_t axis : llvm::seq(type.getRank()))
    if (type.isDynamicDim(axis))
      sizes.push_back(arith::IndexCastOp::create(
          b, b.getIndexType(),
          callRuntime("input_dim", i64, {number, constant(i64, axis)})));
  StringRef getter = slot ? "state" : "input_data";
  if (entry.getArgAttr(argument.getArgNumber(),
                       kernel::KernelDialect::kEditedAttrName))
    getter = "edit_state";
  Value memory = wrapMemory(callRuntime(getter, ptr, number));
  argument.replaceAllUsesWith(memref::ViewOp::create(
      b, type, memory, arith::ConstantIndexOp::create(b, 0), sizes));
}

void EntryLowering::lower(native::CheckOp op) {
  returnUnless(op.getCondition(), [&] {
    for (auto [index, value] : llvm::enumerate(op.getValues()))
      LLVM::StoreOp::create(
          b, toI64(value),
          LLVM::GEPOp::create(b, ptr, i64, messageValues,
                              ArrayRef<LLVM::GEPArg>(int32_t(index))));
    std::string place =
        native::CheckOp::escape(formatLocation(op.getLoc(), folders));
    return callRuntime(
        "fail", i32,
        {createString(place + ": " + op.getMessage().str()), messageValues});
  });
}

void EntryLowering::lower(native::OutputShapesOp op) {
  for (auto [number, sizes] : llvm::enumerate(op.getShapes()))
    publishShape(number, sizes);
  Value shapesOnly = callRuntime("shapes_only", i32);
  Value zero = constant(i32, 0);
  returnUnless(
      LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::eq, shapesOnly, zero),
      [&] { return zero; });
}

void EntryLowering::lower(kernel::OutputShapeOp op) {
  publishShape(op.getNumber(), op.getSizes());
}

void EntryLowering::lower(kernel::OutputOp op) {
  Value pointer =
      callRuntime("output_data", ptr,
                  {constant(i64, op.getNumber()), toI64(op.getBytes())});
  returnIfNull(pointer);
  op.replaceAllUsesWith(wrapMemory(pointer));
}

void EntryLowering::lower(kernel::NextStateOp op) {
  op.replaceAllUsesWith(wrapMemory(
      callRuntime("next_state", ptr, constant(i64, op.getNumber()))));
}

void EntryLowering::lower(kernel::BackUpOp op) {
  callRuntime("back_up", {},
              {constant(i64, op.getNumber()), toI64(op.getFirst()),
               toI64(op.getBytes())});
}

void EntryLowering::lower(kernel::ReserveOp op) {
  Value block = constant(i64, op.getNumber());
  if (op.getAlternating()) {
    Value turn = createStackWords(1);
    Value parity = LLVM::LoadOp::create(b, i64, turn);
    LLVM::StoreOp::create(b, LLVM::XOrOp::create(b, parity, constant(i64, 1)),
                          turn);
    block = LLVM::AddOp::create(b, block, parity);
  }
  Value pointer = callRuntime("reserve", ptr, {block, toI64(op.getBytes())});
  returnIfNull(pointer);
  op.replaceAllUsesWith(wrapMemory(pointer));
}

void EntryLowering::lower(kernel::ThreadsOp op) {
  op->replaceAllUsesWith(arith::IndexCastOp::create(
      b, b.getIndexType(), callRuntime("threads", i64)));
}

void EntryLowering::lower(func::ReturnOp op) {
  func::ReturnOp::create(b, constant(i32, 0));
}

void EntryLowering::run() {
  SmallVector<Operation *> ops =
      llvm::to_vector(llvm::make_pointer_range(entry.getOps()));
  size_t mostValues = 1;
  for (auto check : entry.getOps<native::CheckOp>())
    mostValues = std::max(mostValues, check.getValues().size());

  Block &first = entry.front();
  unsigned count = first.getNumArguments();
  call = first.addArgument(ptr, entry.getLoc());
  b.setInsertionPointToStart(&first);
  for (BlockArgument argument : first.getArguments().take_front(count))
    lowerArgument(argument);
  first.eraseArguments(0, count);
  entry.removeArgAttrsAttr();
  if (entry->hasAttr(native::NativeDialect::kFlushesDenormalsAttrName))
    callRuntime("flush_denormals", {});
  entry->setDiscardableAttrs(b.getDictionaryAttr({}));
  entry.setType(b.getFunctionType(ptr, i32));
  messageValues = createStackWords(mostValues);
  for (auto op : entry.getOps<func::CallOp>())
    for (OpOperand &operand : op->getOpOperands())
      if (operand.get().getType() == ptr)
        operand.set(call);

  // Going backward, each split of a block moves only a few ops.
  for (Operation *op : llvm::reverse(ops)) {
    b.setLoc(op->getLoc());
    b.setInsertionPoint(op);
    TypeSwitch<Operation *>(op)
        .Case<native::CheckOp, native::OutputShapesOp, kernel::OutputShapeOp,
              kernel::OutputOp, kernel::NextStateOp, kernel::BackUpOp,
              kernel::ReserveOp, kernel::ThreadsOp, func::ReturnOp>(
            [&](auto known) {
              lower(known);
              known.erase();
            });
  }
}

namespace {
struct LowerEntriesPass
    : latebind::impl::LowerEntriesPassBase<LowerEntriesPass> {
  using Base::Base;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (!function.isPublic())
        continue;
      if (function.getNumResults() != 0 ||
          !llvm::all_of(function.getArgumentTypes(),
                        llvm::IsaPred<MemRefType>)) {
        function.emitError("an entry must take buffers and return nothing");
        return signalPassFailure();
      }
      if (narrowIndices)
        checkBroadcasts(function);
      EntryLowering(function, symbols,
                    keepFolders ? Folders::Keep : Folders::Drop)
          .run();
    }
  }
};
} // namespace
