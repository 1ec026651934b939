//===- LateOps.td - All ops of the late dialect ------------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_LATEOPS_TD
#define LATEBIND_DIALECT_LATE_IR_LATEOPS_TD

include "latebind/Dialect/Late/IR/StructureOps.td"
include "latebind/Dialect/Late/IR/VariableOps.td"
include "latebind/Dialect/Late/IR/ShapeOps.td"
include "latebind/Dialect/Late/IR/MovementOps.td"
include "latebind/Dialect/Late/IR/ElementwiseOps.td"
include "latebind/Dialect/Late/IR/ReductionOps.td"
include "latebind/Dialect/Late/IR/WindowOps.td"
include "latebind/Dialect/Late/IR/QuantizationOps.td"
include "latebind/Dialect/Late/IR/SequentialOps.td"
include "latebind/Dialect/Late/IR/FourierOps.td"
include "latebind/Dialect/Late/IR/SolverOps.td"
include "latebind/Dialect/Late/IR/ControlFlowOps.td"
include "latebind/Dialect/Late/IR/GradientOps.td"

// The composite ops.
include "latebind/Dialect/Late/IR/ActivationOps.td"
include "latebind/Dialect/Late/IR/NormalizationOps.td"
include "latebind/Dialect/Late/IR/AttentionOps.td"
include "latebind/Dialect/Late/IR/LossOps.td"
include "latebind/Dialect/Late/IR/RecurrentOps.td"
include "latebind/Dialect/Late/IR/EinsumOps.td"
include "latebind/Dialect/Late/IR/ResizeOps.td"

#endif // LATEBIND_DIALECT_LATE_IR_LATEOPS_TD
