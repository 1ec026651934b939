//===- Samples.cpp - The inputs that a model is tried on ------------------===//

#include "Samples.h"

#include "latebind/Dialect/Late/IR/LateOps.h"

#include "llvm/ADT/SetVector.h"

#include <random>

using namespace mlir;
using namespace latebind;

/// The most of a batch that one call takes, which bounds its memory.
static constexpr int64_t kMaxBatch = 16;
/// The most elements of a generated input whose size is ours to choose.
static constexpr int64_t kMaxGenerated = 1 << 22;

static void fill(const StoredTensor &array, function_ref<double()> next) {
  visitCType(*array.getDType(), [&](auto element) {
    for (size_t first = 0; first < array.data.size(); first += sizeof element) {
      element = static_cast<decltype(element)>(next());
      std::memcpy(getElements(array) + first, &element, sizeof element);
    }
  });
}

//===----------------------------------------------------------------------===//
// Real inputs
//===----------------------------------------------------------------------===//

/// Returns a copy of `array` that has the dtype of `input`.
static llvm::Expected<StoredTensor> convertFor(const TensorInfo &input,
                                               const StoredTensor &array) {
  std::optional<DType> own = array.getDType();
  std::vector<double> numbers =
      own ? readElements(array) : std::vector<double>();
  bool isLossless = own && (isFloat(input.dtype) || !isFloat(*own));
  if (isLossless && !isFloat(input.dtype) && getByteWidth(input.dtype) < 8)
    isLossless = llvm::all_of(numbers, [&](double number) {
      auto [least, most] = getIntegerRange(input.dtype);
      return number >= least && number <= most;
    });
  if (!isLossless || int64_t(array.shape.size()) > kMaxRank)
    return llvm::createStringError("'" + input.name +
                                   "' cannot be read as an input of " +
                                   getName(input.dtype));
  StoredTensor result = makeArray(input.dtype, array.shape);
  fill(result, [&, next = numbers.begin()]() mutable { return *next++; });
  return result;
}

/// Returns how much of the first dim one call takes, or 0 for all of it.
static int64_t chooseBatch(const EntryInfo &entry, const Arrays &arrays) {
  if (entry.inputs.empty() || entry.inputs[0].dims.empty())
    return 0;
  const DimInfo &first = entry.inputs[0].dims[0];
  for (auto [input, array] : llvm::zip_equal(entry.inputs, arrays))
    if (input.dims.empty() || array.shape.size() != input.dims.size() ||
        input.dims[0].size != first.size || input.dims[0].name != first.name ||
        array.shape[0] != arrays[0].shape[0] ||
        (!first.size && llvm::count_if(input.dims, [&](const DimInfo &dim) {
                          return dim.name == first.name;
                        }) > 1))
      return 0;
  return first.size.value_or(kMaxBatch);
}

llvm::Expected<std::vector<Arrays>>
latebind::splitIntoCalls(const EntryInfo &entry, const StoredTensors &arrays) {
  Arrays whole;
  for (const TensorInfo &input : entry.inputs) {
    auto found = arrays.find(entry.name + "." + input.name);
    if (found == arrays.end())
      found = arrays.size() == 1 && entry.inputs.size() == 1
                  ? arrays.begin()
                  : arrays.find(input.name);
    if (found == arrays.end())
      return std::vector<Arrays>();
    if (llvm::Error error =
            convertFor(input, found->second).moveInto(whole.emplace_back()))
      return error;
  }
  int64_t batch = chooseBatch(entry, whole);
  if (batch == 0 || whole[0].shape[0] == 0)
    return std::vector<Arrays>(1, whole);

  std::vector<Arrays> calls;
  int64_t total = whole[0].shape[0];
  for (int64_t first = 0; first < total; first += batch)
    for (StoredTensor &part : calls.emplace_back(whole)) {
      size_t rowBytes = part.data.size() / total;
      part.shape[0] = std::min(batch, total - first);
      part.data = part.data.slice(first * rowBytes, part.shape[0] * rowBytes);
    }
  return calls;
}

//===----------------------------------------------------------------------===//
// Generated inputs
//===----------------------------------------------------------------------===//

/// Returns the fewest rows of a table that `input` is looked up in, or 0.
static int64_t countTableRows(Value input) {
  int64_t rows = 0;
  llvm::SetVector<Value> reached;
  reached.insert(input);
  for (size_t next = 0; next < reached.size(); ++next)
    for (OpOperand &use : reached[next].getUses()) {
      Operation *user = use.getOwner();
      auto gather = dyn_cast<late::GatherOp>(user);
      if (gather && use.get() == gather.getIndices()) {
        int64_t own = gather.getTable().getType().getShape().front();
        if (gather.getAxis() == 0 && own > 0)
          rows = rows == 0 ? own : std::min(rows, own);
      } else if (user->hasTrait<late::Movement>() ||
                 isa<late::CastOp, late::SelectOp>(user)) {
        reached.insert(user->getResult(0));
      }
    }
  return rows;
}

InputGenerator::InputGenerator(const EntryInfo &entry, func::FuncOp function)
    : entry(entry) {
  for (size_t number : llvm::seq(entry.inputs.size()))
    tableRows.push_back(countTableRows(function.getArgument(number)));
}

/// An integer that is neither an index nor a sample of a signal is likely to be
/// a mask or a length, and is `otherInteger`.
Arrays InputGenerator::generate(int64_t batch, int64_t size,
                                int64_t otherInteger) const {
  std::mt19937 engine;
  auto draw = [&] { return engine() * 0x1p-32; };
  llvm::StringMap<int64_t> sizes;
  Arrays arrays;
  for (auto [input, rows] : llvm::zip_equal(entry.inputs, tableRows)) {
    SmallVector<int64_t> shape;
    for (auto [axis, dim] : llvm::enumerate(input.dims)) {
      int64_t chosen = axis == 0 && input.dims.size() > 1 ? batch : size;
      if (llvm::product_of(shape) * chosen > kMaxGenerated)
        chosen = 1;
      shape.push_back(dim.size
                          ? *dim.size
                          : sizes.try_emplace(dim.name, chosen).first->second);
    }
    DType dtype = input.dtype;
    fill(arrays.emplace_back(makeArray(dtype, shape)), [&, rows = rows] {
      if (rows > 0 && (isFloat(dtype) || getByteWidth(dtype) > 2))
        return std::floor(draw() * rows);
      if (isFloat(dtype))
        return draw();
      if (dtype == DType::Bool || getByteWidth(dtype) > 2)
        return double(otherInteger);
      auto [least, most] = getIntegerRange(dtype);
      if (rows > 0)
        return std::floor(draw() * std::min(rows, most));
      return std::floor(least + draw() * (most - least + 1));
    });
  }
  return arrays;
}

std::optional<Arrays>
InputGenerator::search(function_ref<bool(const Arrays &)> accepted) const {
  for (int64_t otherInteger : {1, 0})
    for (int64_t size : {32, 64, 224, 8, 1024, 1})
      for (int64_t batch : {4, 1})
        if (Arrays inputs = generate(batch, size, otherInteger);
            accepted(inputs))
          return inputs;
  return std::nullopt;
}
