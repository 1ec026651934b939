//===- Internal.h - What the runtime's files share ----------------*- C -*-===//

#ifndef LATEBIND_LIB_RUNTIME_INTERNAL_H
#define LATEBIND_LIB_RUNTIME_INTERNAL_H

#include "../Platform/Libc.h"
#include "../Platform/Platform.h"
#include "Governor.h"
#include "latebind/Runtime/Buffer.h"
#include "latebind/Runtime/Runtime.h"

#include <stdatomic.h>

/// No address space is larger, and sums of such sizes cannot overflow.
#define LATEBIND_MAX_BYTES                                                     \
  (sizeof(void *) < 8 ? (int64_t)LATEBIND_MAX_NARROW_BYTES : (int64_t)1 << 48)

/// Keeps a function that seldom runs from weighing on the one that calls it.
#define LATEBIND_RARE __attribute__((cold, noinline))

/// Memory that an instance keeps, and that only grows.
typedef struct latebind_buffer {
  void *data;
  int64_t capacity;
} latebind_buffer;

/// A failed call leaves a variable as it was. Either its value moves from the
/// initial one to each buffer in turn, or it is edited in one and backed up in
/// the other. A slot that no entry assigns has only the first buffer.
typedef struct latebind_slot {
  const void *value;
  /// The buffer that the current call is filling.
  void *next;
  latebind_buffer buffers[2];
  bool is_changed, is_edited;
} latebind_slot;

/// An output of the current call.
typedef struct latebind_output {
  latebind_tensor tensor;
  /// How much of `tensor.data` the entry has been given to write.
  int64_t bytes;
  /// A lent output uses the second buffer when the first holds an input.
  latebind_buffer lent[2];
} latebind_output;

typedef struct latebind_worker latebind_worker;

/// The threads of an instance, other than its caller's.
typedef struct latebind_pool {
  latebind_worker *workers;
  int32_t count;
  /// The process that they run in.
  int32_t process;
  latebind_governor governor;
} latebind_pool;

/// What the child of a fork can make of the work of a holder that it lacks.
typedef enum latebind_phase {
  /// Any assignments can be undone.
  LATEBIND_UNDOABLE,
  /// The call has succeeded, and its assignments are all to be kept.
  LATEBIND_KEEPING,
  /// Variables are being overwritten, and have neither old values nor new.
  LATEBIND_SETTING
} latebind_phase;

struct latebind_instance {
  const latebind_model *model;

  /// The thread that is using the instance, which alone touches the plain
  /// fields.
  _Atomic int32_t holder;
  _Atomic latebind_phase phase;
  /// Whether two calls have ever met. From then on `message` is only for its
  /// `author`.
  atomic_bool has_refused;
  _Atomic int32_t author;

  const latebind_variant *variant;
  latebind_options options;
  latebind_pool pool;
  /// The prepared values come before this pointer, and the variables after it.
  latebind_slot *slots;
  latebind_output *outputs;
  int32_t output_count;
  latebind_buffer *blocks;
  int64_t block_count;
  /// The last failure.
  latebind_status status;
#ifndef LATEBIND_SMALL
  size_t message_length;
  char message[LATEBIND_MESSAGE_BYTES];
#endif
};

// Instance.c

latebind_status latebind_rt_create(const latebind_model *model,
                                   latebind_instance **instance,
                                   const latebind_options *options);
void latebind_rt_destroy(latebind_instance *instance);
const char *latebind_rt_cpu(const latebind_instance *instance);

/// Makes room for `bytes` in `buffer`, and returns its data or null.
void *latebind_rt_grow(latebind_instance *instance, latebind_buffer *buffer,
                       int64_t bytes);
void *latebind_rt_grow_block(latebind_instance *instance, int64_t block,
                             int64_t bytes);
latebind_status latebind_rt_disown_output(latebind_instance *instance,
                                          const void *data);

/// Comes before each run of generated code. A caller's buffer has no room for
/// the blocks of an earlier run beside those of the next.
void latebind_rt_start_arena(latebind_instance *instance);

// Buffer.c

latebind_status latebind_rt_create_in(const latebind_model *model,
                                      latebind_instance **instance,
                                      void *buffer, size_t bytes);
bool latebind_rt_is_in_buffer(const latebind_instance *instance);

// Errors.c

const char *latebind_rt_last_error(const latebind_model *model,
                                   const latebind_instance *instance);

/// Starts a new message, and returns `status`.
__attribute__((format(printf, 3, 4))) latebind_status
latebind_rt_error(latebind_instance *instance, latebind_status status,
                  const char *format, ...);

/// Adds to the message, and returns its status.
__attribute__((format(printf, 2, 3))) latebind_status
latebind_rt_append(latebind_instance *instance, const char *format, ...);

// Tensors.c. A `role` is "input", "output" or "variable".

/// Returns the size of a tensor, or -1 if a dim is negative or it overflows.
int64_t latebind_rt_byte_size(const latebind_tensor *tensor);

/// Starts a message with "input 'x' has shape [2, 3]".
latebind_status latebind_rt_shape_error(latebind_instance *instance,
                                        const char *role, const char *name,
                                        const latebind_tensor *tensor);
latebind_status latebind_rt_append_shape(latebind_instance *instance,
                                         const latebind_tensor *tensor);

