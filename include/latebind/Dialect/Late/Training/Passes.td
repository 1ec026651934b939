//===- Passes.td - What --train adds -----------------------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_TRAINING_PASSES_TD
#define LATEBIND_DIALECT_LATE_TRAINING_PASSES_TD

include "mlir/Pass/PassBase.td"

def AddTrainingPass : Pass<"late-add-training", "::mlir::ModuleOp"> {
  let summary = "Adds the entry `train`, which takes one step of an optimizer";
  let description = [{
    Copies the model's entry, and gives the copy an input `y` for the labels. It
    computes the loss of the entry's output, asks for a `late.gradient`, assigns
    the variables and the optimizer's slots, and returns the loss.

    The loss and the optimizer are each `NAME[,KEY=VALUE...]`, with Keras's
    names and defaults. Shapes must have been inferred.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let options = [
    Option<"loss", "loss", "std::string", "", "Such as mse">,
    Option<"optimizer", "optimizer", "std::string", "",
           "Such as sgd,momentum=0.9">,
    Option<"learningRate", "learning-rate", "std::string", "",
           "Replaces the optimizer's own">,
    ListOption<"variables", "variables", "std::string",
               "Regexes for the variables to train (default: all)">,
  ];
}

def LoadTrainedPass : Pass<"late-load-trained", "::mlir::ModuleOp"> {
  let summary = "Gives new values to the variables that a file has";
  let description = [{
    The other variables keep their values or initializers. It is an error if the
    file has none of the model's variables.
  }];
  let options = [Option<"path", "path", "std::string", "", "A safetensors file">];
}

#endif // LATEBIND_DIALECT_LATE_TRAINING_PASSES_TD
