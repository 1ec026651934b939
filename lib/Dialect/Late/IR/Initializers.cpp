//===- Initializers.cpp - The first values of variables -------------------===//

#include "latebind/Dialect/Late/IR/Initializers.h"

#include "latebind/Dialect/Late/IR/Elements.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/MemAlloc.h"

#include <cmath>
#include <random>

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

Attribute late::getDefaultInitializer(Type elementType) {
  if (isa<FloatType>(elementType))
    return GlorotUniformAttr::get(elementType.getContext());
  return ZerosAttr::get(elementType.getContext());
}

std::optional<ArrayRef<int64_t>>
late::getInitializerShape(Attribute initializer) {
  auto constant = dyn_cast_if_present<ConstantAttr>(initializer);
  if (!constant)
    return std::nullopt;
  auto type = dyn_cast<ShapedType>(constant.getValue().getType());
  return type ? type.getShape() : ArrayRef<int64_t>();
}

/// A float holds any integer, though it may round it.
template <typename T>
static bool holds(const llvm::APSInt &whole) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_integral_v<T>)
    return whole >= Limits::min() &&
           llvm::APSInt::compareValues(
               whole, llvm::APSInt::getUnsigned(Limits::max())) <= 0;
  return true;
}

/// Is `std::nextafter`, for halves too.
template <typename T>
static T stepToward(T from, T to) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::nextafter(from, to);
  } else {
    constexpr uint16_t kSign = 0x8000;
    if (from == to)
      return to;
    if (from == 0.0f)
      from.bits = (to.bits & kSign) | 1;
    else
      from.bits += (from < to) == (from > 0.0f) ? 1 : -1;
    return from;
  }
}

namespace {

/// The standard fixes the output of its engines but not of its distributions,
/// so those are written out to give the same values everywhere.
class RandomStream {
public:
  RandomStream(uint64_t seed, StringRef name) {
    SmallVector<uint32_t> words = {llvm::Lo_32(seed), llvm::Hi_32(seed)};
    llvm::append_range(words, name.bytes());
    std::seed_seq sequence(words.begin(), words.end());
    engine.seed(sequence);
  }

  /// Draws from [0, 1).
  double uniform() { return static_cast<double>(engine() >> 11) * 0x1p-53; }

  /// Draws from the standard normal distribution, by the Box-Muller transform.
  double normal() {
    double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * llvm::numbers::pi * uniform());
  }

  double truncatedNormal() {
    double value = normal();
    while (std::abs(value) >= 2)
      value = normal();
    return value;
  }

private:
  std::mt19937_64 engine;
};

/// Computes the elements of one variable, as values of type `T`.
template <typename T>
class Evaluator {
public:
  Evaluator(ShapedType type, StringRef name, uint64_t seed, Location loc)
      : type(type), name(name), random(seed, name), loc(loc) {}

  FailureOr<ElementsAttr> evaluate(Attribute initializer) {
    return llvm::TypeSwitch<Attribute, FailureOr<ElementsAttr>>(initializer)
        .Case([&](ZerosAttr) { return makeZeros(); })
        .Case([&](OnesAttr) { return generate([] { return 1; }); })
        .Case([&](ConstantAttr attr) { return repeat(attr.getValue()); })
        .Case([&](NormalAttr attr) {
          return drawNormal(attr, &RandomStream::normal);
        })
        .Case([&](TruncatedNormalAttr attr) {
          return drawNormal(attr, &RandomStream::truncatedNormal);
        })
        .Case([&](UniformAttr attr) {
          return drawUniform(attr.getMin().convertToDouble(),
                             attr.getMax().convertToDouble());
        })
        .Case([&](UniformUnitScalingAttr attr) {
          return drawSymmetric(attr.getFactor().convertToDouble() *
                               std::sqrt(3 / std::max(getProductBut(1), 1.0)));
        })
        .Case([&](GlorotUniformAttr) {
          return drawSymmetric(std::sqrt(3 / std::max(getMeanFan(), 1.0)));
        });
  }

private:
  InFlightDiagnostic emitError() {
    return mlir::emitError(loc) << "cannot initialize '" << name << "': ";
  }

  /// Fresh pages that are only read take no memory, however large a cache is.
  ElementsAttr makeZeros() {
    size_t size = getByteSize(type);
    ArrayRef bytes(static_cast<char *>(llvm::safe_calloc(size, 1)), size);
    return makeElements(type, name,
                        UnmanagedAsmResourceBlob::allocateWithAlign(
                            bytes, alignof(T), [](void *data, size_t, size_t) {
                              std::free(data);
                            }));
  }

