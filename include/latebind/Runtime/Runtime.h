//===- Runtime.h - What the compiler expects of the runtime -------*- C -*-===//
//
// None of this is visible outside a compiled model, so it can change freely.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_RUNTIME_RUNTIME_H
#define LATEBIND_RUNTIME_RUNTIME_H

#include "latebind/Runtime/Abi.h"

/// The alignment of arena blocks and of variables.
#define LATEBIND_ALIGNMENT 64

#ifdef __cplusplus
extern "C" {
#endif

/// One call of an entry, while it runs.
typedef struct latebind_call latebind_call;

/// Generated code, which returns a latebind_status.
typedef int32_t latebind_function(latebind_call *call);

/// The part of an instance's state that holds a variable.
typedef struct latebind_slot_info {
  const void *initial_value;
  int64_t bytes;
  /// The index of the variable.
  int32_t variable;
  /// Whether an entry assigns it.
  bool is_assigned;
} latebind_slot_info;

/// A value that follows from variables that no entry assigns, such as packed
/// weights. The first is in slot -1, the next in -2, and so on.
typedef struct latebind_prepared_info {
  latebind_function *prepare;
  int64_t bytes;
  /// The slots that it is computed from, none of them prepared later.
  const int32_t *sources;
  int32_t source_count;
} latebind_prepared_info;

/// A model's code for one CPU.
typedef struct latebind_variant {
  const char *cpu;
  /// LLVM's names for the features that this code may use, as ",avx,fma,".
  const char *cpu_features;
  latebind_function *const *entries;
  const latebind_prepared_info *prepared;
  int32_t prepared_count;
} latebind_variant;

/// The private half of a model's description.
typedef struct latebind_program {
  /// Best first.
  const latebind_variant *variants;
  const latebind_slot_info *slots;
  int32_t variant_count;
  int32_t slot_count;
  /// A hash of the slots' names and types, which a saved state begins with.
  uint64_t state_tag;
} latebind_program;

//===----------------------------------------------------------------------===//
// For hosts
//===----------------------------------------------------------------------===//

extern const latebind_api latebind_rt_api;

//===----------------------------------------------------------------------===//
// For the typed functions
//===----------------------------------------------------------------------===//

/// Runs entry number `entry`. `results` has each output's data, or for a lent
/// output two pointers: where to store its data, and its shape.
latebind_status latebind_rt_typed_call(latebind_instance *instance,
                                       int32_t entry,
                                       const latebind_tensor *inputs,
                                       void *const *results);

/// Stores the shape of each output that is not a scalar through `results`.
latebind_status latebind_rt_typed_shapes(latebind_instance *instance,
                                         int32_t entry,
                                         const latebind_tensor *inputs,
                                         void *const *results);

/// Grows the arena for these inputs. There are no `results`.
latebind_status latebind_rt_typed_reserve(latebind_instance *instance,
                                          int32_t entry,
                                          const latebind_tensor *inputs,
                                          void *const *results);

//===----------------------------------------------------------------------===//
// For the entries
//===----------------------------------------------------------------------===//

const void *latebind_rt_input_data(latebind_call *call, int64_t index);
int64_t latebind_rt_input_dim(latebind_call *call, int64_t index, int64_t axis);

/// An entry's prologue sets every dim of every output. A dim that depends on
/// the data is -1 there, and is set again when it is known.
void latebind_rt_set_output_dim(latebind_call *call, int64_t index,
                                int64_t axis, int64_t size);

/// Whether the entry is to return right after its prologue.
int32_t latebind_rt_shapes_only(latebind_call *call);

/// Returns where to write an output whose dims are all set, or null on failure.
void *latebind_rt_output_data(latebind_call *call, int64_t index,
                              int64_t bytes);

/// Returns the value that `slot` had when the call began.
const void *latebind_rt_state(latebind_call *call, int64_t slot);

/// Returns a buffer that becomes the value of `slot` if the call succeeds.
void *latebind_rt_next_state(latebind_call *call, int64_t slot);

/// Returns the value of `slot`, to be changed in place. A call that fails
/// restores the bytes that it has backed up.
void *latebind_rt_edit_state(latebind_call *call, int64_t slot);
void latebind_rt_back_up(latebind_call *call, int64_t slot, int64_t first,
                         int64_t count);

/// Returns block number `block` of the arena with room for `bytes` and with
/// arbitrary contents, or null on failure. The prologue asks for all the blocks
/// whose sizes it knows.
void *latebind_rt_reserve(latebind_call *call, int64_t block, int64_t bytes);

/// Turns denormal results into zeros, until the entry returns.
void latebind_rt_flush_denormals(latebind_call *call);

/// Returns how many threads the instance has, counting the caller's.
int64_t latebind_rt_threads(latebind_call *call);

/// Does part number `part` of some work that is cut into `parts`.
typedef void (*latebind_task)(const void *closure, int64_t part, int64_t parts);

/// Runs every part of `task`, on as many threads as the instance has but no
/// more than `most_parts`.
void latebind_rt_parallel(latebind_call *call, latebind_task task,
                          const void *closure, int64_t most_parts);

/// Records an invalid argument and returns its status. `format` is the
/// message of a `native.check`.
int32_t latebind_rt_fail(latebind_call *call, const char *format,
                         const int64_t *values);

/// Returns the status of the failure that made a function above return null.
int32_t latebind_rt_status(latebind_call *call);

#ifdef __cplusplus
}
#endif

#endif // LATEBIND_RUNTIME_RUNTIME_H
