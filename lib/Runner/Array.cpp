//===- Array.cpp - A tensor that owns its data ----------------------------===//

#include "Array.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <charconv>

using namespace latebind;
using namespace llvm;

std::optional<int64_t> latebind::getByteSize(const latebind_tensor &tensor) {
  int64_t bytes = getByteWidth(getDType(tensor));
  for (int64_t size : getShape(tensor))
    if (MulOverflow(bytes, size, bytes))
      return std::nullopt;
  return bytes;
}

Expected<Array> Array::allocate(const latebind_tensor &type) {
  int64_t bytes = *getByteSize(type);
  Array array{type, WritableMemoryBuffer::getNewUninitMemBuffer(
                        bytes, /*BufferName=*/"", Align(64))};
  if (!array.buffer)
    return createStringError("out of memory: cannot allocate " + Twine(bytes) +
                             " bytes");
  array.tensor.data = array.buffer->getBufferStart();
  return array;
}

/// Prints each element in the fewest digits that read back as the same value.
template <typename T>
static void printRows(const latebind_tensor &tensor, raw_ostream &os) {
  ArrayRef<T> values(static_cast<const T *>(tensor.data),
                     *getByteSize(tensor) / sizeof(T));
  size_t rowLength = tensor.rank ? getShape(tensor).back() : 1;
  for (auto [index, value] : enumerate(values)) {
    char text[32];
    // The plus sign makes a bool a number, and a half a float.
    os.write(text, std::to_chars(text, std::end(text), +value).ptr - text);
    os << ((index + 1) % rowLength ? ' ' : '\n');
  }
}

std::string latebind::formatType(StringRef name,
                                 const latebind_tensor &tensor) {
  return formatv("{0}: {1}[{2:$[, ]}]", name, getName(getDType(tensor)),
                 iterator_range(getShape(tensor)));
}

void latebind::print(StringRef name, const latebind_tensor &tensor,
                     raw_ostream &os) {
  os << formatType(name, tensor) << '\n';
  visitCType(getDType(tensor),
             [&](auto element) { printRows<decltype(element)>(tensor, os); });
}
