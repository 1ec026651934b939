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
#define LATEBIND_FIXED_FEATURE(Id, Name) Name,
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

/// There is no cache to plan for. These sizes bound the blocks and the images
/// that are worked on at once, and so the memory that a call takes.
static void describeCortexM(CpuTarget &target) {
  target.l1Bytes = 4 << 10;
  target.l2Bytes = 16 << 10;
}

static bool isKnownCpu(const Triple &triple, StringRef cpu) {
  if (triple.isX86())
    return llvm::X86::parseArchX86(cpu, /*Only64Bit=*/true) !=
           llvm::X86::CK_None;
  if (triple.isAArch64())
    return llvm::AArch64::parseCpu(cpu).has_value();
  return triple.isWasm() ? cpu == "generic"
                         : cpu == "cortex-m4" || cpu == "cortex-m7";
}

static llvm::StringMap<bool> getFeatures(const Triple &triple, StringRef cpu) {
  if (triple.isX86())
    return getX86Features(cpu);
  if (triple.isAArch64())
    return getAArch64Features(cpu);
  return {{triple.isWasm() ? "simd128" : "dsp", true}};
}

static Triple parseTriple(StringRef text) {
  Triple triple(Triple::normalize(text));
  // The first version for Apple's own CPUs.
  if (triple.isMacOSX() && triple.getOSVersion().empty())
    triple.setOSName("macosx11.0");
  return triple;
}

llvm::Expected<CpuTarget> CpuTarget::get(StringRef triple, StringRef cpu) {
  Triple host(llvm::sys::getProcessTriple());
  CpuTarget target;
  target.triple = triple.empty() ? host : parseTriple(triple);
  llvm::Expected<const Platform &> platform = Platform::find(target.triple);
  if (!platform)
    return llvm::createStringError(
        "unsupported target '" + (triple.empty() ? host.str() : triple.str()) +
        "': " + toString(platform.takeError()));
  target.platform = &*platform;

  bool isHostArch = target.triple.getArch() == host.getArch();
  bool isLikeHost =
      isHostArch && target.triple.isOSLinux() && !target.triple.isAndroid();
  bool isHost = cpu == "native" ? isHostArch : cpu.empty() && isLikeHost;
  target.requestedCpu = cpu.str();
  target.baselineCpu = platform->baselineCpu;
  target.tuneCpu = (isHost ? llvm::sys::getHostCPUName() : cpu).str();
  if (!isKnownCpu(target.triple, target.tuneCpu)) {
    if (!isHost && !cpu.empty())
      return llvm::createStringError("unknown CPU '" + cpu + "' for " +
                                     target.triple.getArchName());
    target.tuneCpu = target.baselineCpu;
  }

  // A virtual machine may hide some of the features that its name implies.
  llvm::StringMap<bool> available =
      isHost ? llvm::sys::getHostCPUFeatures()
             : getFeatures(target.triple, target.tuneCpu);
  for (StringRef feature : kFeatureNames)
    if (available.lookup(feature))
      target.features.push_back(feature.str());

  if (target.triple.isX86())
    describeX86(target);
  else if (target.triple.isAArch64())
    describeAArch64(target);
  else if (target.triple.isThumb())
    describeCortexM(target);
  return target;
}

bool CpuTarget::hasFma() const {
  // The Cortex-M4's takes longer than two instructions, so LLVM avoids it.
  return triple.isX86() ? has(CpuFeature::FMA) : triple.isAArch64();
}

bool CpuTarget::roundsToIntegers() const {
  return triple.isX86() ? has(CpuFeature::SSE41) : !triple.isThumb();
}

bool CpuTarget::convertsFloat16() const {
  return triple.isX86() ? has(CpuFeature::F16C) : !triple.isWasm();
}

bool CpuTarget::has(CpuFeature feature) const {
  return llvm::is_contained(features,
                            kFeatureNames[static_cast<size_t>(feature)]);
}

std::string CpuTarget::getFeatureString() const {
  return features.empty() ? "" : "+" + llvm::join(features, ",+");
}
