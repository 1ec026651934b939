//===- Description.cpp - A model's description as LLVM constants ----------===//
//
// Each record below mirrors the struct of that name in Abi.h or Runtime.h.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "latebind/Runtime/Runtime.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace latebind;
using namespace llvm;

static_assert(kMaxRank == LATEBIND_MAX_RANK);

namespace {
class DescriptionBuilder {
public:
  explicit DescriptionBuilder(Module &module)
      : module(module), context(module.getContext()) {}

  Constant *model(const ModelInterface &interface, ArrayRef<Variant> variants,
                  StringRef name);

private:
  /// Where each named dim first occurs among an entry's inputs.
  using FirstDims = StringMap<std::pair<int64_t, int64_t>>;

  Constant *tensorInfo(const TensorInfo &tensor, const FirstDims &firstDims);
  Constant *entryInfo(const EntryInfo &entry);
  Constant *variableInfo(const VariableInfo &variable, const Variant &variant);
  Constant *variantInfo(const ModelInterface &interface,
                        const Variant &variant);
  Constant *program(const ModelInterface &interface,
                    ArrayRef<Variant> variants);
  Constant *initialValue(ArrayRef<char> bytes);

  Constant *integer(unsigned bits, int64_t value) {
    return ConstantInt::getSigned(IntegerType::get(context, bits), value);
  }

  Constant *record(ArrayRef<Constant *> fields) {
    return ConstantStruct::getAnon(context, fields);
  }

  GlobalVariable *pointerTo(Constant *value) {
    auto *global =
        new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                           GlobalValue::PrivateLinkage, value, "description");
    global->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
    return global;
  }

  Constant *array(ArrayRef<Constant *> elements) {
    if (elements.empty())
      return ConstantPointerNull::get(PointerType::getUnqual(context));
    return pointerTo(ConstantArray::get(
        ArrayType::get(elements[0]->getType(), elements.size()), elements));
  }

  Constant *string(StringRef text) {
    GlobalVariable *&global = strings[text];
    if (!global) {
      global = pointerTo(ConstantDataArray::getString(context, text));
      global->setAlignment(Align(1));
    }
    return global;
  }

  Module &module;
  LLVMContext &context;
  StringMap<GlobalVariable *> strings;
};
} // namespace

Constant *DescriptionBuilder::tensorInfo(const TensorInfo &tensor,
                                         const FirstDims &firstDims) {
  SmallVector<Constant *> dims;
  for (const DimInfo &dim : tensor.dims) {
    StringRef name = dim.size ? StringRef() : dim.name;
    std::pair<int64_t, int64_t> first(-1, -1);
    if (!dim.size && firstDims.contains(name))
      first = firstDims.at(name);
    dims.push_back(record({integer(64, dim.size.value_or(-1)), string(name),
                           string(dim.source), integer(32, first.first),
                           integer(32, first.second)}));
  }
  return record({string(tensor.name), string(tensor.source), array(dims),
                 integer(32, static_cast<int64_t>(tensor.dtype)),
                 integer(32, dims.size()), integer(8, isLent(tensor))});
}

Constant *DescriptionBuilder::entryInfo(const EntryInfo &entry) {
  FirstDims firstDims;
  SmallVector<Constant *> inputs, outputs;
  for (auto [index, input] : enumerate(entry.inputs)) {
    for (auto [axis, dim] : enumerate(input.dims))
      if (!dim.size)
        firstDims.try_emplace(dim.name, index, axis);
    inputs.push_back(tensorInfo(input, firstDims));
  }
  for (const TensorInfo &output : entry.outputs)
    outputs.push_back(tensorInfo(output, {}));
  return record({string(entry.name), array(inputs), array(outputs),
                 integer(32, inputs.size()), integer(32, outputs.size())});
}

