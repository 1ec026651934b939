//===- KernelOps.td - All ops of the kernel dialect --------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_KERNEL_KERNELOPS_TD
#define LATEBIND_DIALECT_KERNEL_KERNELOPS_TD

include "latebind/Dialect/Kernel/ComputeOps.td"
include "latebind/Dialect/Kernel/ScheduleOps.td"
include "latebind/Dialect/Kernel/RuntimeOps.td"

#endif // LATEBIND_DIALECT_KERNEL_KERNELOPS_TD