/// Checks `tensor`'s dtype and shape. `inputs` gives the sizes of named dims.
latebind_status latebind_rt_check_type(latebind_instance *instance,
                                       const char *role,
                                       const latebind_tensor_info *info,
                                       const latebind_tensor *tensor,
                                       const latebind_tensor *inputs,
                                       const latebind_tensor_info *input_infos);

/// Checks the data pointer of a tensor whose type is valid.
latebind_status latebind_rt_check_data(latebind_instance *instance,
                                       const char *role, const char *name,
                                       const latebind_tensor *tensor);

// Threads.c

extern const int64_t latebind_rt_worker_bytes;

/// Returns how many of `threads` could run at once, which is at least 1.
int32_t latebind_rt_limit_threads(int32_t threads);

/// Starts `count` workers, for which the pool has room, or as many as it can.
bool latebind_rt_start_workers(latebind_pool *pool, int32_t count);
void latebind_rt_stop_workers(latebind_pool *pool);

/// Tells the governor how long a call took that had small tasks.
void latebind_rt_report_time(const latebind_call *call);

// Holder.c

/// Makes this thread the holder of `instance`, unless that is null or busy.
bool latebind_rt_hold(latebind_instance *instance, bool resets_variables);
/// Returns `status`.
latebind_status latebind_rt_let_go(latebind_instance *instance,
                                   latebind_status status);
void latebind_rt_wait_for_holder(const latebind_instance *instance);

/// Returns a message if this thread's last failure was a refusal, or else null.
const char *latebind_rt_explain_refusal(const latebind_instance *instance);

/// A fork can copy memory between any two stores, so some must stay in order.
static inline void latebind_rt_keep_order(void) {
  atomic_signal_fence(memory_order_seq_cst);
}

static inline void latebind_rt_enter_phase(latebind_instance *instance,
                                           latebind_phase phase) {
  latebind_rt_keep_order();
  atomic_store_explicit(&instance->phase, phase, memory_order_relaxed);
  latebind_rt_keep_order();
}

// Call.c

/// Only a call for results goes past the entry's prologue.
typedef enum latebind_purpose {
  LATEBIND_FOR_RESULTS,
  LATEBIND_FOR_SHAPES,
  LATEBIND_FOR_MEMORY
} latebind_purpose;

latebind_status latebind_rt_run_by_name(latebind_instance *instance,
                                        const char *name,
                                        const latebind_tensor *inputs,
                                        latebind_tensor *outputs,
                                        latebind_purpose purpose);
latebind_status latebind_rt_reserve_by_name(latebind_instance *instance,
                                            const char *name,
                                            const latebind_tensor *inputs);

/// These do the work of the typed functions in Runtime.h.
latebind_status latebind_rt_call_by_index(latebind_instance *instance,
                                          int32_t index,
                                          const latebind_tensor *inputs,
                                          void *const *results);
latebind_status latebind_rt_shapes_by_index(latebind_instance *instance,
                                            int32_t index,
                                            const latebind_tensor *inputs,
                                            void *const *results);
latebind_status latebind_rt_reserve_by_index(latebind_instance *instance,
                                             int32_t index,
                                             const latebind_tensor *inputs);

/// Keeps or undoes what a call has assigned. If it is cut short, it can be run
/// again.
void latebind_rt_finish_assignments(latebind_instance *instance, bool keep);

// Edits.c

static inline int64_t latebind_rt_chunks(int64_t bytes) {
  return (bytes + LATEBIND_CHUNK_BYTES - 1) / LATEBIND_CHUNK_BYTES;
}

void latebind_rt_undo_edits(latebind_instance *instance, int32_t slot);

// State.c

/// Returns where to write the next value of `slot`.
static inline void *latebind_rt_spare(const latebind_slot *slot) {
  const latebind_buffer *buffers = slot->buffers;
  return buffers[buffers[1].data && slot->value == buffers[0].data].data;
}

/// Copies `data` to a variable's slot. `latebind_rt_prepare` must follow.
void latebind_rt_store(latebind_instance *instance, int32_t slot,
                       const void *data);

/// Computes again the prepared values whose variables have changed. It can fail
/// only the first time, since any memory that it needs is then kept.
latebind_status latebind_rt_prepare(latebind_instance *instance);

latebind_status latebind_rt_reset_variables(latebind_instance *instance);
latebind_status latebind_rt_reset_state(latebind_instance *instance);
latebind_status latebind_rt_save_state(latebind_instance *instance, void *state,
                                       size_t bytes);
latebind_status latebind_rt_restore_state(latebind_instance *instance,
                                          const void *state, size_t bytes);

// Variables.c

latebind_status latebind_rt_get_variable(latebind_instance *instance,
                                         const char *name,
                                         const latebind_tensor *value);
latebind_status latebind_rt_set_variable(latebind_instance *instance,
                                         const char *name,
                                         const latebind_tensor *value);

// Entry.c

struct latebind_call {
  latebind_instance *instance;
  const latebind_entry_info *entry;
  const latebind_tensor *inputs;
  /// The outputs as the caller describes them, if it does.
  const latebind_tensor *given_outputs;
  latebind_purpose purpose;
  bool assigns_state;
  /// Of the tasks that threads could share: whether any was small, when the
  /// first began, and the sum of their most parts.
  bool has_small_tasks;
  int64_t start, work;
  /// Whether the entry has changed the thread's mode, and what that was.
  bool flushes_denormals;
  uint64_t float_mode;
};

#endif // LATEBIND_LIB_RUNTIME_INTERNAL_H
