//===- Linker.cpp - Runs the linker of a target ---------------------------===//

#include "Linker.h"

#include "latebind/Support/OutputFiles.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"

#include <dlfcn.h>

using namespace latebind;
using namespace llvm;

std::string latebind::findOwnTool(StringRef name) {
  Dl_info library = {"", nullptr, nullptr, nullptr};
  dladdr(reinterpret_cast<void *>(&sys::getProcessTriple), &library);
  std::string path =
      (sys::path::parent_path(library.dli_fname) + "/../bin/" + name).str();
  return sys::fs::can_execute(path) ? path : name.str();
}

Error latebind::runLinker(Command command, StringRef package,
                          const LibraryFiles &files, OutputFiles &outputs) {
  ErrorOr<std::string> program = sys::findProgramByName(command[0]);
  if (!program)
    return createStringError(
        "cannot find '" + command[0] + "' to link '" + files.library + "'; " +
        (package.empty() ? "change $CC"
                         : "install Debian's package " + package.str()) +
        ", or write a .a or .o instead");

  Expected<std::string> library = outputs.add(files.library);
  if (!library)
    return library.takeError();
  Expected<std::string> log = outputs.writeScratch(
      files.library, [](raw_ostream &) { return Error::success(); });
  if (!log)
    return log.takeError();

  command.insert(command.end(), {"-o", *library});
  std::string cause;
  if (sys::ExecuteAndWait(*program, to_vector_of<StringRef>(command),
                          /*Env=*/std::nullopt,
                          /*Redirects=*/{"", *log, *log}, /*SecondsToWait=*/0,
                          /*MemoryLimit=*/0, &cause) == 0)
    return Error::success();

  if (auto printed = MemoryBuffer::getFile(*log))
    cause += "\n" + (*printed)->getBuffer().str();
  return createStringError("'" + command[0] + "' failed to link '" +
                           files.library + "'" +
                           StringRef(": " + cause).rtrim(": \n"));
}
