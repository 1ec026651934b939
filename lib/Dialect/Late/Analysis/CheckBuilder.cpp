//===- CheckBuilder.cpp - Checks that name the source ---------------------===//

#include "latebind/Dialect/Late/Analysis/CheckBuilder.h"

#include "latebind/Dialect/Native/NativeOps.h"

using namespace mlir;
using namespace latebind;

CheckBuilder &CheckBuilder::operator<<(StringRef text) {
  format += native::CheckOp::escape(text);
  return *this;
}

CheckBuilder &CheckBuilder::operator<<(Value index) {
  size_t position = llvm::find(values, index) - values.begin();
  if (position == values.size())
    values.push_back(index);
  format += "{" + std::to_string(position) + "}";
  return *this;
}

static char getLetter(DType dtype) {
  if (isFloat(dtype))
    return dtype == DType::F64 ? 'd' : 'f';
  return dtype == DType::U64 ? 'u' : 'i';
}

void CheckBuilder::addElement(DType dtype, Value bits) {
  format += "{" + std::to_string(values.size()) + getLetter(dtype) + "}";
  values.push_back(bits);
}

void CheckBuilder::addElements(DType dtype, Value count, ValueRange first) {
  format += "{" + std::to_string(values.size()) + getLetter(dtype) +
            std::to_string(first.size()) + "}";
  values.push_back(count);
  llvm::append_range(values, first);
}

void CheckBuilder::build(OpBuilder &builder, Value condition) {
  native::CheckOp::create(builder, loc, condition, format, values);
}
