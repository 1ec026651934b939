//===- Instance.cpp - Calls a model on Python's arrays --------------------===//

#include "Instance.h"

#include "latebind/Support/DType.h"
#include "latebind/Support/Spelling.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Support/Regex.h"

#include <nanobind/ndarray.h>

using namespace latebind;
using namespace latebind::python;
using llvm::ArrayRef;
using llvm::SmallVector;

const char *python::getDTypeName(int32_t dtype) {
  return getName(static_cast<DType>(dtype)).data();
}

//===----------------------------------------------------------------------===//
// Arrays
//===----------------------------------------------------------------------===//

namespace {

/// Holds the memory of a contiguous array in place.
class Buffer {
public:
  Buffer() = default;
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer() { PyBuffer_Release(&view); }

  /// Returns `value` as the tensor `info`, converted only if it must be.
  latebind_tensor read(nb::handle value, const latebind_tensor_info &info);

  /// Returns a new array like `tensor`, and points `tensor` to its data.
  nb::object allocate(latebind_tensor &tensor);

private:
  bool acquire(nb::handle value, DType dtype, bool isConverted);

  Py_buffer view = {};
};

} // namespace

/// Returns whether a `format` of the `struct` module is one of `dtype`'s class.
static bool isFormatOf(std::string_view format, DType dtype) {
  // In the order of DTypeClass.
  static constexpr std::string_view kLetters[] = {"efd", "bhilq", "BHILQ", "?"};
  if (format.size() == 2 && (format[0] == '<' || format[0] == '='))
    format.remove_prefix(1);
  return format.size() == 1 && dtype != DType::BF16 &&
         kLetters[size_t(getInfo(dtype).typeClass)].find(format) !=
             std::string_view::npos;
}

bool Buffer::acquire(nb::handle value, DType dtype, bool isConverted) {
  PyBuffer_Release(&view);
  // An array of bfloat16 has no format, and cannot be asked for one.
  int flags = PyBUF_C_CONTIGUOUS | (isConverted ? 0 : PyBUF_FORMAT);
  if (PyObject_GetBuffer(value.ptr(), &view, flags) != 0) {
    PyErr_Clear();
    return false;
  }
  return (isConverted || isFormatOf(view.format ? view.format : "B", dtype)) &&
         view.itemsize == getByteWidth(dtype) &&
         reinterpret_cast<uintptr_t>(view.buf) % view.itemsize == 0;
}

latebind_tensor Buffer::read(nb::handle value,
                             const latebind_tensor_info &info) {
  auto dtype = static_cast<DType>(info.dtype);
  if (!acquire(value, dtype, /*isConverted=*/false)) {
    nb::object converted =
        nb::module_::import_("latebind._core.arrays")
            .attr("to_input")(value, getDTypeName(info.dtype),
                              toPython(info.name));
    if (!acquire(converted, dtype, /*isConverted=*/true))
      raiseError(PyExc_TypeError,
                 std::string("cannot read '") + info.name + "' as an array");
  }
  // The runtime refuses a rank that is not the model's.
  latebind_tensor tensor = {view.buf, info.dtype, view.ndim, {}};
  std::copy_n(view.shape, std::min(view.ndim, LATEBIND_MAX_RANK), tensor.shape);
  return tensor;
}

namespace {
/// What allocating an array takes. It is kept for the life of the process.
struct NumPy {
  nb::handle empty, ndarray;
  nb::handle dtypes[std::size(kDTypes)];
};
} // namespace

/// Importing may release the GIL, so this cannot be a guarded initializer.
static const NumPy &getNumPy() {
  static NumPy numpy;
  if (!numpy.empty) {
    // It teaches NumPy the name of bfloat16.
    nb::module_::import_("ml_dtypes");
    nb::module_ module = nb::module_::import_("numpy");
    for (auto [index, dtype] : llvm::enumerate(numpy.dtypes))
      dtype = module.attr("dtype")(getDTypeName(index)).release();
    numpy.ndarray = nb::object(module.attr("ndarray")).release();
    numpy.empty = nb::object(module.attr("empty")).release();
  }
  return numpy;
}

/// An array of this many bytes repays the cost of being a view of other memory.
static constexpr size_t kLargeArray = 32 << 10;
/// NumPy aligns less, and then a vector may straddle two lines of the cache.
static constexpr size_t kArrayAlignment = 64;

static size_t countBytes(const latebind_tensor &tensor) {
  return llvm::product_of(ArrayRef(tensor.shape, tensor.rank)) *
         getByteWidth(static_cast<DType>(tensor.dtype));
}

