//===- Libraries.cpp - Makes an object file into a library ----------------===//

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

Error latebind::writeStaticLibrary(StringRef object, const LibraryFiles &files,
                                   OutputFiles &outputs) {
  Expected<NewArchiveMember> member =
      NewArchiveMember::getFile(object, /*Deterministic=*/true);
  if (!member)
    return member.takeError();
  std::string name = files.name + ".o";
  member->MemberName = name;
  return outputs.write(files.library, [&](raw_ostream &os) {
    return writeArchiveToStream(os, *member, SymtabWritingMode::NormalSymtab,
                                object::Archive::K_GNU, /*Deterministic=*/true,
                                /*Thin=*/false);
  });
}

using Command = SmallVector<StringRef>;

/// Returns the path that this process has loaded the library `soname` from.
static StringRef findLoadedLibrary(const char *soname) {
  std::unique_ptr<void, int (*)(void *)> handle(
      dlopen(soname, RTLD_LAZY | RTLD_NOLOAD), dlclose);
  link_map *map = nullptr;
  if (!handle || dlinfo(handle.get(), RTLD_DI_LINKMAP, &map) != 0)
    return soname;
  return map->l_name;
}

/// Returns the lld that belongs to the LLVM in use. A wheel has both.
static StringRef getOwnLinker(StringSaver &saver) {
  Dl_info library = {"", nullptr, nullptr, nullptr};
  dladdr(reinterpret_cast<void *>(&sys::getProcessTriple), &library);
  return saver.save(sys::path::parent_path(library.dli_fname) +
                    "/../bin/ld.lld");
}

/// Returns the command that links `object` for `triple`, but for its output.
static Command getLinkCommand(StringRef object, const LibraryFiles &files,
                              const Triple &triple, StringSaver &saver) {
  SmallVector<const char *> words;
  cl::TokenizeGNUCommandLine(sys::Process::GetEnv("CC").value_or(""), saver,
                             words);
  Command command = to_vector_of<StringRef>(words);
  bool usesHostTools =
      command.empty() &&
      triple.getArch() == Triple(sys::getProcessTriple()).getArch();
  // The host's tools would bring in glibc. musl's loader is also all of its C
  // library, so a model for it need name none.
  bool linksLibc = !(usesHostTools && triple.isMusl());
  StringRef setName =
      saver.save("-soname=" + sys::path::filename(files.library));

  StringRef lld = getOwnLinker(saver);
  if (usesHostTools && !sys::findProgramByName("cc") &&
      sys::fs::can_execute(lld)) {
    command = {lld, "-shared", "--eh-frame-hdr", object, setName};
    // Without a C compiler there are no development files either, so the model
    // links against the C library that is running.
    if (linksLibc)
      command.append({"--as-needed", findLoadedLibrary("libm.so.6"),
                      findLoadedLibrary("libc.so.6")});
  } else {
    StringRef libc = triple.isMusl() ? "musl" : "gnu";
    if (command.empty())
      command = {usesHostTools ? "cc"
                               : saver.save(triple.getArchName() + "-linux-" +
                                            libc + "-gcc")};
    // Unlike -Wl, -Xlinker does not split a name at its commas.
    command.append({"-shared", object, "-Xlinker", setName});
    if (linksLibc)
      command.append({"-Wl,--as-needed", "-lm", "-pthread"});
    else
      command.push_back("-nostdlib");
  }

  if (files.sanitizer == Sanitizer::None) {
    if (!files.isProfiled)
      command.push_back("-s");
    if (linksLibc)
      command.append({"-z", "defs"});
  }
  return command;
}

Error latebind::writeSharedLibrary(StringRef object, const CpuTarget &target,
                                   const LibraryFiles &files,
                                   OutputFiles &outputs) {
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  Command command = getLinkCommand(object, files, target.triple, saver);
  ErrorOr<std::string> program = sys::findProgramByName(command[0]);
  if (!program)
    return createStringError("cannot find '" + command[0] +
                             "' to link a shared library; install it, set CC, "
                             "or write a .a or .o instead");

  Expected<std::string> library = outputs.add(files.library);
  if (!library)
    return library.takeError();
  Expected<std::string> log = outputs.writeScratch(
      files.library, [](raw_ostream &) { return Error::success(); });
  if (!log)
    return log.takeError();

  command.append({"-o", *library});
  std::string cause;
  if (sys::ExecuteAndWait(*program, command, /*Env=*/std::nullopt,
                          /*Redirects=*/{"", *log, *log}, /*SecondsToWait=*/0,
                          /*MemoryLimit=*/0, &cause) == 0)
    return Error::success();

  if (auto printed = MemoryBuffer::getFile(*log))
    cause += "\n" + (*printed)->getBuffer().str();
  return createStringError("'" + command[0] + "' failed to link '" +
                           files.library + "'" +
                           StringRef(": " + cause).rtrim(": \n"));
}
