//===- latebind-run.cpp - Runs a compiled model on .npy files -------------===//

#include "latebind/Runner/Run.h"
#include "latebind/Support/CommandLine.h"

#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

static cl::OptionCategory category("Run options");
static cl::opt<std::string> library(cl::Positional, cl::Required,
                                    cl::desc("LIBRARY.so"), cl::cat(category));
static cl::list<std::string> inputs("input", cl::value_desc("[NAME=]FILE.npy"),
                                    cl::desc("Read an input"),
                                    cl::cat(category));
static cl::list<std::string>
    outputs("output", cl::value_desc("[NAME=]FILE.npy"),
            cl::desc("Write an output (default: print them all)"),
            cl::cat(category));
static cl::opt<std::string>
    entry("function", cl::value_desc("NAME"),
          cl::desc("The entry to call, if the model has several"),
          cl::cat(category));
static cl::opt<bool> benchmark("benchmark",
                               cl::desc("Print how long a call takes"),
                               cl::cat(category));
static cl::opt<bool>
    profile("profile",
            cl::desc("Print the time of each layer, for a library that was "
                     "compiled with --profile"),
            cl::cat(category));
static cl::opt<std::string>
    trace("trace", cl::value_desc("FILE.json"),
          cl::desc("Profile, and also write one call for Perfetto"),
          cl::cat(category));

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  // LLVM's library has a flag of this name, which must go before ours comes.
  if (cl::Option *taken = cl::getRegisteredOptions().lookup("threads"))
    taken->removeArgument();
  cl::opt<int> threads("threads", cl::value_desc("N"), cl::init(1),
                       cl::desc("The most threads to use (default: 1)"),
                       cl::cat(category));
  latebind::parseCommandLine(argc, argv, category,
                             "Runs a compiled model on .npy files\n");
  Error error = latebind::run(
      {library, entry, inputs, outputs, threads, benchmark, profile, trace},
      outs());
  if (!error)
    return 0;
  WithColor::error() << toString(std::move(error)) << '\n';
  return 1;
}