static nb::list getShape(const latebind_tensor &tensor) {
  nb::list shape;
  for (int64_t size : ArrayRef(tensor.shape, tensor.rank))
    shape.append(size);
  return shape;
}

nb::object Buffer::allocate(latebind_tensor &tensor) {
  const NumPy &numpy = getNumPy();
  size_t bytes = countBytes(tensor);
  nb::object array =
      bytes < kLargeArray
          ? numpy.empty(getShape(tensor), numpy.dtypes[tensor.dtype])
          : numpy.empty(bytes + kArrayAlignment, numpy.dtypes[LATEBIND_UINT8]);
  if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_WRITABLE) != 0)
    throw nb::python_error();
  tensor.data = view.buf;
  if (bytes < kLargeArray)
    return array;
  size_t offset =
      llvm::offsetToAlignedAddr(view.buf, llvm::Align(kArrayAlignment));
  tensor.data = static_cast<char *>(view.buf) + offset;
  return numpy.ndarray(getShape(tensor), numpy.dtypes[tensor.dtype], array,
                       offset);
}

/// Returns an array with the contents of an output that `instance` has lent.
static nb::object keepOutput(const latebind_api &api,
                             latebind_instance *instance,
                             latebind_tensor output) {
  void *lent = output.data;
  size_t bytes = countBytes(output);
  if (bytes >= kLargeArray && api.keep_output(instance, lent) == LATEBIND_OK) {
    nb::capsule owner(lent, [](void *data) noexcept { std::free(data); });
    return getNumPy().ndarray(
        getShape(output), getNumPy().dtypes[output.dtype],
        nb::ndarray<nb::numpy, uint8_t>(lent, {bytes}, owner));
  }
  nb::object array = Buffer().allocate(output);
  std::copy_n(static_cast<char *>(lent), bytes,
              static_cast<char *>(output.data));
  return array;
}

//===----------------------------------------------------------------------===//
// Arguments
//===----------------------------------------------------------------------===//

template <typename Info>
static std::string listNames(ArrayRef<Info> infos) {
  return quoteNames(llvm::map_to_vector(
      infos, [](const Info &info) { return llvm::StringRef(info.name); }));
}

/// Returns the argument for each input of `entry`.
static SmallVector<nb::object> matchArguments(const latebind_entry_info &entry,
                                              const nb::tuple &args,
                                              const nb::dict &kwargs) {
  ArrayRef inputs(entry.inputs, entry.input_count);
  auto refuse = [&](const std::string &problem) {
    raiseError(PyExc_TypeError, problem + "; the inputs of '" + entry.name +
                                    "' are " + listNames(inputs));
  };
  if (args.size() > inputs.size())
    refuse(std::to_string(args.size()) + " arguments are too many");

  SmallVector<nb::object> values(inputs.size());
  for (size_t i = 0; i < args.size(); ++i)
    values[i] = args[i];
  for (auto [key, value] : kwargs) {
    std::string name = nb::str(key).c_str();
    const auto *input =
        llvm::find_if(inputs, [&](auto &info) { return info.name == name; });
    if (input == inputs.end())
      refuse("there is no input '" + name + "'");
    if (std::exchange(values[input - inputs.begin()], nb::borrow(value)).ptr())
      refuse("input '" + name + "' is given twice");
  }
  for (auto [input, value] : llvm::zip_equal(inputs, values))
    if (!value.is_valid())
      refuse(std::string("input '") + input.name + "' is missing");
  return values;
}

//===----------------------------------------------------------------------===//
// Instance
//===----------------------------------------------------------------------===//

Instance::Instance(const Code &code, int32_t threads) : model(code.model) {
  for (const auto &entry : ArrayRef(model->entries, model->entry_count)) {
    std::vector<nb::str> &names = outputNames.emplace_back();
    for (const auto &output : ArrayRef(entry.outputs, entry.output_count))
      names.push_back(toPython(output.name));
  }
  latebind_options options = {};
  options.threads = threads;
  check(model->api->create(model.get(), &instance, &options));
}

/// A model's message may start with a location, as `formatLocation` spells it.
/// Removes that, and returns it as the fields of a `Place`, or None.
static nb::object takePlace(llvm::StringRef &message) {
  constexpr llvm::StringLiteral kColon = ": ";
  message.consume_front("<unknown>: ");
  llvm::Regex location(R"(^(.+):([0-9]+):([0-9]+)( \((.*)\))?$)");
  llvm::StringRef first = message.split('\n').first;
  llvm::SmallVector<llvm::StringRef> parts;
  for (size_t end = first.find(kColon); end != llvm::StringRef::npos;
       end = first.find(kColon, end + 1)) {
    unsigned line = 0, column = 0;
    if (!location.match(first.take_front(end), &parts) ||
        parts[2].getAsInteger(10, line) || parts[3].getAsInteger(10, column))
      continue;
    message = message.drop_front(end + kColon.size());
    return nb::make_tuple(toPython(parts[1]), line, column, toPython(parts[5]));
  }
  return nb::none();
}

