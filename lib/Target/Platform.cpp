//===- Platform.cpp - The table of targets --------------------------------===//

#include "latebind/Target/Platform.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace latebind;
using llvm::Triple;

/// x86-64 has sections for large data. AArch64 code reaches 4 GiB, and other
/// code 2 GiB, and some of that is the host's.
static constexpr uint64_t kFar = 1 << 26, kAArch64 = 3584, kNear = 1792;

// clang-format off
static constexpr Platform kPlatforms[] = {
  {"x86_64-linux-gnu",       "x86_64-linux",  "x86-64",    ".so",    "ld.lld",                 "lld-22",                kFar},
  {"aarch64-linux-gnu",      "aarch64-linux", "generic",   ".so",    "ld.lld",                 "lld-22",                kAArch64},
  {"x86_64-linux-musl",      "x86_64-linux",  "x86-64",    ".so",    "ld.lld",                 "lld-22",                kFar},
  {"aarch64-linux-musl",     "aarch64-linux", "generic",   ".so",    "ld.lld",                 "lld-22",                kAArch64},
  {"aarch64-linux-android",  "android",       "generic",   ".so",    "ld.lld",                 "lld-22",                kAArch64},
  {"arm64-apple-macos",      "macos",         "apple-m1",  ".dylib", "ld.lld",                 "lld-22",                kNear},
  {"x86_64-w64-windows-gnu", "windows",       "x86-64",    ".dll",   "x86_64-w64-mingw32-gcc", "gcc-mingw-w64-x86-64",  kNear},
  {"wasm32-wasip1",          "wasi",          "generic",   ".wasm",  "ld.lld",                 "lld-22",                kNear},
  {"thumbv7em-none-eabihf",  "cortex-m",      "cortex-m4", "",       "",                       "",                      kNear},
};
// clang-format on

/// Returns what tells one target from another. Triple parses a name by its
/// start or its end, so the environment is compared whole.
static auto identify(const Triple &triple) {
  llvm::StringRef environment = triple.getEnvironmentName();
  if (triple.isAndroid())
    environment = environment.rtrim("0123456789");
  else if (triple.isOSLinux() && environment.empty())
    environment = "gnu";
  return std::tuple(triple.getArch(), triple.getSubArch(),
                    triple.isMacOSX() ? Triple::MacOSX : triple.getOS(),
                    environment.str());
}

llvm::Expected<const Platform &> Platform::find(const Triple &triple) {
  for (const Platform &platform : kPlatforms)
    if (identify(Triple(Triple::normalize(platform.name))) == identify(triple))
      return platform;
  return llvm::createStringError(
      "use one of " +
      llvm::join(llvm::map_range(kPlatforms, std::mem_fn(&Platform::name)),
                 ", "));
}
