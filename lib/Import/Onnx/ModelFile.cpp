//===- ModelFile.cpp - An ONNX file and its tensors -----------------------===//

#include "ModelFile.h"

#include "latebind/Support/FileKind.h"
#include "latebind/Support/ModelInterface.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InterleavedRange.h"
#include "llvm/Support/Path.h"

using namespace latebind;
using namespace latebind::onnx;
using llvm::createStringError;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

std::optional<PackedType> latebind::onnx::findPackedType(int64_t dataType) {
  // These are newer than the schema that Debian ships.
  static constexpr PackedType kTypes[] = {{21, "UINT4", 4, DType::U8},
                                          {22, "INT4", 4, DType::I8},
                                          {25, "UINT2", 2, DType::U8},
                                          {26, "INT2", 2, DType::I8}};
  for (const PackedType &type : kTypes)
    if (type.dataType == dataType)
      return type;
  return std::nullopt;
}

Expected<DType> latebind::onnx::readDType(int64_t dataType) {
  std::string name = "number " + std::to_string(dataType);
  if (llvm::isInt<32>(dataType) &&
      TensorProto::DataType_IsValid(static_cast<int>(dataType)))
    name = TensorProto::DataType_Name(
        static_cast<TensorProto::DataType>(dataType));
  else if (std::optional<PackedType> packed = findPackedType(dataType))
    name = packed->name;
  if (std::optional<DType> dtype = lookUpDType(&DTypeInfo::onnxName, name))
    return *dtype;
  return createStringError("the element type " + name +
                           ", which is not supported");
}

static Expected<std::unique_ptr<llvm::MemoryBuffer>> mapFile(StringRef path) {
  // Reading a pipe or a device might never end.
  llvm::sys::fs::file_status status;
  std::error_code error = llvm::sys::fs::status(path, status);
  if (!error && !is_regular_file(status))
    return createStringError("'" + path + "' is not a regular file");
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  if (!file)
    return createStringError("cannot read '" + path +
                             "': " + file.getError().message());
  return std::move(*file);
}

Expected<ModelFile> ModelFile::open(StringRef path) {
  std::unique_ptr<llvm::MemoryBuffer> contents;
  if (llvm::Error error = mapFile(path).moveInto(contents))
    return error;
  StringRef bytes = contents->getBuffer();
  if (!llvm::isInt<32>(static_cast<int64_t>(bytes.size())))
    return createStringError("'" + path +
                             "' is past the 2 GB that an ONNX file can hold; "
                             "save its weights as external data");

  ModelFile file;
  file.folder = llvm::sys::path::parent_path(path);
  file.model = std::make_shared<ModelProto>();
  if (file.model->ParseFromArray(bytes.data(),
                                 static_cast<int>(bytes.size())) &&
      file.model->has_graph())
    return file;
  StringRef kind = guessFileKind(bytes);
  return createStringError(
      "'" + path + "' is not an ONNX model: it is " +
      (kind.empty() ? "cut short, damaged or of another format" : kind));
}

std::vector<std::string> ModelFile::listExternalFiles() const {
  llvm::StringSet<> paths;
  auto add = [&](const TensorProto &tensor) {
    for (const auto &entry : tensor.external_data())
      if (entry.key() == "location")
        paths.insert(locate(entry.value()));
  };
  for (std::vector<const GraphProto *> pending = {&model->graph()};
       !pending.empty();) {
    const GraphProto &graph = *pending.back();
    pending.pop_back();
    llvm::for_each(graph.initializer(), add);
    for (const NodeProto &node : graph.node())
      for (const AttributeProto &attribute : node.attribute()) {
        add(attribute.t());
        pending.push_back(&attribute.g());
      }
  }
  return {paths.keys().begin(), paths.keys().end()};
}

std::string ModelFile::locate(StringRef location) const {
  llvm::SmallString<128> path(folder);
  llvm::sys::path::append(path, location);
  return std::string(path);
}

/// Links are followed, since a model hub's cache links each file to a store.
static bool staysInFolder(StringRef location) {
  using namespace llvm::sys::path;
  return !location.empty() && !location.contains('\0') &&
         !has_root_path(location, Style::windows) &&
         std::find(begin(location, Style::windows), end(location), "..") ==
             end(location);
}