void Instance::check(latebind_status status) const {
  if (status == LATEBIND_OK)
    return;
  llvm::StringRef message = model->api->last_error(model.get(), instance);
  nb::object place = takePlace(message);
  raiseError(nb::module_::import_("latebind._core.errors")
                 .attr("from_status")(static_cast<int>(status),
                                      toPython(message), place));
}

/// Waits without the GIL, which the thread that has the lock will need.
std::unique_lock<std::recursive_mutex> Instance::lock() {
  // A fork waits for the model, but not for its caller to unlock.
  if (std::exchange(mutexGeneration, Forks::getGeneration()) !=
      Forks::getGeneration())
    new (&mutex) std::recursive_mutex;
  std::unique_lock guard(mutex, std::try_to_lock);
  if (!guard) {
    ReleasedGil released(ReleasedGil::Reason::Waiting);
    guard.lock();
  }
  return guard;
}

size_t Instance::getOnlyEntry() const {
  if (model->entry_count != 1)
    raiseError(PyExc_TypeError,
               "the model has the entries " +
                   listNames(ArrayRef(model->entries, model->entry_count)) +
                   "; choose one, as in model[\"" + model->entries[0].name +
                   "\"](...)");
  return 0;
}

nb::dict Instance::call(size_t index, const nb::tuple &args,
                        const nb::dict &kwargs) {
  const std::vector<nb::str> &names = outputNames.at(index);
  const latebind_entry_info &entry = model->entries[index];
  std::vector<Buffer> buffers(entry.input_count + entry.output_count);
  Buffer *outputBuffers = buffers.data() + entry.input_count;

  SmallVector<latebind_tensor, 4> inputs, outputs(entry.output_count);
  for (auto [i, value] : llvm::enumerate(matchArguments(entry, args, kwargs)))
    inputs.push_back(buffers[i].read(value, entry.inputs[i]));

  auto guard = lock();
  check(model->api->infer_shapes(instance, entry.name, inputs.data(),
                                 outputs.data()));
  SmallVector<nb::object> arrays(entry.output_count);
  for (auto [i, output] : llvm::enumerate(outputs))
    if (!entry.outputs[i].is_lent)
      arrays[i] = outputBuffers[i].allocate(output);

  latebind_status status;
  {
    ReleasedGil released;
    status =
        model->api->invoke(instance, entry.name, inputs.data(), outputs.data());
  }
  check(status);

  nb::dict results;
  for (auto [i, output] : llvm::enumerate(outputs))
    results[names[i]] = entry.outputs[i].is_lent
                            ? keepOutput(*model->api, instance, output)
                            : arrays[i];
  return results;
}

const latebind_tensor_info &
Instance::findVariable(const std::string &name) const {
  for (const auto &variable : ArrayRef(model->variables, model->variable_count))
    if (variable.tensor.name == name)
      return variable.tensor;
  raiseError(PyExc_KeyError, "the model has no variable '" + name + "'");
}

nb::object Instance::getVariable(const std::string &name) {
  const latebind_tensor_info &info = findVariable(name);
  latebind_tensor value = {nullptr, info.dtype, info.rank, {}};
  for (int32_t axis = 0; axis < info.rank; ++axis)
    value.shape[axis] = info.dims[axis].size;
  Buffer buffer;
  nb::object array = buffer.allocate(value);
  auto guard = lock();
  check(model->api->get_variable(instance, info.name, &value));
  return array;
}

void Instance::setVariable(const std::string &name, nb::handle value) {
  Buffer buffer;
  latebind_tensor tensor = buffer.read(value, findVariable(name));
  auto guard = lock();
  check(model->api->set_variable(instance, name.c_str(), &tensor));
}

void Instance::resetVariables() {
  auto guard = lock();
  check(model->api->reset_variables(instance));
}

void Instance::resetState() {
  auto guard = lock();
  check(model->api->reset_state(instance));
}

nb::bytes Instance::saveState() {
  nb::bytes state(static_cast<const char *>(nullptr), model->state_bytes);
  auto guard = lock();
  check(model->api->save_state(instance, PyBytes_AsString(state.ptr()),
                               state.size()));
  return state;
}

void Instance::restoreState(const nb::bytes &state) {
  auto guard = lock();
  check(model->api->restore_state(instance, state.data(), state.size()));
}
