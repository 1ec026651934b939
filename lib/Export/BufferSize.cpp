//===- BufferSize.cpp - The buffer that an instance needs -----------------===//
//
// This counts what Instance.c allocates, as the runtime's Buffer.c places it.
//
//===----------------------------------------------------------------------===//

#include "BufferSize.h"

#include "Steps.h"
#include "latebind/Runtime/Buffer.h"
#include "latebind/Runtime/Runtime.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace latebind;
using namespace llvm;

/// More than any buffer, and still a number that C can spell.
static constexpr double kMaxCoefficient = 0x1p62;

/// Returns what one allocation takes: whole lines, and one for its record.
static double countPiece(uint64_t bytes) {
  return double(alignTo(std::max<uint64_t>(bytes, 1), LATEBIND_ALIGNMENT) +
                LATEBIND_ALIGNMENT);
}

/// Returns what an instance keeps for as long as it lives.
static double countInstance(const ModelInterface &interface,
                            const Variant &variant, bool hasMessages) {
  size_t outputs = 0, slots = variant.state.prepared.size();
  for (const EntryInfo &entry : interface.entries)
    outputs = std::max(outputs, entry.outputs.size());
  // The buffer itself may have any alignment.
  double total = LATEBIND_ALIGNMENT;
  for (const PreparedValue &value : variant.state.prepared)
    total += countPiece(value.bytes);
  for (const VariableInfo &variable : interface.variables) {
    if (!variable.slot)
      continue;
    ++slots;
    size_t bytes = variable.initialValue.size();
    total +=
        countPiece(bytes + divideCeil(bytes, size_t(LATEBIND_CHUNK_BYTES))) *
        (isState(variable, variant) ? 2 : 1);
  }
  return total + countPiece(outputs * LATEBIND_OUTPUT_BYTES) +
         countPiece(slots * LATEBIND_SLOT_BYTES) +
         countPiece(LATEBIND_INSTANCE_BYTES +
                    (hasMessages ? LATEBIND_MESSAGE_BYTES : 0));
}

/// Returns what a call adds: its blocks, and each size of their growing table.
static SizeBound countArena(const ArenaBound &arena) {
  SizeBound total = arena.bytes;
  double &fixed = total.terms[{}];
  fixed += double(arena.blocks) * countPiece(0);
  if (arena.blocks > 0)
    fixed += countPiece(4 * LATEBIND_BLOCK_BYTES);
  // The blocks may come in any order. A table at least doubles.
  for (int64_t count = 2 * arena.blocks + 2; count > 10; count /= 2)
    fixed += countPiece(count * LATEBIND_BLOCK_BYTES);
  if (arena.blocks > 1)
    fixed += countPiece(10 * LATEBIND_BLOCK_BYTES);
  return total;
}

std::optional<std::string>
latebind::formatBufferSize(const ModelInterface &interface,
                           const EntryInfo &entry, const CEntry &functions,
                           ArrayRef<Variant> variants, bool hasMessages) {
  if (any_of(entry.outputs, isLent))
    return std::nullopt;
  SizeBound size;
  for (const Variant &variant : variants) {
    SmallVector<std::string> symbols{entry.symbol};
    for (const PreparedValue &value : variant.state.prepared)
      symbols.push_back(value.symbol);
    double instance = countInstance(interface, variant, hasMessages);
    for (const std::string &symbol : symbols) {
      auto arena = variant.arenas.find(symbol);
      if (arena == variant.arenas.end())
        return std::nullopt;
      SizeBound total = countArena(arena->second);
      total.terms[{}] += instance;
      size.cover(total);
    }
  }

  StringMap<StringRef> parameters;
  for (const CParameter &dim : functions.reserve.parameters)
    parameters[dim.tensor->dims[dim.axis].name] = dim.name;
  SmallVector<std::string> terms;
  for (const auto &[product, coefficient] : size.terms) {
    std::string &term = terms.emplace_back(
        utostr(uint64_t(std::ceil(std::min(coefficient, kMaxCoefficient)))) +
        "ull");
    for (auto [input, axis] : product) {
      const DimInfo &dim = entry.inputs[input].dims[axis];
      term +=
          formatv(" * (({0}) > 1 ? ({0}) - 1ull : 0)",
                  dim.size ? itostr(*dim.size) : parameters.at(dim.name).str());
    }
  }
  return "(" + join(terms, " + \\\n     ") + ")";
}
