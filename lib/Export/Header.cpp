//===- Header.cpp - Writes a model's C header -----------------------------===//

#include "BufferSize.h"
#include "Steps.h"
#include "latebind/Support/Signature.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Unicode.h"

using namespace latebind;
using namespace llvm;

static constexpr char kAbi[] =
#include "Abi.h.inc"
    ;

/// What Exports.c defines. {0} is the prefix, and {1} is CApi::resetState.
static constexpr char kCommonFunctions[] = R"(
/// An instance holds the model's variables and working memory. It serves one
/// call at a time, and refuses another with LATEBIND_BUSY. It shares nothing
/// mutable with other instances. A call that fails leaves it usable and its
/// variables unchanged.
typedef struct {0}_instance {0}_instance;

/// Sets `*instance` to a new instance, or to null on failure. `options` may be
/// null.
latebind_status {0}_create(
    {0}_instance **instance,
    const latebind_options *options);

/// Does the same for an instance that has one thread, and whose only memory is
/// `buffer`. Each entry has a macro below for how many `bytes` it needs.
latebind_status {0}_create_in(
    {0}_instance **instance,
    void *buffer,
    size_t bytes);

/// Frees `instance`, which may be null.
void {0}_destroy({0}_instance *instance);

/// Explains the last failure of `instance`, or if it is null, of creating one.
const char *{0}_last_error(const {0}_instance *instance);

/// Lists the entries and variables.
const latebind_model *{0}_describe(void);

/// Names the CPU whose code `instance` runs.
const char *{0}_cpu(const {0}_instance *instance);

/// Calls `entry` with tensors in the order of its description. The caller fills
/// in each output, except those that are lent.
latebind_status {0}_invoke(
    {0}_instance *instance,
    const char *entry,
    const latebind_tensor *inputs,
    latebind_tensor *outputs);

/// Fills in each output's dtype and shape, with -1 for a dim that depends on
/// the data. Reads no data.
latebind_status {0}_infer_shapes(
    {0}_instance *instance,
    const char *entry,
    const latebind_tensor *inputs,
    latebind_tensor *outputs);

/// Allocates now the working memory for inputs of these shapes. Reads no data.
latebind_status {0}_reserve(
    {0}_instance *instance,
    const char *entry,
    const latebind_tensor *inputs);

/// Copies a variable to `value`, which must have its dtype and shape.
latebind_status {0}_get_variable(
    {0}_instance *instance,
    const char *name,
    const latebind_tensor *value);

/// Copies `value` to a variable, whose dtype and shape it must have.
latebind_status {0}_set_variable(
    {0}_instance *instance,
    const char *name,
    const latebind_tensor *value);

/// Gives every variable its initial value again, weights and state alike.
latebind_status {0}_reset_variables({0}_instance *instance);

/// Does so only for the state: the variables that an entry assigns.
latebind_status {1}({0}_instance *instance);

/// Copies every variable to `state`. `bytes` must be the description's
/// `state_bytes`.
latebind_status {0}_save_state(
    {0}_instance *instance,
    void *state,
    size_t bytes);

/// Sets every variable from a state that a model with the same ones saved.
latebind_status {0}_restore_state(
    {0}_instance *instance,
    const void *state,
    size_t bytes);
)";

/// Escapes whatever could end a comment, continue it, or hide what follows.
static std::string escape(StringRef text) {
  std::string escaped;
  raw_string_ostream os(escaped);
  if (sys::unicode::columnWidthUTF8(text) < 0) {
    os.write_escaped(text);
    return escaped;
  }
  for (char c : text)
    os << (c == '"' || c == '\\' ? "\\" : "") << c;
  return escaped;
}

static std::string formatName(StringRef name) {
  bool isPlain = !name.empty() && all_of(name, [](char c) {
    return isAlnum(c) || StringRef("_/.-").contains(c);
  });
  return isPlain ? name.str() : '"' + escape(name) + '"';
}

static SpelledTensor spellTensor(const TensorInfo &tensor) {
  SpelledTensor spelled{
      formatName(tensor.name), getName(tensor.dtype).str(), {}};
  for (const DimInfo &dim : tensor.dims)
    spelled.dims.push_back(dim.size ? itostr(*dim.size) : escape(dim.name));
  return spelled;
}

std::string latebind::formatSignature(const EntryInfo &entry) {
  return layOutSignature(formatName(entry.name),
                         map_to_vector(entry.inputs, spellTensor),
                         map_to_vector(entry.outputs, spellTensor));
}