Constant *DescriptionBuilder::variableInfo(const VariableInfo &variable,
                                           const Variant &variant) {
  TensorInfo tensor{variable.name, variable.dtype, {}, {}};
  for (int64_t size : variable.shape)
    tensor.dims.push_back({size, {}, {}});
  return record({tensorInfo(tensor, {}), integer(8, !variable.slot),
                 integer(8, variable.isShared),
                 integer(8, isState(variable, variant))});
}

Constant *DescriptionBuilder::initialValue(ArrayRef<char> bytes) {
  GlobalVariable *global = pointerTo(ConstantDataArray::getString(
      context, StringRef(bytes.data(), bytes.size()), /*AddNull=*/false));
  global->setAlignment(Align(LATEBIND_ALIGNMENT));
  // Zeros that are not marked constant take no room in the file.
  global->setConstant(!global->getInitializer()->isNullValue());
  return global;
}

Constant *DescriptionBuilder::variantInfo(const ModelInterface &interface,
                                          const Variant &variant) {
  SmallVector<Constant *> entries, prepared;
  for (const EntryInfo &entry : interface.entries)
    entries.push_back(module.getFunction(variant.prefix + entry.symbol));
  for (const PreparedValue &value : variant.state.prepared) {
    SmallVector<Constant *> sources;
    for (int64_t slot : value.sources)
      sources.push_back(integer(32, slot));
    prepared.push_back(
        record({module.getFunction(variant.prefix + value.symbol),
                integer(64, value.bytes), array(sources),
                integer(32, sources.size())}));
  }
  return record({string(variant.target.tuneCpu),
                 string("," + join(variant.target.features, ",") + ","),
                 array(entries), array(prepared),
                 integer(32, prepared.size())});
}

Constant *DescriptionBuilder::program(const ModelInterface &interface,
                                      ArrayRef<Variant> variants) {
  SmallVector<Constant *> infos, slots;
  for (const Variant &variant : variants)
    infos.push_back(variantInfo(interface, variant));

  std::string layout;
  for (auto [index, variable] : enumerate(interface.variables)) {
    if (!variable.slot)
      continue;
    slots.resize(std::max<size_t>(slots.size(), *variable.slot + 1));
    slots[*variable.slot] =
        record({initialValue(variable.initialValue),
                integer(64, variable.initialValue.size()), integer(32, index),
                integer(8, isState(variable, variants.front()))});
    layout += formatv("{0} {1} {2} {3}[{4}]", *variable.slot,
                      variable.name.size(), variable.name,
                      getName(variable.dtype), iterator_range(variable.shape));
  }
  return record({array(infos), array(slots), integer(32, infos.size()),
                 integer(32, slots.size()),
                 integer(64, static_cast<int64_t>(xxh3_64bits(layout)))});
}

Constant *DescriptionBuilder::model(const ModelInterface &interface,
                                    ArrayRef<Variant> variants,
                                    StringRef name) {
  SmallVector<Constant *> entries, variables;
  for (const EntryInfo &entry : interface.entries)
    entries.push_back(entryInfo(entry));
  int64_t stateBytes = sizeof(latebind_program::state_tag);
  for (const VariableInfo &variable : interface.variables) {
    variables.push_back(variableInfo(variable, variants.front()));
    stateBytes += static_cast<int64_t>(variable.initialValue.size());
  }
  Constant *api =
      module.getOrInsertGlobal("latebind_rt_api", Type::getInt8Ty(context));
  return record(
      {integer(32, LATEBIND_ABI_VERSION), integer(32, entries.size()),
       integer(32, variables.size()), integer(32, LATEBIND_ABI_REVISION),
       integer(module.getDataLayout().getPointerSizeInBits(), stateBytes),
       string(name), string(formatCpus(variants)), array(entries),
       array(variables), api, pointerTo(program(interface, variants))});
}

void latebind::addDescription(Module &module, const ModelInterface &interface,
                              ArrayRef<Variant> variants, StringRef modelName) {
  Constant *model =
      DescriptionBuilder(module).model(interface, variants, modelName);
  new GlobalVariable(module, model->getType(), /*isConstant=*/true,
                     GlobalValue::ExternalLinkage, model, "latebind_rt_model");
}
