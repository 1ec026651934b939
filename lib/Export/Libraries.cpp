//===- Libraries.cpp - Makes an object file into a library ----------------===//

#include "Linker.h"
#include "Steps.h"
#include "Stubs.h"
#include "latebind/Support/OutputFiles.h"

#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Object/COFFImportFile.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/TargetParser/Host.h"

using namespace latebind;
using namespace llvm;

Error latebind::writeStaticLibrary(StringRef object, const CpuTarget &target,
                                   const LibraryFiles &files,
                                   OutputFiles &outputs) {
  Expected<NewArchiveMember> member =
      NewArchiveMember::getFile(object, /*Deterministic=*/true);
  if (!member)
    return member.takeError();
  std::string name = files.name + ".o";
  member->MemberName = name;
  return outputs.write(files.library, [&](raw_ostream &os) {
    return writeArchiveToStream(os, *member, SymtabWritingMode::NormalSymtab,
                                target.triple.isMacOSX()
                                    ? object::Archive::K_DARWIN
                                    : object::Archive::K_GNU,
                                /*Deterministic=*/true,
                                /*Thin=*/false);
  });
}

/// Returns the C compiler that links for `triple`, or nothing if lld does.
static Command findCompiler(const Triple &triple) {
  if (!triple.isOSLinux() || triple.isAndroid())
    return {};
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char *> words;
  cl::TokenizeGNUCommandLine(sys::Process::GetEnv("CC").value_or(""), saver,
                             words);
  bool isHost = triple.getArch() == Triple(sys::getProcessTriple()).getArch();
  if (words.empty() && isHost && sys::findProgramByName("cc"))
    return {"cc"};
  return Command(words.begin(), words.end());
}

/// Returns the command that links for Linux or Android, but for its files.
static Command getElfCommand(const Command &compiler, const Triple &triple,
                             const LibraryFiles &files) {
  Command command = compiler;
  command.push_back(compiler.empty() ? findOwnTool("ld.lld") : "-nostdlib");
  auto add = [&](const Twine &flag) {
    // Unlike -Wl, -Xlinker does not split a name at its commas.
    if (!compiler.empty())
      command.emplace_back("-Xlinker");
    command.push_back(flag.str());
  };
  command.emplace_back("-shared");
  add("-soname=" + sys::path::filename(files.library));
  add("--eh-frame-hdr");
  add("--as-needed");
  if (triple.isAndroid()) {
    // Its pages may have 16 KB, and its oldest loaders read only the old hash.
    add("-zmax-page-size=16384");
    add("-zcommon-page-size=16384");
    add("--hash-style=both");
  }
  if (files.sanitizer == Sanitizer::None) {
    if (!files.isProfiled)
      add("-s");
    if (!triple.isMusl())
      add("--no-undefined");
  }
  return command;
}

/// Returns the command that links for macOS, but for its files.
static Command getMachOCommand(const Triple &triple,
                               const LibraryFiles &files) {
  VersionTuple oldest;
  triple.getMacOSXVersion(oldest);
  std::string version = oldest.getAsString();
  std::string name = sys::path::filename(files.library).str();
  // The UUID comes from -final_output, or else from a temporary name.
  Command command = {findOwnTool("ld.lld"), "-flavor", "darwin", "-dylib"};
  append_values(command, "-arch", "arm64", "-platform_version", "macos",
                version, version, "-install_name", "@rpath/" + name,
                "-final_output", name);
  if (!files.isProfiled)
    command.emplace_back("-x");
  return command;
}

/// Adds `files.companion` to `outputs`. Both MSVC and mingw-w64 can read it.
static Error writeImportLibrary(StringRef objectPath, const LibraryFiles &files,
                                OutputFiles &outputs) {
  auto object = object::ObjectFile::createObjectFile(objectPath);
  if (!object)
    return object.takeError();
  std::vector<object::COFFShortExport> exports;
  for (object::SymbolRef symbol : object->getBinary()->symbols())
    if (cantFail(symbol.getFlags()) == object::SymbolRef::SF_Global &&
        cantFail(symbol.getType()) == object::SymbolRef::ST_Function)
      exports.emplace_back().Name = cantFail(symbol.getName());

  Expected<std::string> path = outputs.add(files.companion);
  if (!path)
    return path.takeError();
  return object::writeImportLibrary(sys::path::filename(files.library), *path,
                                    exports, COFF::IMAGE_FILE_MACHINE_AMD64,
                                    /*MinGW=*/false);
}

static Error writeDll(StringRef object, const Platform &platform,
                      const LibraryFiles &files, OutputFiles &outputs) {
  // A DLL holds its own name, which would otherwise be a temporary one.
  Expected<std::string> definition = outputs.writeScratch(
      files.library,
      [&](raw_ostream &os) {
        os << "LIBRARY \"" << sys::path::filename(files.library) << "\"\n";
        return Error::success();
      },
      ".def");
  if (!definition)
    return definition.takeError();
  if (Error error = writeImportLibrary(object, files, outputs))
    return error;
  // With -static, it needs no DLL of the compiler's.
  Command command = {platform.linker.str(),
                     "-shared",
                     "-static",
                     object.str(),
                     *definition,
                     "-Wl,--no-insert-timestamp,--disable-auto-image-base"};
  if (!files.isProfiled)
    command.emplace_back("-s");
  return runLinker(command, platform.linkerPackage, files, outputs);
}

Error latebind::writeSharedLibrary(StringRef object, const CpuTarget &target,
                                   const LibraryFiles &files,
                                   OutputFiles &outputs) {
  const Triple &triple = target.triple;
  if (triple.isOSWindows())
    return writeDll(object, *target.platform, files, outputs);

  Command compiler = findCompiler(triple);
  Command command = triple.isMacOSX() ? getMachOCommand(triple, files)
                                      : getElfCommand(compiler, triple, files);
  command.push_back(object.str());
  for (const std::string &stub : makeStubs(triple)) {
    auto write = [&](raw_ostream &os) {
      os << stub;
      return Error::success();
    };
    if (Error error = outputs.writeScratch(files.library, write)
                          .moveInto(command.emplace_back()))
      return error;
  }
  return runLinker(command,
                   compiler.empty() ? target.platform->linkerPackage : "",
                   files, outputs);
}