  template <typename Next>
  FailureOr<ElementsAttr> generate(Next next) {
    AsmResourceBlob blob =
        HeapAsmResourceBlob::allocate(getByteSize(type), alignof(T));
    std::generate_n(reinterpret_cast<T *>(blob.getMutableData().data()),
                    type.getNumElements(),
                    [&] { return static_cast<T>(next()); });
    return makeElements(type, name, std::move(blob));
  }

  template <typename Next>
  FailureOr<ElementsAttr> generateFloats(Next next) {
    if (std::is_integral_v<T>)
      return emitError() << "its initializer draws floats, and it holds "
                         << type.getElementType();
    return generate(next);
  }

  FailureOr<ElementsAttr> repeat(TypedAttr value) {
    auto given = dyn_cast<DenseElementsAttr>(value);
    if (!given) {
      Attribute scalar = value;
      given = DenseElementsAttr::get(RankedTensorType::get({}, value.getType()),
                                     scalar);
    }
    int64_t count = type.getNumElements();
    if (given.size() > std::max<int64_t>(count, 1) || (given.empty() && count))
      return emitError() << "it has " << count << " elements, and "
                         << given.size() << " are given";

    SmallVector<T> values;
    if (isa<FloatType>(given.getElementType())) {
      if (std::is_integral_v<T>)
        return emitError() << "floats are given, and it holds "
                           << type.getElementType();
      for (const APFloat &element : given.getValues<APFloat>())
        values.push_back(static_cast<T>(element.convertToDouble()));
    } else {
      bool isSigned = latebind::isSigned(*getDType(given.getElementType()));
      for (const APInt &element : given.getValues<APInt>()) {
        llvm::APSInt whole(element, /*isUnsigned=*/!isSigned);
        if (!holds<T>(whole))
          return emitError() << toString(whole, /*Radix=*/10)
                             << " does not fit in " << type.getElementType();
        values.push_back(isSigned ? static_cast<T>(whole.getSExtValue())
                                  : static_cast<T>(whole.getZExtValue()));
      }
    }
    size_t position = 0;
    return generate(
        [&] { return values[std::min(position++, values.size() - 1)]; });
  }

  template <typename AttrTy>
  FailureOr<ElementsAttr> drawNormal(AttrTy attr,
                                     double (RandomStream::*draw)()) {
    double mean = attr.getMean().convertToDouble();
    double stddev = attr.getStddev().convertToDouble();
    return generateFloats([&] { return mean + stddev * (random.*draw)(); });
  }

  FailureOr<ElementsAttr> drawUniform(double min, double max) {
    if constexpr (std::is_integral_v<T>) {
      using Limits = std::numeric_limits<T>;
      if (!(min < max && min >= Limits::min() &&
            max <= static_cast<double>(Limits::max()) + 1))
        return emitError() << "its range is empty, or does not fit in "
                           << type.getElementType();
      return generate(
          [&] { return std::floor(min + (max - min) * random.uniform()); });
    } else {
      // Rounding must not reach the end of the range.
      T last = stepToward(static_cast<T>(max), static_cast<T>(min));
      return generate([&] {
        auto value = static_cast<T>(min + (max - min) * random.uniform());
        return value == static_cast<T>(max) ? last : value;
      });
    }
  }

  FailureOr<ElementsAttr> drawSymmetric(double limit) {
    return generateFloats([&] { return limit * (2 * random.uniform() - 1); });
  }

  /// Returns the product of all dims but the last `count`.
  double getProductBut(size_t count) {
    ArrayRef<int64_t> shape = type.getShape();
    return ShapedType::getNumElements(
        shape.drop_back(std::min(count, shape.size())));
  }

  double getMeanFan() {
    ArrayRef<int64_t> shape = type.getShape();
    if (shape.size() < 2)
      return type.getNumElements();
    return getProductBut(2) * (shape[shape.size() - 2] + shape.back()) / 2;
  }

  ShapedType type;
  StringRef name;
  RandomStream random;
  Location loc;
};

} // namespace

FailureOr<ElementsAttr> late::evaluateInitializer(Attribute initializer,
                                                  ShapedType type,
                                                  StringRef name, uint64_t seed,
                                                  Location loc) {
  return visitCType(*getDType(type.getElementType()), [&](auto element) {
    return Evaluator<decltype(element)>(type, name, seed, loc)
        .evaluate(initializer);
  });
}
