//===- Npy.cpp - Reads and writes NumPy's .npy format ---------------------===//
//
// The file is a magic string, a version, a length, that many bytes holding a
// Python dict, and the data.
//
//===----------------------------------------------------------------------===//

#include "Array.h"
#include "latebind/Support/FileKind.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"

using namespace latebind;
using namespace llvm;

static constexpr StringLiteral kMagic = "\x93NUMPY";

namespace {
struct Header {
  std::optional<StringRef> descr;
  std::optional<bool> isFortranOrder;
  std::optional<SmallVector<int64_t>> shape;
};

class HeaderParser {
public:
  explicit HeaderParser(StringRef text) : rest(text) {}

  /// Returns nothing unless the text is a dict with the three fields.
  std::optional<Header> parse() {
    Header header;
    if (consume("{") && parseList("}", [&] { return parseField(header); }) &&
        rest.trim().empty() && header.descr && header.isFortranOrder &&
        header.shape)
      return header;
    return std::nullopt;
  }

private:
  bool consume(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  bool parseList(StringRef end, function_ref<bool()> parseItem) {
    while (!consume(end)) {
      if (!parseItem())
        return false;
      if (!consume(","))
        return consume(end);
    }
    return true;
  }

  std::optional<StringRef> parseString() {
    StringRef quote = rest.ltrim().take_front(), text;
    if (!consume("'") && !consume("\""))
      return std::nullopt;
    std::tie(text, rest) = rest.split(quote);
    return text;
  }

  bool parseDim(SmallVector<int64_t> &shape) {
    rest = rest.ltrim();
    if (rest.consumeInteger(10, shape.emplace_back()))
      return false;
    consume("L"); // As Python 2 wrote it.
    return shape.back() >= 0;
  }

  bool parseField(Header &header) {
    std::optional<StringRef> key = parseString();
    if (!consume(":"))
      return false;
    if (key == "descr")
      return (header.descr = parseString()).has_value();
    if (key == "fortran_order")
      return *(header.isFortranOrder = consume("True")) || consume("False");
    header.shape.emplace();
    return key == "shape" && consume("(") &&
           parseList(")", [&] { return parseDim(*header.shape); });
  }

  StringRef rest;
};
} // namespace

/// Returns NumPy's code for `info`, such as "f4".
static std::string getTypeCode(const DTypeInfo &info) {
  // NumPy has no code for it, and saves it as plain bytes.
  if (info.dtype == DType::BF16)
    return "V2";
  switch (info.typeClass) {
  case DTypeClass::Float:
    return "f" + itostr(info.bytes);
  case DTypeClass::Signed:
    return "i" + itostr(info.bytes);
  case DTypeClass::Unsigned:
    return "u" + itostr(info.bytes);
  case DTypeClass::Bool:
    return "b" + itostr(info.bytes);
  }
  llvm_unreachable("unknown class of dtype");
}

/// Returns NumPy's name for a code such as "f2".
static std::string describeTypeCode(StringRef code) {
  StringRef kind = StringSwitch<StringRef>(code.take_front())
                       .Case("f", "float")
                       .Case("i", "int")
                       .Case("u", "uint")
                       .Case("c", "complex")
                       .Default("");
  unsigned bytes;
  if (!kind.empty() && to_integer(code.drop_front(), bytes, 10))
    return (kind + Twine(8 * bytes)).str();
  return StringSwitch<std::string>(code.take_front())
      .Cases({"S", "U"}, "string")
      .Case("O", "object")
      .Default(("'" + code + "'").str());
}

/// Takes the header off the front of `contents`.
static Expected<Header> consumeHeader(StringRef &contents) {
  if (!contents.consume_front(kMagic)) {
    StringRef kind = guessFileKind(contents);
    return createStringError("it is " +
                             (kind.empty() ? "not a .npy file" : kind));
  }
  if (contents.size() < 6)
    return createStringError("it is truncated");
  unsigned major = contents.bytes_begin()[0], minor = contents.bytes_begin()[1];
  if (major < 1 || major > 3 || minor != 0)
    return createStringError("its format has the unknown version " +
                             Twine(major) + "." + Twine(minor));
  size_t length = major == 1 ? support::endian::read16le(contents.data() + 2)
                             : support::endian::read32le(contents.data() + 2);
  contents = contents.drop_front(major == 1 ? 4 : 6);
  if (contents.size() < length)
    return createStringError("it is truncated");

  StringRef text = contents.take_front(length);
  contents = contents.drop_front(length);
  if (std::optional<Header> header = HeaderParser(text).parse())
    return *header;
  return createStringError(text.contains("[(") ? "its dtype is structured"
                                               : "its header is malformed");
}

static void copyFromFortranOrder(StringRef data, const latebind_tensor &to) {
  size_t width = getByteWidth(getDType(to));
  for (size_t from = 0; from < data.size() / width; ++from) {
    size_t rest = from, index = 0;
    for (int64_t size : getShape(to)) {
      index = index * size + rest % size;
      rest /= size;
    }
    memcpy(static_cast<char *>(to.data) + index * width,
           data.data() + from * width, width);
  }
}

Expected<Array> latebind::parseNpy(StringRef data) {
  Expected<Header> header = consumeHeader(data);
  if (!header)
    return header.takeError();

  StringRef code = header->descr->ltrim("<>=|");
  const DTypeInfo *known = find_if(kDTypes, [&](const DTypeInfo &info) {
    return getTypeCode(info) == code;
  });
  if (known == std::end(kDTypes))
    return createStringError("its dtype is " + describeTypeCode(code) +
                             ", but a model takes only " +
                             listDTypes(&DTypeInfo::name, "and"));
  if (header->shape->size() > LATEBIND_MAX_RANK)
    return createStringError("its rank is over the limit of " +
                             Twine(LATEBIND_MAX_RANK));
  latebind_tensor type = {};
  type.dtype = static_cast<int32_t>(known->dtype);
  type.rank = header->shape->size();
  copy(*header->shape, type.shape);

  std::optional<int64_t> bytes = getByteSize(type);
  if (!bytes)
    return createStringError("the size of its shape overflows");
  int64_t available = data.size();
  if (available != *bytes)
    return createStringError(
        formatv("it is {0}: its shape takes {1} bytes, and it has {2}",
                available < *bytes ? "truncated" : "too long", *bytes,
                available)
            .str());

  Expected<Array> array = Array::allocate(type);
  if (!array)
    return array;
  MutableArrayRef<char> values = array->buffer->getBuffer();
  if (*header->isFortranOrder)
    copyFromFortranOrder(data, array->tensor);
  else
    copy(data, values.begin());

  size_t width = getByteWidth(getDType(type));
  if (header->descr->starts_with(">"))
    for (char *value = values.begin(); value != values.end(); value += width)
      std::reverse(value, value + width);
  if (getDType(type) == DType::Bool)
    for (char &value : values)
      value = value != 0;
  return array;
}

Expected<Array> latebind::readNpy(StringRef path) {
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  Expected<Array> array =
      file ? parseNpy((*file)->getBuffer()) : errorCodeToError(file.getError());
  if (array)
    return array;
  return createStringError("cannot read '" + path +
                           "': " + toString(array.takeError()));
}

void latebind::writeNpy(const latebind_tensor &tensor, raw_ostream &os) {
  std::string header = formatv(
      "{{'descr': '<{0}', 'fortran_order': False, 'shape': ({1:$[, ]}{2})}",
      getTypeCode(getInfo(getDType(tensor))), iterator_range(getShape(tensor)),
      tensor.rank == 1 ? "," : "");
  // The format puts the data at a multiple of 64 bytes.
  size_t prefixBytes = kMagic.size() + 4;
  header.resize(alignTo(prefixBytes + header.size() + 1, 64) - prefixBytes,
                ' ');
  header.back() = '\n';

  os << kMagic << '\1' << '\0';
  support::endian::write<uint16_t>(os, header.size(), endianness::little);
  os << header;
  os.write(static_cast<const char *>(tensor.data), *getByteSize(tensor));
}
