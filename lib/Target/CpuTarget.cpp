//===- CpuTarget.cpp - The CPU that code is generated for -----------------===//

#include "latebind/Target/CpuTarget.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/AArch64TargetParser.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace latebind;
using llvm::StringRef;
using llvm::Triple;

/// LLVM's name for each CpuFeature.
static constexpr llvm::StringLiteral kFeatureNames[] = {
#define LATEBIND_X86_FEATURE(Id, Name, ...) Name,
#define LATEBIND_ARM_FEATURE(Id, Name, ...) Name,
#include "latebind/Target/CpuFeatures.def"
};

static llvm::StringMap<bool> getX86Features(StringRef cpu) {
  llvm::SmallVector<StringRef> listed;
  llvm::X86::getFeaturesForCPU(cpu, listed);
  llvm::StringMap<bool> features;
  for (StringRef feature : listed) {
    features[feature] = true;
    llvm::X86::updateImpliedFeatures(feature, /*Enabled=*/true, features);
  }
  return features;
}

static llvm::StringMap<bool> getAArch64Features(StringRef cpu) {
  llvm::AArch64::ExtensionSet extensions;
  extensions.addCPUDefaults(*llvm::AArch64::parseCpu(cpu));
  std::vector<StringRef> listed;
  extensions.toLLVMFeatureList(listed);
  llvm::StringMap<bool> features;
  for (StringRef feature : listed)
    features[feature.drop_front()] = feature.starts_with("+");
  return features;
}

static void describeX86(CpuTarget &target) {
  if (target.has(CpuFeature::AVX))
    target.vectorBytes = 32;
  if (StringRef(target.tuneCpu).starts_with("znver"))
    target.l2Bytes = 512 << 10;
  if (target.has(CpuFeature::AVX512VL)) {
    target.vectorBytes = 64;
    target.vectorRegisters = 32;
    target.l2Bytes = 1 << 20;
  }
}

static void describeAArch64(CpuTarget &target) {
  target.vectorRegisters = 32;
  target.l2Bytes = 512 << 10;
}

/// The runtime assumes 64-bit little-endian pointers, ELF, and the types and
/// functions of glibc or musl. Triple parses a name by its start or its end, so
/// the environment is compared whole.
static bool isSupported(const Triple &triple) {
  return llvm::is_contained({Triple::x86_64, Triple::aarch64},
                            triple.getArch()) &&
         !triple.isArm64e() &&
         triple.getSubArch() != Triple::AArch64SubArch_arm64ec &&
         triple.isOSLinux() &&
         llvm::is_contained<StringRef>({"", "gnu", "musl"},
                                       triple.getEnvironmentName());
}

llvm::Expected<CpuTarget> CpuTarget::get(StringRef triple, StringRef cpu) {
  Triple host(llvm::sys::getProcessTriple());
  CpuTarget target;
  target.triple = triple.empty() ? host : Triple(Triple::normalize(triple));
  Triple::ArchType arch = target.triple.getArch();
  bool isX86 = arch == Triple::x86_64;
  if (!isSupported(target.triple))
    return llvm::createStringError(
        "unsupported target '" + (triple.empty() ? host.str() : triple.str()) +
        "': use x86_64-linux-gnu, aarch64-linux-gnu, x86_64-linux-musl or "
        "aarch64-linux-musl");

  if (cpu == "native" && arch == host.getArch())
    cpu = "";
  bool isHost = cpu.empty() && arch == host.getArch();
  target.requestedCpu = cpu.str();
  target.baselineCpu = isX86 ? "x86-64" : "generic";
  target.tuneCpu = (isHost ? llvm::sys::getHostCPUName() : cpu).str();
  bool isKnown =
      isX86 ? llvm::X86::parseArchX86(target.tuneCpu,
                                      /*Only64Bit=*/true) != llvm::X86::CK_None
            : llvm::AArch64::parseCpu(target.tuneCpu).has_value();
  if (!isKnown && !cpu.empty())
    return llvm::createStringError("unknown CPU '" + cpu + "' for " +
                                   target.triple.getArchName());
  if (!isKnown)
    target.tuneCpu = target.baselineCpu;

  // A virtual machine may hide some of the features that its name implies.
  llvm::StringMap<bool> available = isHost ? llvm::sys::getHostCPUFeatures()
                                    : isX86
                                        ? getX86Features(target.tuneCpu)
                                        : getAArch64Features(target.tuneCpu);
  for (StringRef feature : kFeatureNames)
    if (available.lookup(feature))
      target.features.push_back(feature.str());

  if (isX86)
    describeX86(target);
  else
    describeAArch64(target);
  return target;
}

bool CpuTarget::has(CpuFeature feature) const {
  return llvm::is_contained(features,
                            kFeatureNames[static_cast<size_t>(feature)]);
}

std::string CpuTarget::getFeatureString() const {
  return features.empty() ? "" : "+" + llvm::join(features, ",+");
}
