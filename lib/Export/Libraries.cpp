//===- Libraries.cpp - Makes an object file into a library ----------------===//

#include "Linker.h"
#include "Steps.h"
#include "latebind/Support/OutputFiles.h"

#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/TargetParser/Host.h"

#include <dlfcn.h>
#include <link.h>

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

/// Returns the path that this process has loaded the library `soname` from.
static StringRef findLoadedLibrary(const char *soname) {
  std::unique_ptr<void, int (*)(void *)> handle(
      dlopen(soname, RTLD_LAZY | RTLD_NOLOAD), dlclose);
  link_map *map = nullptr;
  if (!handle || dlinfo(handle.get(), RTLD_DI_LINKMAP, &map) != 0)
    return soname;
  return map->l_name;
}

/// Returns the command that links `object` for Linux, but for its output.
static Command getLinuxCommand(StringRef object, const LibraryFiles &files,
                               const CpuTarget &target) {
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char *> words;
  cl::TokenizeGNUCommandLine(sys::Process::GetEnv("CC").value_or(""), saver,
                             words);
  Command command(words.begin(), words.end());
  bool isGnu = !target.triple.isMusl() && !target.triple.isAndroid();
  bool isHost = isGnu && target.triple.getArch() ==
                             Triple(sys::getProcessTriple()).getArch();
  // musl's loader is also all of its C library, so a model need name none.
  bool linksLibc = isGnu || !command.empty();

  std::string setName = ("-soname=" + sys::path::filename(files.library)).str();
  if (!linksLibc ||
      (command.empty() && isHost && !sys::findProgramByName("cc"))) {
    command = {findOwnTool("ld.lld"), "-shared", "--eh-frame-hdr", object.str(),
               setName};
    // Without a C compiler there are no development files either, so the model
    // links against the C library that is running.
    if (linksLibc)
      append_values(command, "--as-needed",
                    findLoadedLibrary("libm.so.6").str(),
                    findLoadedLibrary("libc.so.6").str());
  } else {
    if (command.empty())
      command = {isHost ? "cc" : target.platform->linker.str()};
    // Unlike -Wl, -Xlinker does not split a name at its commas.
    append_values(command, "-shared", object.str(), "-Xlinker", setName,
                  "-Wl,--as-needed", "-lm", "-pthread");
  }

  if (files.sanitizer == Sanitizer::None) {
    if (!files.isProfiled)
      command.emplace_back("-s");
    if (linksLibc)
      append_values(command, "-z", "defs");
  }
  return command;
}

Error latebind::writeSharedLibrary(StringRef object, const CpuTarget &target,
                                   const LibraryFiles &files,
                                   OutputFiles &outputs) {
  if (!target.triple.isOSLinux())
    return createStringError("write a .a or .o for " + target.platform->name);
  return runLinker(getLinuxCommand(object, files, target),
                   target.platform->linkerPackage, files, outputs);
}
