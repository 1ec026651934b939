//===- FileKind.cpp - Recognizes a file given by mistake ------------------===//

#include "latebind/Support/FileKind.h"

#include "llvm/ADT/StringSwitch.h"

llvm::StringRef latebind::guessFileKind(llvm::StringRef contents) {
  // A flatbuffer's mark follows the offset of its root.
  if (contents.substr(4).starts_with("TFL3"))
    return "a LiteRT model, which only the Python command 'latebind compile' "
           "reads";
  return llvm::StringSwitch<llvm::StringRef>(contents)
      .Case("", "empty")
      .StartsWith("version https://git-lfs",
                  "a Git LFS pointer; fetch the file with 'git lfs pull'")
      .StartsWith("PK\x03\x04", "a zip archive, such as .npz, .keras or .pt")
      .StartsWith("\x89HDF", "an HDF5 file")
      .StartsWith("\x93NUMPY", "a NumPy .npy file")
      .StartsWith("\x80\x02", "a Python pickle")
      .StartsWith("\x80\x03", "a Python pickle")
      .StartsWith("\x80\x04", "a Python pickle")
      .StartsWith("\x80\x05", "a Python pickle")
      .StartsWith("\x1f\x8b", "compressed with gzip")
      .StartsWith("\xff\xfe", "UTF-16 text")
      .StartsWith("\xfe\xff", "UTF-16 text")
      .StartsWith("<!", "a web page")
      .Default("");
}
