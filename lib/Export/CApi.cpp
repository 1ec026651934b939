//===- CApi.cpp - A model's interface as C functions ----------------------===//

#include "CApi.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/ConvertUTF.h"

using namespace latebind;
using namespace llvm;

/// The keywords of C and C++, the lower-case macros of compilers and standard
/// headers, and functions of the C library whose names an entry's could spell.
static constexpr StringLiteral kReservedWords =
    "alignas alignof and and_eq asm assert auto bitand bitor "
    "bool break case catch char class co_await co_return co_yield compl "
    "complex concept const const_cast consteval constexpr constinit continue "
    "contract_assert decltype default delete do double dynamic_cast else enum "
    "errno explicit export extern false float for friend goto if imaginary "
    "inline int linux long math_errhandling mutable namespace new noexcept "
    "noreturn not not_eq nullptr operator or or_eq private protected public "
    "register reinterpret_cast requires restrict return short signed sizeof "
    "static static_assert static_cast stderr stdin stdout struct switch "
    "template this thread_local throw true try typedef typeid typename typeof "
    "typeof_unqual union unix unsigned using virtual void volatile while xor "
    "xor_eq "
    "d_fileno s6_addr s6_addr16 s6_addr32 sa_handler sa_sigaction "
    "sched_priority si_addr si_addr_lsb si_arch si_band si_call_addr si_fd "
    "si_int si_lower si_overrun si_pid si_pkey si_ptr si_status si_stime "
    "si_syscall si_timerid si_uid si_upper si_utime si_value "
    "sigev_notify_attributes sigev_notify_function st_atime st_ctime st_mtime "
    "aligned_alloc clock_gettime quick_exit sched_getaffinity sched_yield "
    // Windows has these.
    "abnormal_termination cdecl environ exception_code exception_info far "
    "h_addr h_errno hyper interface near pascal s_addr s_host s_imp s_impno "
    "s_lh s_net small sys_errlist sys_nerr";

/// windows.h also has macros such as grp1, for the controls of its dialogs.
static constexpr StringLiteral kNumberedMacros[] = {
    "chx", "cmb", "ctl", "edt", "frm", "grp", "ico",
    "lst", "psh", "rad", "rct", "scr", "stc"};

/// The C library has names such as timer_create and sem_destroy.
static constexpr StringLiteral kLibcPrefixes[] = {
    "argz", "cnd",  "epoll", "memfd",   "mtx",
    "sem",  "thrd", "timer", "timerfd", "tss"};
/// It has whole families that begin so, such as pthread_attr_destroy.
static constexpr StringLiteral kLibcFamilies[] = {"posix", "pthread"};

/// What follows the prefix in the names that every header declares.
static constexpr StringLiteral kCommonSuffixes[] = {
    "cpu",           "create",       "create_in",    "describe",
    "destroy",       "get_variable", "infer_shapes", "instance",
    "invoke",        "last_error",   "reserve",      "reset_variables",
    "restore_state", "save_state",   "set_variable"};

/// Keeps the ASCII letters and digits of `text`, spells out other scripts, and
/// joins the words that result with single underscores.
static std::string toWords(StringRef text) {
  SmallVector<std::string> words(1);
  const UTF8 *next = text.bytes_begin();
  while (next != text.bytes_end()) {
    UTF32 code;
    if (convertUTF8Sequence(&next, text.bytes_end(), &code, strictConversion))
      code = *next++;
    if (code > 0x7f)
      words.back() += "u" + utohexstr(code, /*LowerCase=*/true, /*Width=*/4);
    else if (isAlnum(code))
      words.back() += static_cast<char>(code);
    else
      words.emplace_back();
  }
  erase(words, "");
  return join(words, "_");
}

/// Returns an identifier like `text`, led by `role` if it cannot stand alone.
static std::string toIdentifier(StringRef text, StringRef role) {
  std::string words = toWords(text);
  if (words.empty())
    return role.str();
  if (isDigit(words[0]) || StringRef(words).starts_with_insensitive("latebind"))
    return (role + "_" + words).str();
  return words;
}