static void writeSignature(const EntryInfo &entry, StringRef margin,
                           raw_ostream &os) {
  std::string signature = formatSignature(entry);
  for (StringRef line : split(signature, '\n'))
    os << margin << line << '\n';
}

static std::string declare(const CParameter &parameter) {
  StringRef type = getInfo(parameter.tensor->dtype).cType,
            name = parameter.name;
  switch (parameter.kind) {
  case CParameter::Kind::Input:
    return formatv("const {0} *{1}", type, name);
  case CParameter::Kind::Dim:
    return formatv("int64_t {0}", name);
  case CParameter::Kind::Output:
    return formatv("{0} *{1}", type, name);
  case CParameter::Kind::LentOutput:
    return formatv("const {0} **{1}", type, name);
  case CParameter::Kind::OutputShape:
    return formatv("int64_t {0}[{1}]", name, parameter.tensor->dims.size());
  }
  llvm_unreachable("unknown kind of parameter");
}

static void declare(const CFunction &function, StringRef prefix,
                    raw_ostream &os) {
  os << "latebind_status " << function.name << "(\n    " << prefix
     << "_instance *instance";
  for (const CParameter &parameter : function.parameters)
    os << ",\n    " << declare(parameter);
  os << ");\n";
}

static void writeSummary(const ModelInterface &interface,
                         ArrayRef<Variant> variants, StringRef modelName,
                         raw_ostream &os) {
  os << "// The model " << formatName(modelName)
     << ", compiled by Latebind for " << formatCpus(variants)
     << ". Do not edit.\n//\n// Entries:\n";
  for (const EntryInfo &entry : interface.entries)
    writeSignature(entry, "//   ", os);
  if (!interface.variables.empty())
    os << "//\n// Variables:\n";
  for (const VariableInfo &variable : interface.variables)
    os << formatv("//   {0}: {1}[{2:$[, ]}]{3}\n", formatName(variable.name),
                  getName(variable.dtype), iterator_range(variable.shape),
                  isState(variable, variants.front()) ? ", state"
                  : variable.slot                     ? ""
                                                      : ", frozen");
}

/// `macros` has the names that are taken: two entries may differ only in case.
static void defineBufferSize(const CEntry &functions,
                             const std::optional<std::string> &size,
                             StringSet<> &macros, raw_ostream &os) {
  if (!size) {
    os << "\n// The size of buffer that it needs depends on the data.\n";
    return;
  }
  std::string name = StringRef(functions.call.name).upper() + "_BUFFER_BYTES";
  while (!macros.insert(name).second)
    name += "_2";
  os << "\n/// A size of buffer in which it can run with dims up to these.\n"
     << "#define " << name << '('
     << join(map_range(functions.reserve.parameters,
                       [](const CParameter &dim) { return dim.name; }),
             ", ")
     << ") \\\n    " << *size << '\n';
}

void latebind::writeHeader(const ModelInterface &interface,
                           ArrayRef<Variant> variants,
                           const LibraryFiles &files, raw_ostream &os) {
  CApi api(interface, files.name);
  StringSet<> macros;
  writeSummary(interface, variants, files.name, os);
  os << formatv("\n#ifndef LATEBIND_MODEL_{0}_H\n"
                "#define LATEBIND_MODEL_{0}_H\n\n",
                api.prefix)
     << kAbi << "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
     << formatv(kCommonFunctions, api.prefix, api.resetState);

  for (auto [entry, functions] : zip(interface.entries, api.entries)) {
    writeSignature(entry, "/// ", os << '\n');
    os << "/// Tensors are dense and row-major. An output overlaps no other "
          "tensor.\n";
    bool lends = any_of(entry.outputs, isLent);
    if (lends)
      os << "/// The instance lends an output with a \"?\" dim until its next "
            "call.\n";
    declare(functions.call, api.prefix, os);
    os << "\n/// Gives the shapes of that function's outputs"
       << (lends ? ", with -1 for \"?\".\n" : ".\n");
    declare(functions.shapes, api.prefix, os);
    os << "\n/// Allocates now its working memory for these dims.\n";
    declare(functions.reserve, api.prefix, os);
    defineBufferSize(functions,
                     formatBufferSize(interface, entry, functions, variants,
                                      /*hasMessages=*/!files.isSmall),
                     macros, os);
  }
  os << "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
}
