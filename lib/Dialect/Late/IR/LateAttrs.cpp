//===- LateAttrs.cpp - Enums, initializers and subscripts -----------------===//

#include "latebind/Dialect/Late/IR/LateDialect.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

namespace latebind::late {

static FailureOr<APFloat> parseReal(AsmParser &parser) {
  double value = 0;
  if (parser.parseFloat(value))
    return failure();
  return APFloat(value);
}

} // namespace latebind::late

#include "latebind/Dialect/Late/IR/LateEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "latebind/Dialect/Late/IR/LateAttrs.cpp.inc"

void LateDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "latebind/Dialect/Late/IR/LateAttrs.cpp.inc"
      >();
}

LogicalResult ConstantAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                   TypedAttr value) {
  if (!isa<FloatAttr, IntegerAttr, DenseIntOrFPElementsAttr>(value) ||
      !getDType(getElementTypeOrSelf(value.getType())))
    return emitError() << "a constant initializer takes a number or a dense "
                          "tensor of "
                       << listDTypes(&DTypeInfo::mlirName, "or");
  return success();
}

LogicalResult
SubscriptAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                      SubscriptKind kind, std::optional<int64_t> begin,
                      std::optional<int64_t> end, int64_t step) {
  if (step == 0)
    return emitError() << "the step of a slice cannot be 0";
  if (kind != SubscriptKind::Range &&
      (begin.has_value() != (kind == SubscriptKind::Index) || end || step != 1))
    return emitError() << "only an index has a begin, and only a range more";
  return success();
}
