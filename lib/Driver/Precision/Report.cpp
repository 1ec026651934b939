//===- Report.cpp - What lowering the precision has cost ------------------===//

#include "Report.h"

#include "latebind/Dialect/Late/IR/Elements.h"
#include "latebind/Dialect/Late/IR/LateOps.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace mlir;
using namespace latebind;
using late::Layer;

/// An error of about half an output's size is a collapse, or as much as its
/// whole size with 4 bits.
static constexpr double kMinCosine = 0.9, kMinNibbleCosine = 0.7;
static constexpr double kMinEqualShare = 0.5;
/// Fewer integers may all differ by chance.
static constexpr int64_t kMinJudgedChoices = 16;
static constexpr size_t kMaxNamedLayers = 5;

void Agreement::add(const StoredTensor &exact, const StoredTensor &narrow) {
  // The size of a selection may change, and then its elements do not line up.
  if (exact.shape != narrow.shape)
    return;
  std::vector<double> wanted = readElements(exact), got = readElements(narrow);
  if (!isFloat(*exact.getDType())) {
    choices += wanted.size();
    for (auto [x, y] : llvm::zip_equal(wanted, got))
      equalChoices += x == y;
    return;
  }
  for (auto [x, y] : llvm::zip_equal(wanted, got)) {
    if (!std::isfinite(x))
      continue;
    ++floats;
    if (!std::isfinite(y)) {
      ++lost;
      continue;
    }
    both += x * y;
    exactEnergy += x * x;
    narrowEnergy += y * y;
    largestDifference = std::max(largestDifference, std::abs(x - y));
  }
  size_t classes = exact.shape.empty() ? 1 : exact.shape.back();
  for (size_t first = 0; classes > 1 && first < wanted.size();
       first += classes) {
    auto findTop = [&](ArrayRef<double> numbers) {
      ArrayRef<double> row = numbers.slice(first, classes);
      return llvm::max_element(row) - row.begin();
    };
    ++choices;
    equalChoices += findTop(wanted) == findTop(got);
  }
}

double Agreement::getCosine() const {
  if (exactEnergy == 0 || narrowEnergy == 0)
    return exactEnergy == narrowEnergy;
  return both / std::sqrt(exactEnergy * narrowEnergy);
}

bool Agreement::hasCollapsed(Precision precision) const {
  // On noise, a model's choices are close calls that any rounding changes.
  if (floats == 0)
    return hasRealInputs && choices >= kMinJudgedChoices &&
           equalChoices < choices * kMinEqualShare;
  double least = precision == Precision::Int4 ? kMinNibbleCosine : kMinCosine;
  // The cosine alone would overlook an output of another size.
  double closeness =
      exactEnergy == 0 ? 1 : 2 * both / (exactEnergy + narrowEnergy);
  return lost > 0 || closeness < least;
}

void Agreement::print(raw_ostream &os) const {
  os << "  " << name << ": ";
  llvm::ListSeparator comma;
  if (floats > 0)
    os << comma
       << llvm::format("cosine %.6f, largest difference %.3g", getCosine(),
                       largestDifference);
  if (lost > 0)
    os << comma << lost << " elements that are no longer finite";
  if (choices > 0)
    os << comma
       << llvm::formatv(floats > 0 ? "same top class in {0} of {1} rows"
                                   : "{0} of {1} elements equal",
                        equalChoices, choices);
  os << (floats + choices == 0 ? "nothing to compare\n" : "\n");
}

uint64_t latebind::countWeightBytes(ModuleOp module) {
  DenseSet<Attribute> seen;
  uint64_t bytes = 0;
  module.walk([&](late::ConstantOp op) {
    if (!op.getValue().isSplat() && seen.insert(op.getValue()).second)
      bytes += late::getByteSize(op.getType());
  });
  return bytes;
}

void latebind::printSize(raw_ostream &os, ArrayRef<Layer> layers,
                         Precision precision, uint64_t bytesBefore,
                         uint64_t bytesAfter) {
  auto count = [&](Precision wanted) {
    return llvm::count_if(
        layers, [&](const Layer &layer) { return layer.precision == wanted; });
  };
  os << "Lowered " << count(precision)
     << (count(precision) == 1 ? " layer to " : " layers to ")
     << getName(precision);
  if (precision == Precision::Int4 && count(Precision::Int8) > 0)
    os << " and " << count(Precision::Int8) << " to int8";
  auto [unit, name] =
      bytesBefore < 1e6 ? std::pair(1e3, "kB") : std::pair(1e6, "MB");
  os << llvm::formatv(
      ": the weights take {0:f1} {2}, which is {3:p0} of {1:f1} {2}\n",
      bytesAfter / unit, bytesBefore / unit, name,
      bytesBefore == 0 ? 1 : double(bytesAfter) / bytesBefore);
}

SmallVector<const Layer *> latebind::findLossiest(ArrayRef<Layer> layers) {
  SmallVector<const Layer *> lowered;
  for (const Layer &layer : layers)
    if (layer.precision != Precision::F32)
      lowered.push_back(&layer);
  llvm::sort(lowered, [](const Layer *x, const Layer *y) {
    return std::pair(-x->loss, x) < std::pair(-y->loss, y);
  });
  StringSet<> named;
  llvm::erase_if(lowered, [&](const Layer *layer) {
    return named.size() == kMaxNamedLayers ||
           !named.insert(layer->names.front()).second;
  });
  return lowered;
}

void latebind::printLayers(raw_ostream &os, StringRef title,
                           ArrayRef<const Layer *> layers) {
  if (layers.empty())
    return;
  os << title << ":\n";
  for (const Layer *layer : layers.take_front(kMaxNamedLayers))
    os << llvm::formatv("  {0,7:p2}  {1}\n", layer->loss, layer->names.front());
  if (layers.size() > kMaxNamedLayers)
    os << "  and " << layers.size() - kMaxNamedLayers << " more\n";
}