llvm::Error ModelFile::mapExternalData(const TensorProto &tensor, size_t bytes,
                                       StoredTensor &result) {
  StringRef location;
  uint64_t offset = 0, length = bytes;
  for (const auto &entry : tensor.external_data()) {
    if (entry.key() == "location")
      location = entry.value();
    else if ((entry.key() == "offset" &&
              !llvm::to_integer(entry.value(), offset, 10)) ||
             (entry.key() == "length" &&
              !llvm::to_integer(entry.value(), length, 10)))
      return createStringError("an external " + entry.key() +
                               " that is not a number");
  }
  if (!staysInFolder(location))
    return createStringError("its data in '" + location +
                             "', which is outside the model's folder");

  std::string path = locate(location);
  if (!externalFiles.contains(path)) {
    auto mapped = mapFile(path);
    if (!mapped)
      return createStringError("its data in another file: " +
                               toString(mapped.takeError()));
    externalFiles[path] = std::move(*mapped);
  }
  StringRef contents = externalFiles[path]->getBuffer();
  if (offset > contents.size() || length > contents.size() - offset) {
    StringRef kind = guessFileKind(contents);
    return createStringError("its data past the end of '" + path +
                             "', which is " +
                             (kind.empty() ? "cut short" : kind));
  }
  result.data = {contents.data() + offset, length};
  result.owner = externalFiles[path];
  return llvm::Error::success();
}

/// Copies the list of numbers in which a tensor of `dtype` may be stored.
static void convertListedData(const TensorProto &tensor, DType dtype,
                              StoredTensor &result) {
  visitCType(dtype, [&](auto zero) {
    // A vector of bools would pack them. Halves are listed as their bits.
    using Element = std::conditional_t<
        sizeof zero == 1, uint8_t,
        std::conditional_t<sizeof zero == 2, uint16_t, decltype(zero)>>;
    auto copy = [&](const auto &list) {
      auto elements =
          std::make_shared<std::vector<Element>>(list.begin(), list.end());
      result.data = {reinterpret_cast<const char *>(elements->data()),
                     elements->size() * sizeof zero};
      result.owner = elements;
    };
    if constexpr (std::is_same_v<Element, float>)
      copy(tensor.float_data());
    else if constexpr (std::is_same_v<Element, double>)
      copy(tensor.double_data());
    else if constexpr (std::is_same_v<Element, int64_t>)
      copy(tensor.int64_data());
    else if constexpr (std::is_unsigned_v<Element> && sizeof zero >= 4)
      copy(tensor.uint64_data());
    else
      copy(tensor.int32_data());
  });
}

static void unpack(const PackedType &type, int64_t count,
                   StoredTensor &result) {
  auto levels = std::make_shared<std::vector<char>>(count);
  for (auto [position, level] : llvm::enumerate(*levels)) {
    size_t bit = position * type.bits;
    int field = (result.data[bit / 8] >> (bit % 8)) & ((1 << type.bits) - 1);
    level = static_cast<char>(
        isSigned(type.dtype) ? llvm::SignExtend32(field, type.bits) : field);
  }
  result.data = *levels;
  result.owner = levels;
}

Expected<StoredTensor> ModelFile::readTensor(const TensorProto &tensor) {
  std::optional<PackedType> packed = findPackedType(tensor.data_type());
  DType dtype{};
  if (packed)
    dtype = packed->dtype;
  else if (llvm::Error error = readDType(tensor.data_type()).moveInto(dtype))
    return error;
  StoredTensor result{getInfo(dtype).safetensorsName.str(),
                      {tensor.dims().begin(), tensor.dims().end()},
                      {},
                      model};
  if (tensor.dims_size() > kMaxRank)
    return createStringError("more than " + Twine(kMaxRank) + " dims");
  std::string shape = llvm::interleaved_array(result.shape).str();
  std::optional<int64_t> bytes = getByteWidth(dtype);
  for (int64_t size : result.shape)
    bytes = bytes && size >= 0 ? llvm::checkedMul(*bytes, size) : std::nullopt;
  if (!bytes)
    return createStringError("the impossible shape " + shape);
  int64_t unpackedBytes = *bytes;
  if (packed)
    bytes = llvm::divideCeilSigned(unpackedBytes, 8 / packed->bits);

  if (tensor.data_location() == TensorProto::EXTERNAL) {
    if (llvm::Error error = mapExternalData(tensor, *bytes, result))
      return error;
  } else if (tensor.has_raw_data()) {
    result.data = {tensor.raw_data().data(), tensor.raw_data().size()};
  } else {
    convertListedData(tensor, dtype, result);
  }
  if (result.data.size() != static_cast<size_t>(*bytes))
    return createStringError(Twine(result.data.size()) +
                             " bytes of data, where its shape " + shape +
                             " needs " + Twine(*bytes));
  if (dtype == DType::Bool &&
      llvm::any_of(result.data, [](char byte) { return byte & ~1; }))
    return createStringError("a bool that is neither 0 nor 1");
  if (packed)
    unpack(*packed, unpackedBytes, result);
  return result;
}
