//===- Context.cpp - An MLIR context whose errors reach Python ------------===//

#include "Context.h"

#include "latebind/Dialect/Late/Builder/Structure.h"
#include "latebind/Dialect/Late/IR/Elements.h"
#include "latebind/Driver/ParseModel.h"
#include "latebind/Driver/Registration.h"
#include "latebind/Support/Locations.h"
#include "latebind/Support/MlirTypes.h"

#include "llvm/Support/SourceMgr.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace mlir;
using namespace latebind;
using namespace latebind::python;

Context::Context(Dialects dialects) : MLIRContext(Threading::DISABLED) {
  if (dialects == Dialects::All) {
    DialectRegistry registry;
    registerDialects(registry);
    appendDialectRegistry(registry);
  }
  loadDialect<late::LateDialect>();
  printOpOnDiagnostic(false);
  getDiagEngine().registerHandler(
      [this](Diagnostic &diagnostic) { record(diagnostic); });
}

void Context::record(Diagnostic &diagnostic) {
  if (diagnostic.getSeverity() == DiagnosticSeverity::Note)
    errors += "note: ";
  errors += diagnostic.str() + "\n";

  Location location = diagnostic.getLocation();
  if (!isa<UnknownLoc>(location))
    recordPlace("  at ", location);
  // Notes come with notes of their own for the callers.
  if (diagnostic.getSeverity() == DiagnosticSeverity::Note)
    return;
  while (auto call = dyn_cast<CallSiteLoc>(location)) {
    location = call.getCaller();
    recordPlace("  called from ", location);
  }
  for (Diagnostic &note : diagnostic.getNotes()) {
    if (note.getLocation() == diagnostic.getLocation())
      errors += "note: " + note.str() + "\n";
    else
      record(note);
  }
}

void Context::recordPlace(StringRef lead, Location location) {
  errors += lead.str() + formatLocation(location);
  if (FileLineColRange line = getSourceLine(location))
    quotes.emplace_back(errors.size(), line);
  errors += "\n";
}

std::string Context::takeErrors() {
  std::string plain = std::exchange(errors, ""), quoted;
  size_t copied = 0;
  for (auto [offset, line] : std::exchange(quotes, {})) {
    quoted.append(plain, copied, offset - copied);
    copied = offset;
    // Python also has the source of what is in no file, such as a notebook.
    quoted += fromPython(
        nb::module_::import_("latebind._core.places")
            .attr("quote_line")(toPython(line.getFilename().strref()),
                                line.getStartLine()));
  }
  return quoted.append(plain, copied);
}

