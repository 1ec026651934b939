//===- OutputFiles.cpp - Writes several files, or none --------------------===//

#include "latebind/Support/OutputFiles.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

using namespace latebind;
using namespace llvm;
namespace fs = llvm::sys::fs;

static Error cannotWrite(StringRef path, const Twine &cause) {
  return createStringError("cannot write '" + path + "': " + cause);
}

/// Returns `path` as an absolute path, through any symbolic link.
static std::string resolve(StringRef path) {
  SmallString<128> resolved;
  if (fs::real_path(path, resolved)) {
    resolved = path;
    consumeError(errorCodeToError(fs::make_absolute(resolved)));
  }
  return std::string(resolved);
}

static Error fill(StringRef temporary, StringRef path,
                  OutputFiles::Writer writer) {
  std::error_code code;
  raw_fd_ostream os(temporary, code);
  if (code)
    return cannotWrite(path, code.message());
  Error error = writer(os);
  os.close();
  code = os.error();
  os.clear_error();
  if (error || !code)
    return error;
  return cannotWrite(path, code.message());
}

OutputFiles::~OutputFiles() {
  for (const std::string &temporary : temporaries) {
    consumeError(errorCodeToError(fs::remove(temporary)));
    sys::DontRemoveFileOnSignal(temporary);
  }
}

Expected<std::string> OutputFiles::createTemporary(StringRef path,
                                                   StringRef extension) {
  if (fs::exists(path) && !fs::is_regular_file(path))
    return cannotWrite(path, fs::is_directory(path)
                                 ? "it is a directory"
                                 : "it is not a regular file");

  // Only the file's name is made unique: a directory's may contain '%'.
  SmallString<128> temporary = sys::path::parent_path(resolve(path)), name;
  fs::createUniquePath(".latebind-%%%%%%%%%%%%" + extension, name,
                       /*MakeAbsolute=*/false);
  std::error_code code = fs::create_directories(
      temporary, /*IgnoreExisting=*/true, fs::perms::all_all);
  sys::path::append(temporary, name);
  if (!code)
    raw_fd_ostream(temporary, code, fs::CD_CreateNew);
  if (code)
    return cannotWrite(path, code.message());
  sys::RemoveFileOnSignal(temporary);
  return temporaries.emplace_back(temporary);
}

Expected<std::string> OutputFiles::add(StringRef path) {
  std::string destination = resolve(path);
  if (any_of(replacements, [&](const Replacement &other) {
        return other.destination == destination;
      }))
    return cannotWrite(path, "it is named twice");
  Expected<std::string> temporary = createTemporary(path);
  if (temporary)
    replacements.push_back({*temporary, destination});
  return temporary;
}

Error OutputFiles::write(StringRef path, Writer writer) {
  Expected<std::string> temporary = add(path);
  return temporary ? fill(*temporary, path, writer) : temporary.takeError();
}

Expected<std::string> OutputFiles::writeScratch(StringRef path, Writer writer,
                                                StringRef extension) {
  Expected<std::string> temporary = createTemporary(path, extension);
  if (!temporary)
    return temporary;
  if (Error error = fill(*temporary, path, writer))
    return error;
  return temporary;
}

Error OutputFiles::commit() {
  // Each file but the last may have to be put back, so keep a link to it.
  std::vector<std::string> backups(replacements.size());
  for (size_t i = 0; i + 1 < replacements.size(); ++i) {
    const auto &[temporary, destination] = replacements[i];
    if (!fs::exists(destination))
      continue;
    backups[i] = temporaries.emplace_back(temporary + ".old");
    // Some file systems have no links.
    if (fs::create_hard_link(destination, backups[i]))
      if (std::error_code code = fs::copy_file(destination, backups[i]))
        return cannotWrite(destination, code.message());
  }

  for (auto [i, file] : enumerate(replacements)) {
    std::error_code code = fs::rename(file.temporary, file.destination);
    if (!code)
      continue;
    Error error = cannotWrite(file.destination, code.message());
    for (size_t done = 0; done < i; ++done) {
      StringRef path = replacements[done].destination;
      code = backups[done].empty() ? fs::remove(path)
                                   : fs::rename(backups[done], path);
      if (code)
        error = joinErrors(std::move(error), createFileError(path, code));
    }
    return error;
  }
  replacements.clear();
  return Error::success();
}
