//===- Safetensors.cpp - Parses the safetensors format --------------------===//
//
//
// The file is a little-endian 64-bit length, that many bytes of JSON, and then
// the data, which the tensors cover with no gap and no overlap.
//
//===----------------------------------------------------------------------===//

#include "latebind/Support/Safetensors.h"

#include "latebind/Support/FileKind.h"

#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MathExtras.h"

using namespace latebind;
using namespace llvm;

/// The format's own limit.
constexpr uint64_t kMaxHeaderBytes = 100'000'000;
/// The header, a tensor, and its shape.
constexpr int kMaxHeaderDepth = 3;
/// An index may have any metadata.
constexpr int kMaxIndexDepth = 64;

template <typename... Args>
static Error fail(const char *format, Args &&...args) {
  return createStringError(formatv(format, std::forward<Args>(args)...).str());
}

static Error isNot(StringRef expected, StringRef contents) {
  StringRef kind = guessFileKind(contents);
  return kind.empty() ? fail("it is not {0}", expected)
                      : fail("it is {0}", kind);
}

/// Parses `text`, which starts with a brace. LLVM's parser recurses without a
/// limit and drops repeated keys, so a scan looks for both.
static Expected<json::Object> parseObject(StringRef text, StringRef role,
                                          int maxDepth) {
  int depth = 0;
  size_t keyCount = 0;
  bool inString = false;
  for (size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    if (c == '"')
      inString = !inString;
    else if (inString)
      i += c == '\\';
    else if (c == '{' || c == '[')
      ++depth;
    else if (c == '}' || c == ']')
      --depth;
    else if (c == ':' && depth == 1)
      ++keyCount;
    if (depth > maxDepth)
      return fail("its JSON {0} is nested too deeply", role);
  }

  Expected<json::Value> value = json::parse(text);
  if (!value)
    return fail("its {0} is not valid JSON: {1}", role,
                toString(value.takeError()));
  json::Object &object = *value->getAsObject();
  if (object.size() != keyCount)
    return fail("its {0} lists a name twice", role);
  return std::move(object);
}

static Expected<StoredTensor>
parseTensor(StringRef name, const json::Value &value, StringRef data) {
  StoredTensor tensor;
  std::vector<int64_t> offsets;
  json::Path::Root root(name);
  json::ObjectMapper fields(value, root);
  if (!fields || !fields.map("dtype", tensor.dtypeName) ||
      !fields.map("shape", tensor.shape) ||
      !fields.map("data_offsets", offsets))
    return fail("its header is malformed: {0}", toString(root.getError()));

  auto print = [](ArrayRef<int64_t> list) {
    return formatv("[{0:$[, ]}]", make_range(list.begin(), list.end())).str();
  };
  if (offsets.size() != 2 || offsets[0] < 0 || offsets[0] > offsets[1])
    return fail("tensor '{0}' has invalid data offsets {1}", name,
                print(offsets));
  if (static_cast<uint64_t>(offsets[1]) > data.size())
    return fail("it is truncated: tensor '{0}' ends at byte {1} of the data, "
                "which has only {2}",
                name, offsets[1], data.size());
  tensor.data = ArrayRef(data.data() + offsets[0], data.data() + offsets[1]);

  // No variable takes a tensor of another type, so its size does not matter.
  std::optional<DType> dtype = tensor.getDType();
  int64_t bytes = dtype ? getByteWidth(*dtype) : 1;
  for (int64_t size : tensor.shape) {
    if (size < 0)
      return fail("tensor '{0}' has a negative dim in its shape {1}", name,
                  print(tensor.shape));
    if (MulOverflow(bytes, size, bytes))
      return fail("the size of tensor '{0}' of shape {1} overflows", name,
                  print(tensor.shape));
  }
  if (dtype && static_cast<uint64_t>(bytes) != tensor.data.size())
    return fail("tensor '{0}' has {1} bytes, but {2} of shape {3} takes {4}",
                name, tensor.data.size(), tensor.dtypeName, print(tensor.shape),
                bytes);
  return tensor;
}

static Error verifyCoverage(const StoredTensors &tensors, StringRef data) {
  std::vector<std::tuple<const char *, const char *, StringRef>> spans;
  for (const auto &[name, tensor] : tensors)
    spans.emplace_back(tensor.data.begin(), tensor.data.end(), name);
  llvm::sort(spans);

  const char *covered = data.begin();
  for (auto [begin, end, name] : spans) {
    if (begin != covered)
      return fail("the data of tensor '{0}' {1}", name,
                  begin < covered ? "overlaps that of another"
                                  : "follows a gap");
    covered = end;
  }
  if (covered != data.end())
    return fail("{0} bytes follow the last tensor", data.end() - covered);
  return Error::success();
}

Expected<StoredTensors>
latebind::parseSafetensors(const std::shared_ptr<MemoryBuffer> &file) {
  StringRef contents = file->getBuffer();
  StringRef rest = contents.substr(sizeof(uint64_t));
  if (!rest.starts_with("{"))
    return isNot("a safetensors file", contents);
  uint64_t headerBytes = support::endian::read64le(contents.data());
  if (headerBytes < 2 || headerBytes > kMaxHeaderBytes)
    return fail("its header has an invalid length of {0} bytes", headerBytes);
  if (headerBytes > rest.size())
    return fail("it is truncated: its header takes {0} bytes, but only {1} "
                "are there",
                headerBytes, rest.size());

  Expected<json::Object> header =
      parseObject(rest.take_front(headerBytes), "header", kMaxHeaderDepth);
  if (!header)
    return header.takeError();
  header->erase("__metadata__");

  StoredTensors tensors;
  // Go in order of name, so that a file always gives the same error.
  StringRef data = rest.drop_front(headerBytes);
  for (const auto *field : json::sortedElements(*header)) {
    Expected<StoredTensor> tensor =
        parseTensor(field->first, field->second, data);
    if (!tensor)
      return tensor.takeError();
    tensor->owner = file;
    tensors.emplace(field->first.str(), std::move(*tensor));
  }
  if (Error error = verifyCoverage(tensors, data))
    return error;
  return tensors;
}

Expected<ShardIndex> latebind::parseShardIndex(StringRef text) {
  text.consume_front("\xef\xbb\xbf");
  if (!text.ltrim().starts_with("{"))
    return isNot("an index of shards", text);
  Expected<json::Object> object = parseObject(text, "text", kMaxIndexDepth);
  if (!object)
    return object.takeError();

  ShardIndex index;
  json::Path::Root root;
  const json::Value *map = object->get("weight_map");
  if (!map || !fromJSON(*map, index, root))
    return fail("it is not an index of shards, whose \"weight_map\" names a "
                "file for each tensor");
  return index;
}