static std::string toPrefix(StringRef modelName) {
  std::string prefix = toIdentifier(modelName, "model");
  bool clashes =
      is_contained(kLibcPrefixes, prefix) ||
      is_contained(kLibcFamilies, StringRef(prefix).split('_').first);
  return clashes ? "model_" + prefix : prefix;
}

namespace {
/// The identifiers of one C scope.
class Scope {
public:
  /// Takes `name` if it is free.
  bool claim(StringRef name) {
    static const StringSet<> reserved(from_range, split(kReservedWords, ' '));
    bool isMacro = name.size() > 3 &&
                   is_contained(kNumberedMacros, name.rtrim("0123456789"));
    return !reserved.contains(name) && !isMacro && !name.ends_with("_t") &&
           taken.insert(name).second;
  }

  /// Takes `name`, or else the first of name_2, name_3... that is free.
  std::string claimLike(const std::string &name) {
    std::string candidate = name;
    for (unsigned count = 2; !claim(candidate); ++count)
      candidate = name + "_" + utostr(count);
    return candidate;
  }

private:
  StringSet<> taken;
};
} // namespace

bool latebind::isLent(const TensorInfo &output) {
  return any_of(output.dims, [](const DimInfo &dim) {
    return !dim.size && dim.name == "?";
  });
}

/// Gives the functions of `entry` their parameters.
static void addParameters(const EntryInfo &entry, CEntry &functions) {
  using Kind = CParameter::Kind;
  Scope scope;
  scope.claim("instance");
  // In lower case, a name cannot be one of the many macros in upper case.
  auto name = [&](const Twine &text, StringRef role) {
    return scope.claimLike(StringRef(toIdentifier(text.str(), role)).lower());
  };
  std::vector<CParameter> &call = functions.call.parameters;
  std::vector<CParameter> &shapes = functions.shapes.parameters;

  StringSet<> dims;
  for (const TensorInfo &input : entry.inputs) {
    call.push_back({Kind::Input, name(input.name, "input"), &input});
    for (auto [axis, dim] : enumerate(input.dims)) {
      if (dim.size || !dims.insert(dim.name).second)
        continue;
      call.push_back({Kind::Dim, name(dim.name, "dim"), &input, axis});
      shapes.push_back(call.back());
    }
  }

  functions.reserve.parameters = shapes;

  for (const TensorInfo &output : entry.outputs) {
    call.push_back({isLent(output) ? Kind::LentOutput : Kind::Output,
                    name(output.name, "output"), &output});
    if (output.dims.empty())
      continue;
    shapes.push_back({Kind::OutputShape,
                      name(call.back().name + "_shape", "output"), &output});
    if (isLent(output))
      call.push_back(shapes.back());
  }
}

CApi::CApi(const ModelInterface &interface, StringRef modelName)
    : prefix(toPrefix(modelName)), entries(interface.entries.size()) {
  Scope scope;
  for (StringRef suffix : kCommonSuffixes)
    scope.claim((prefix + "_" + suffix).str());

  // Names that are identifiers already have the first claim.
  for (auto [entry, functions] : zip(interface.entries, entries)) {
    std::string name = prefix + "_" + entry.name;
    if (toWords(name) == name && scope.claim(name))
      functions.call.name = name;
  }
  for (auto [entry, functions] : zip(interface.entries, entries)) {
    std::string words = toWords(entry.name);
    if (functions.call.name.empty())
      functions.call.name =
          scope.claimLike(prefix + "_" + (words.empty() ? "entry" : words));
  }
  for (auto [entry, functions] : zip(interface.entries, entries)) {
    functions.shapes.name = scope.claimLike(functions.call.name + "_shapes");
    functions.reserve.name = scope.claimLike(functions.call.name + "_reserve");
    addParameters(entry, functions);
  }
  resetState = scope.claimLike(prefix + "_reset_state");
}
