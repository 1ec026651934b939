//===- Stubs.cpp - Stands in for a target's C library ---------------------===//

#include "Stubs.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Object/ELF.h"
#include "llvm/ObjectYAML/yaml2obj.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/YAMLTraits.h"

using namespace latebind;
using namespace llvm;

// These are all that the runtime, the generated code or LLVM may call. A
// library that needs any other function fails to link.
static constexpr StringLiteral kStandard =
    "bcmp clock_gettime free getenv getpid memchr memcmp memcpy memmove memset "
    "posix_memalign sched_yield sigdelset sigfillset snprintf strchr strcmp "
    "strlen strstr strtod strtol vsnprintf";
static constexpr StringLiteral kThreads =
    "pthread_create pthread_join pthread_self pthread_sigmask";
static constexpr StringLiteral kLinux =
    "clock_getres close getauxval open read sched_getaffinity";
static constexpr StringLiteral kLinuxThreads =
    "pthread_getcpuclockid sem_destroy sem_init sem_post sem_wait";
static constexpr StringLiteral kMacOS =
    "__exp10 __exp10f __sincos_stret __sincosf_stret bzero dispatch_release "
    "dispatch_semaphore_create dispatch_semaphore_signal "
    "dispatch_semaphore_wait memset_pattern16 pthread_mach_thread_np sysconf";
/// Each of these also has a form for `float`.
static constexpr StringLiteral kMath =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh erf erfc exp "
    "exp2 expm1 floor fma fmax fmin fmod ldexp log log10 log1p log2 nearbyint "
    "pow rint round sin sinh sqrt tan tanh trunc";

using Names = std::vector<std::string>;

static Names list(ArrayRef<StringLiteral> groups) {
  Names names;
  for (StringRef group : groups)
    for (StringRef name : split(group, ' '))
      names.emplace_back(name);
  return names;
}

static Names listMath(ArrayRef<StringLiteral> groups) {
  Names names;
  for (const std::string &name : list(groups))
    append_values(names, name, name + "f");
  return names;
}

/// Returns the version that a program got if it was linked with glibc 2.17.
static StringRef getVersion(StringRef name, const Triple &triple) {
  if (triple.isAndroid())
    return "LIBC";
  if (triple.isAArch64())
    return "GLIBC_2.17";
  return StringSwitch<StringRef>(name)
      .Case("sched_getaffinity", "GLIBC_2.3.4")
      .Case("memcpy", "GLIBC_2.14")
      .Case("getauxval", "GLIBC_2.16")
      .StartsWith("clock_", "GLIBC_2.17")
      .Default("GLIBC_2.2.5");
}

/// What yaml2obj makes a library of. Its strings directly follow its header.
static constexpr char kElf[] = R"(--- !ELF
FileHeader: {{Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_DYN, Machine: {0}}
Sections:
- {{Name: .dynstr, Type: SHT_STRTAB}
- {{Name: .text, Type: SHT_PROGBITS, Flags: [SHF_ALLOC, SHF_EXECINSTR]}
- {{Name: .dynamic, Type: SHT_DYNAMIC, Link: .dynstr,
    Entries: [{{Tag: DT_SONAME, Value: {1}}, {{Tag: DT_NULL, Value: 0}]}
- {{Name: .gnu.version, Type: SHT_GNU_versym, Entries: [0, {2}]}
- {{Name: .gnu.version_d, Type: SHT_GNU_verdef, Entries: [{3}]}
DynamicSymbols: [{4}]
)";

static std::string convertToElf(const std::string &text) {
  std::string elf;
  raw_string_ostream os(elf);
  yaml::Input input(text);
  yaml::convertYAML(input, os, [](const Twine &message) {
    reportFatalInternalError(message);
  });
  return elf;
}

static std::string makeElfStub(StringRef soname, const Names &names,
                               const Triple &triple) {
  // The first version is the library's own name.
  SetVector<StringRef> versions;
  versions.insert(soname);
  Names symbols, numbers, definitions;
  for (const std::string &name : names) {
    StringRef version = getVersion(name, triple);
    versions.insert(version);
    numbers.push_back(utostr(find(versions, version) - versions.begin() + 1));
    symbols.push_back(formatv(
        "{{Name: {0}, Type: STT_FUNC, Binding: STB_GLOBAL, Section: .text}",
        name));
  }
  for (auto [index, version] : enumerate(versions))
    definitions.push_back(
        formatv("{{Flags: {0}, VersionNdx: {1}, Hash: {2}, Names: [{3}]}",
                index ? 0 : ELF::VER_FLG_BASE, index + 1,
                object::hashSysV(version), version));

  auto make = [&](size_t sonameOffset) {
    return convertToElf(formatv(
        kElf, triple.isAArch64() ? "EM_AARCH64" : "EM_X86_64", sonameOffset,
        join(numbers, ", "), join(definitions, ", "), join(symbols, ", ")));
  };
  // Only a first try shows where yaml2obj puts the name.
  return make(make(0).find(soname) - sizeof(ELF::Elf64_Ehdr));
}

static constexpr char kLibSystem[] = R"(--- !tapi-tbd
tbd-version: 4
targets: [arm64-macos]
install-name: /usr/lib/libSystem.B.dylib
exports:
- targets: [arm64-macos]
  symbols: [dyld_stub_binder, _{0}, _{1}]
...
)";

std::vector<std::string> latebind::makeStubs(const Triple &triple) {
  // musl's loader is also all of its C library, so a model need name none.
  if (triple.isMusl())
    return {};
  if (triple.isMacOSX())
    return {formatv(kLibSystem,
                    join(list({kStandard, kThreads, kMacOS}), ", _"),
                    join(listMath({kMath}), ", _"))};
  if (triple.isAndroid())
    return {makeElfStub("libm.so", listMath({kMath, "sincos"}), triple),
            makeElfStub("libc.so",
                        list({kStandard, kLinux, kThreads, kLinuxThreads}),
                        triple)};
  // Before 2.34, glibc has its threads in a library of their own.
  return {
      makeElfStub("libm.so.6", listMath({kMath, "exp10 sincos"}), triple),
      makeElfStub("libpthread.so.0", list({kThreads, kLinuxThreads}), triple),
      makeElfStub("libc.so.6", list({kStandard, kLinux}), triple)};
}