std::string python::fromPython(nb::handle text) {
  auto bytes = nb::steal<nb::bytes>(
      PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
  if (!bytes.is_valid())
    throw nb::python_error();
  return {bytes.c_str(), bytes.size()};
}

Type Context::getElementType(nb::handle dtype) {
  auto name = nb::cast<std::string>(dtype.attr("mlir"));
  if (name == "index")
    return IndexType::get(this);
  std::optional<DType> known = lookUpDType(&DTypeInfo::mlirName, name);
  if (!known)
    raiseError(PyExc_TypeError, std::string("the compiler has no dtype ") +
                                    nb::repr(dtype).c_str());
  return getModelType(this, *known);
}

Location Context::getLocation(nb::handle place) {
  std::string file = fromPython(place[0]), name = fromPython(place[3]);
  Location location = UnknownLoc::get(this);
  if (!file.empty())
    location = FileLineColLoc::get(this, file, nb::cast<unsigned>(place[1]),
                                   nb::cast<unsigned>(place[2]));
  return name.empty() ? location
                      : NameLoc::get(StringAttr::get(this, name), location);
}

ElementsAttr Context::getElements(nb::handle array, nb::handle dtype) {
  Type element = getElementType(dtype);
  auto data = nb::cast<nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>>(
      // NumPy cannot export an array of bfloat16.
      element.isBF16() ? array.attr("view")("uint16") : array);
  auto type = RankedTensorType::get({data.shape_ptr(), data.ndim()}, element);
  ArrayRef bytes(static_cast<const char *>(data.data()), data.nbytes());
  if (type.getElementType().isInteger(1))
    return DenseElementsAttr::get(type, ArrayRef(SmallVector<bool>(bytes)));
  return DenseElementsAttr::getFromRawBuffer(type, bytes);
}

Attribute Context::getInitializer(nb::handle initializer) {
  std::string kind = fromPython(initializer[0]);
  nb::object parameters = initializer[1];
  auto number = [&](int i) { return nb::cast<double>(parameters[i]); };
  if (kind == "zeros")
    return late::ZerosAttr::get(this);
  if (kind == "ones")
    return late::OnesAttr::get(this);
  if (kind == "constant")
    return graph::constantInitializer(
        getElements(parameters[0], parameters[1]));
  if (kind == "normal" || kind == "truncated_normal")
    return graph::normalInitializer(this, number(0), number(1),
                                    /*isTruncated=*/kind != "normal");
  if (kind == "uniform")
    return graph::uniformInitializer(this, number(0), number(1));
  if (kind == "uniform_unit_scaling")
    return graph::unitScalingInitializer(this, number(0));
  if (kind == "glorot_uniform")
    return late::GlorotUniformAttr::get(this);
  raiseError(PyExc_LookupError, "there is no initializer " + kind);
}

void Context::addWear(Block &block) {
  constexpr size_t kBytesPerOp = 128;
  block.walk([&](Operation *op) {
    wear += kBytesPerOp;
    if (auto constant = dyn_cast<late::ConstantOp>(op))
      wear += late::getByteSize(constant.getValue().getShapedType());
  });
}

bool Context::isWornOut() const {
  constexpr size_t kMaxWear = 1 << 20;
  return wear > kMaxWear;
}

OwningOpRef<ModuleOp> Context::parseFile(const std::filesystem::path &path,
                                         std::string &weights) {
  llvm::SourceMgr sources;
  OwningOpRef<ModuleOp> module = parseModel(path.native(), sources, *this);
  if (module && weights.empty())
    weights = getOwnWeights(*module, path.native());
  return module;
}

void Context::raiseCompileError(const std::string &errors) {
  raiseError(nb::module_::import_("latebind._core.errors").attr("CompileError"),
             StringRef(errors).rtrim());
}

ModelSource::ModelSource(nb::handle model) {
  if (nb::isinstance<Model>(model)) {
    built = &nb::cast<Model &>(model);
    context = built->context;
  } else {
    context = std::make_shared<Context>();
    path = nb::cast<std::filesystem::path>(model);
  }
}

OwningOpRef<ModuleOp> ModelSource::open(ModelOptions &options) {
  if (!built)
    return context->parseFile(path, options.weights);
  if (built->weights && options.weights.empty()) {
    options.weights = built->path;
    options.weightsContents = built->weights;
  }
  return built->module.get().clone();
}

void python::setWeights(ModelOptions &options, nb::handle weights) {
  options.weights = nb::cast<std::filesystem::path>(weights.attr("path"));
  nb::object contents = weights.attr("contents");
  if (contents.is_none())
    return;
  using Bytes = nb::ndarray<const uint8_t, nb::c_contig, nb::device::cpu>;
  auto tensors = std::make_shared<StoredTensors>();
  for (auto [name, fields] : nb::cast<nb::dict>(contents)) {
    auto bytes = nb::cast<Bytes>(fields[2], /*convert=*/false);
    (*tensors)[nb::cast<std::string>(name)] = {
        nb::cast<std::string>(fields[0]),
        nb::cast<std::vector<int64_t>>(fields[1]),
        {reinterpret_cast<const char *>(bytes.data()), bytes.size()},
        /*owner=*/nullptr};
  }
  options.weightsContents = std::move(tensors);
}
