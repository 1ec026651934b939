//===- CompilerModule.cpp - latebind._compiler ----------------------------===//

#include "Context.h"

#include "latebind/Dialect/Late/IR/Entry.h"
#include "latebind/Driver/Compile.h"
#include "latebind/Export/Export.h"

#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <dlfcn.h>

using namespace mlir;
using namespace latebind;
using namespace latebind::python;

/// If isolation.py has loaded this module, its LLVM sees the C library's own
/// `environ`, which a Python that has a copy of the variable leaves empty.
static void shareEnvironment() {
  static void *program = dlopen(nullptr, RTLD_LAZY);
  environ = *static_cast<char ***>(dlsym(program, "environ"));
}

/// A library that must pass a check is written to a temporary `output`, and
/// later moved to `destination`. Only that name means something to the user.
static std::string nameDestination(StringRef errors, StringRef output,
                                   StringRef destination) {
  if (output == destination)
    return errors.str();
  SmallVector<StringRef> parts;
  errors.split(parts, output);
  return llvm::join(parts, destination);
}

/// Reads a `Training` of options.py.
static TrainingOptions readTraining(nb::handle training) {
  nb::object rate = training.attr("learning_rate");
  return {fromPython(training.attr("loss")),
          fromPython(training.attr("optimizer")),
          rate.is_none() ? "" : fromPython(nb::str(rate)),
          nb::cast<std::vector<std::string>>(training.attr("variables"))};
}

static void addTraining(Model &model, nb::handle training) {
  ModelOptions options;
  options.training = readTraining(training);
  PassManager adding(model.context.get());
  buildShapesPipeline(adding, options);
  if (failed(adding.run(*model.module)))
    model.context->raise();
  // Printed with its locations, a model could not be parsed with these in it.
  for (func::FuncOp entry : late::getEntries(*model.module))
    for (unsigned index : llvm::seq(entry.getNumArguments()))
      entry.removeArgAttr(index, late::kOriginsAttr);
}

static nb::tuple
compileModel(nb::handle model, const std::filesystem::path &output,
             const std::vector<std::string> &inputs, nb::handle weights,
             const std::filesystem::path &destination, uint64_t seed,
             const std::vector<std::string> &keepVariables,
             const std::string &triple, const std::string &cpu, bool small,
             bool plainLoops, Sanitizer sanitizer, bool profile, Stage stage,
             Precision precision, const std::vector<std::string> &keepPrecision,
             nb::handle calibration, nb::handle training,
             const std::filesystem::path &trained) {
  CompileOptions options;
  options.model.inputs = inputs;
  setWeights(options.model, weights);
  options.model.trained = trained;
  if (!training.is_none())
    options.model.training = readTraining(training);
  options.model.seed = seed;
  options.model.keepVariables = keepVariables;
  options.narrow.precision = precision;
  options.narrow.keep = keepPrecision;
  if (!calibration.is_none()) {
    ModelOptions arrays;
    setWeights(arrays, calibration);
    options.narrow.calibration = arrays.weightsContents;
    options.narrow.calibrationPath = arrays.weights;
  }
  options.triple = triple;
  options.cpu = cpu;
  options.small = small;
  if (plainLoops)
    options.optimization = Optimization::None;
  options.sanitizer = sanitizer;
  options.profile = profile;
  options.stage = stage;
  options.output = output;

  shareEnvironment();
  ModelSource source(model);
  FailureOr<CompileResult> result = failure();
  {
    ReleasedGil released;
    if (auto module = source.open(options.model))
      result = compile(*module, options);
    llvm::outs().flush();
  }
  if (failed(result))
    Context::raiseCompileError(nameDestination(source.getContext().takeErrors(),
                                               output.native(),
                                               destination.native()));
  nb::list files, signatures, initialized;
  for (const std::string &file : result->files)
    files.append(std::filesystem::path(file));
  for (const EntryInfo &entry : result->interface.entries)
    signatures.append(toPython(formatSignature(entry)));
  for (const std::string &name : result->initialized)
    initialized.append(toPython(name));
  return nb::make_tuple(files, signatures, result->cpu, initialized,
                        toPython(result->precisionReport));
}

static std::filesystem::path findOwnWeights(const std::filesystem::path &path) {
  Context context;
  std::string weights;
  if (!context.parseFile(path, weights))
    context.raise();
  return weights;
}

/// Returns the library, its header, and any other file that comes with them.
static nb::list listLibraryFiles(const std::filesystem::path &library) {
  llvm::Expected<LibraryFiles> files = LibraryFiles::get(library.native());
  if (!files)
    Context::raiseCompileError(toString(files.takeError()));
  nb::list paths;
  for (const std::string &file : files->getPaths())
    paths.append(std::filesystem::path(file));
  return paths;
}

/// Returns the name that the table of targets has for `triple`.
static std::string findTarget(const std::string &triple) {
  llvm::Expected<CpuTarget> target = CpuTarget::get(triple, /*cpu=*/"");
  if (!target)
    Context::raiseCompileError(toString(target.takeError()));
  return target->platform->name.str();
}

NB_MODULE(_compiler, module) {
  nb::module_::import_("latebind._runtime");
  Forks::watch();

  nb::enum_<Stage>(module, "Stage")
      .value("late", Stage::Late)
      .value("linalg", Stage::Linalg)
      .value("tiled", Stage::Tiled)
      .value("buffers", Stage::Buffers)
      .value("vector", Stage::Vector)
      .value("llvm_dialect", Stage::LLVMDialect)
      .value("llvm", Stage::LLVM)
      .value("asm", Stage::Assembly)
      .value("library", Stage::Library);

  nb::enum_<Precision> precisions(module, "Precision");
  for (Precision precision : {Precision::F32, Precision::F16, Precision::BF16,
                              Precision::Int8, Precision::Int4})
    precisions.value(getName(precision).str().c_str(), precision);

  nb::enum_<Sanitizer>(module, "Sanitizer")
      .value("none", Sanitizer::None)
      .value("address", Sanitizer::Address)
      .value("thread", Sanitizer::Thread);

  module.def("compile", compileModel, nb::arg("model"), nb::arg("output"),
             nb::arg("inputs"), nb::arg("weights"), nb::kw_only(),
             nb::arg("destination"), nb::arg("seed"), nb::arg("keep_variables"),
             nb::arg("target"), nb::arg("cpu"), nb::arg("small"),
             nb::arg("plain_loops"), nb::arg("sanitizer"), nb::arg("profile"),
             nb::arg("stage"), nb::arg("precision"), nb::arg("keep_precision"),
             nb::arg("calibration").none(), nb::arg("training").none(),
             nb::arg("trained"));
  module.def("add_training", addTraining);
  module.def("find_own_weights", findOwnWeights);
  module.def("find_target", findTarget);
  module.def("list_library_files", listLibraryFiles);
  bindInspection(module);
  bindRules(module);
  bindBuilder(module);
  bindOnnx(module);
}
