//===- Weights.cpp - Reads weights as the compiler does -------------------===//

#include "Weights.h"

#include "latebind/Support/WeightsFile.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace latebind;
using namespace latebind::python;

static nb::dict readByName(const std::filesystem::path &path) {
  llvm::Expected<StoredTensors> tensors = readWeights(path.native());
  if (!tensors)
    raiseError(PyExc_ValueError, toString(tensors.takeError()));
  nb::dict byName;
  for (auto &[name, tensor] : *tensors)
    byName[toPython(name)] = nb::cast(std::move(tensor));
  return byName;
}

static nb::list explainMissing(const nb::bytes &file,
                               const std::vector<std::string> &missing,
                               const std::vector<std::string> &unused) {
  nb::list lines;
  for (const std::string &line :
       explainMissingWeights({file.c_str(), file.size()},
                             llvm::to_vector_of<llvm::StringRef>(missing),
                             llvm::to_vector_of<llvm::StringRef>(unused)))
    lines.append(toPython(line));
  return lines;
}

void python::bindWeights(nb::module_ &module) {
  nb::class_<StoredTensor>(module, "StoredTensor")
      .def_ro("dtype", &StoredTensor::dtypeName)
      .def_ro("shape", &StoredTensor::shape)
      .def("read", [](const StoredTensor &self) {
        return nb::bytearray(self.data.data(), self.data.size());
      });
  module.def("read_weights", readByName);
  module.def("is_part_of_weights", [](const std::filesystem::path &file,
                                      const std::filesystem::path &weights) {
    return isPartOfWeights(file.native(), weights.native());
  });
  module.def("explain_missing_weights", explainMissing);
  module.def("describe_initialized",
             [](const std::vector<std::string> &variables) {
               return describeInitialized(variables);
             });
}
