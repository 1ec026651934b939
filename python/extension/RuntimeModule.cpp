//===- RuntimeModule.cpp - latebind._runtime, which needs no MLIR ---------===//

#include "Instance.h"
#include "Weights.h"

#include "latebind/Runner/Library.h"
#include "latebind/Runner/Run.h"
#include "latebind/Support/Signature.h"

#include "llvm/ADT/ArrayRef.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace latebind;
using namespace latebind::python;
using llvm::ArrayRef;

static nb::tuple describe(const latebind_tensor_info &tensor) {
  nb::list dims;
  for (const latebind_dim_info &dim : ArrayRef(tensor.dims, tensor.rank))
    dim.size < 0 ? dims.append(toPython(dim.name)) : dims.append(dim.size);
  return nb::make_tuple(toPython(tensor.name), getDTypeName(tensor.dtype),
                        dims);
}

static nb::list describe(const latebind_tensor_info *tensors, size_t count) {
  nb::list list;
  for (const latebind_tensor_info &tensor : ArrayRef(tensors, count))
    list.append(describe(tensor));
  return list;
}

static nb::tuple describeCode(const Code &code) {
  const latebind_model &model = *code.model;
  nb::list entries, variables;
  for (const auto &entry : ArrayRef(model.entries, model.entry_count))
    entries.append(nb::make_tuple(toPython(entry.name),
                                  describe(entry.inputs, entry.input_count),
                                  describe(entry.outputs, entry.output_count)));
  for (const auto &variable : ArrayRef(model.variables, model.variable_count))
    variables.append(nb::make_tuple(describe(variable.tensor),
                                    variable.is_shared, !variable.is_frozen,
                                    variable.is_state));
  return nb::make_tuple(entries, variables);
}

static std::vector<SpelledTensor> spell(const nb::list &tensors) {
  std::vector<SpelledTensor> spelled;
  for (nb::handle tensor : tensors)
    spelled.push_back(
        {nb::cast<std::string>(tensor.attr("name")),
         nb::cast<std::string>(tensor.attr("dtype")),
         nb::cast<std::vector<std::string>>(tensor.attr("spelled_dims"))});
  return spelled;
}

static void check(llvm::Error error) {
  if (error)
    raiseError(PyExc_ValueError, toString(std::move(error)));
}

static Code openCode(const std::filesystem::path &path) {
  Code code;
  check(openLibrary(path.native()).moveInto(code.model));
  return code;
}

static nb::str runFiles(const std::filesystem::path &library,
                        const std::string &entry,
                        const std::vector<std::string> &inputs,
                        const std::vector<std::string> &outputs, int threads,
                        bool benchmark, bool profile,
                        const std::filesystem::path &trace) {
  std::string printed;
  llvm::raw_string_ostream os(printed);
  check(
      run({library, entry, inputs, outputs, threads, benchmark, profile, trace},
          os));
  return toPython(printed);
}

NB_MODULE(_runtime, module) {
  // Caches of compiled code live until the process ends.
  nb::set_leak_warnings(false);
  Forks::watch();

  nb::class_<Code>(module, "Code").def("describe", describeCode);
  module.def("open_library", openCode);
  module.def("run_files", runFiles);
  bindWeights(module);
  module.def("lay_out_signature",
             [](const std::string &name, const nb::list &inputs,
                const nb::list &outputs) {
               return layOutSignature(name, spell(inputs), spell(outputs));
             });

  nb::class_<Instance>(module, "Instance")
      .def(nb::init<const Code &, int32_t>(), nb::arg("code"),
           nb::arg("threads") = 1)
      .def("__call__",
           [](Instance &self, const nb::args &args, const nb::kwargs &kwargs) {
             return self.call(self.getOnlyEntry(), args, kwargs);
           })
      .def("_call", &Instance::call)
      .def("get_variable", &Instance::getVariable)
      .def("set_variable", &Instance::setVariable)
      .def("reset_variables", &Instance::resetVariables)
      .def("reset_state", &Instance::resetState)
      .def("save_state", &Instance::saveState)
      .def("restore_state", &Instance::restoreState)
      .def_prop_ro("cpu", &Instance::getCpu);
}
