// The types that all Latebind models share. Each model's header has a copy.

#ifndef LATEBIND_ABI_VERSION
#define LATEBIND_ABI_VERSION 1
/// A revision only adds fields, so hosts and libraries of any two work
/// together.
#define LATEBIND_ABI_REVISION 1

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LATEBIND_MAX_RANK 16
#define LATEBIND_MAX_THREADS 1024

#ifdef __cplusplus
extern "C" {
#endif

typedef enum latebind_status {
  LATEBIND_OK = 0,
  LATEBIND_INVALID_ARGUMENT = 1,
  LATEBIND_OUT_OF_MEMORY = 2,
  LATEBIND_UNSUPPORTED_CPU = 3,
  /// No entry or variable has that name.
  LATEBIND_NOT_FOUND = 4,
  /// The variable was compiled into the code.
  LATEBIND_FROZEN = 5,
  /// Another call is using the instance.
  LATEBIND_BUSY = 6
} latebind_status;

typedef enum latebind_dtype {
  LATEBIND_FLOAT32 = 0,
  LATEBIND_FLOAT64 = 1,
  LATEBIND_INT32 = 2,
  LATEBIND_INT64 = 3,
  LATEBIND_UINT8 = 4,
  LATEBIND_BOOL = 5,
  /// An element of these two is a `uint16_t` that holds the float's bits.
  LATEBIND_FLOAT16 = 6,
  LATEBIND_BFLOAT16 = 7,
  LATEBIND_INT8 = 8,
  LATEBIND_INT16 = 9,
  LATEBIND_UINT16 = 10,
  LATEBIND_UINT32 = 11,
  LATEBIND_UINT64 = 12
} latebind_dtype;

/// A dense row-major tensor. `data` may be null if there are no elements.
typedef struct latebind_tensor {
  void *data;
  int32_t dtype;
  int32_t rank;
  int64_t shape[LATEBIND_MAX_RANK];
} latebind_tensor;

/// How to create an instance. Zero is each field's default.
typedef struct latebind_options {
  /// Supplies all of the instance's memory, or returns null. `bytes` is a
  /// multiple of `alignment`.
  void *(*allocate)(void *context, size_t bytes, size_t alignment);
  /// Takes back what `allocate` returned.
  void (*release)(void *context, void *memory);
  void *context;
  /// How many threads share a call, counting the caller's. The default is 1.
  int32_t threads;
} latebind_options;

typedef struct latebind_dim_info {
  /// -1 if the dim is dynamic.
  int64_t size;
  /// A dynamic dim's name. For an output it is an expression of the inputs'
  /// dims, or "?" if it depends on their values.
  const char *name;
  /// Where the model demands this size or name, or "".
  const char *source;
  /// The first dim of this name among the entry's inputs, or -1.
  int32_t first_input;
  int32_t first_axis;
} latebind_dim_info;

typedef struct latebind_tensor_info {
  const char *name;
  /// Where the model declares the tensor, or "".
  const char *source;
  const latebind_dim_info *dims;
  int32_t dtype;
  int32_t rank;
  /// An output with a "?" dim belongs to the instance, which lends it until
  /// its next call. It may be an input of that call.
  bool is_lent;
} latebind_tensor_info;

typedef struct latebind_entry_info {
  const char *name;
  const latebind_tensor_info *inputs;
  const latebind_tensor_info *outputs;
  int32_t input_count;
  int32_t output_count;
} latebind_entry_info;

typedef struct latebind_variable_info {
  latebind_tensor_info tensor;
  /// A frozen variable is compiled into the code, and cannot be read or set.
  bool is_frozen;
  /// Whether more than one place in the model asks for the variable.
  bool is_shared;
  /// Whether an entry assigns it. The others are weights. From revision 1.
  bool is_state;
} latebind_variable_info;

typedef struct latebind_instance latebind_instance;
typedef struct latebind_model latebind_model;

/// A model's functions, for a host that loads it without its header.
typedef struct latebind_api {
  latebind_status (*create)(const latebind_model *model,
                            latebind_instance **instance,
                            const latebind_options *options);
  void (*destroy)(latebind_instance *instance);
  const char *(*last_error)(const latebind_model *model,
                            const latebind_instance *instance);
  latebind_status (*invoke)(latebind_instance *instance, const char *entry,
                            const latebind_tensor *inputs,
                            latebind_tensor *outputs);
  latebind_status (*infer_shapes)(latebind_instance *instance,
                                  const char *entry,
                                  const latebind_tensor *inputs,
                                  latebind_tensor *outputs);
  latebind_status (*get_variable)(latebind_instance *instance, const char *name,
                                  const latebind_tensor *value);
  latebind_status (*set_variable)(latebind_instance *instance, const char *name,
                                  const latebind_tensor *value);
  latebind_status (*reset_variables)(latebind_instance *instance);
  latebind_status (*save_state)(latebind_instance *instance, void *state,
                                size_t bytes);
  latebind_status (*restore_state)(latebind_instance *instance,
                                   const void *state, size_t bytes);
  latebind_status (*reserve)(latebind_instance *instance, const char *entry,
                             const latebind_tensor *inputs);
  const char *(*cpu)(const latebind_instance *instance);
  /// From revision 1.
  latebind_status (*reset_state)(latebind_instance *instance);
  /// Makes the caller the owner of the `data` of a lent output. It must release
  /// that as the instance would have. From revision 1.
  latebind_status (*keep_output)(latebind_instance *instance, const void *data);
} latebind_api;

/// A model's description of itself. A shared library also exports it as
/// `const latebind_model *latebind_describe(void)`.
struct latebind_model {
  /// Compare this with LATEBIND_ABI_VERSION before reading on.
  int32_t abi_version;
  int32_t entry_count;
  int32_t variable_count;
  /// The library lacks the fields of later revisions.
  int32_t abi_revision;
  /// The size of a saved state.
  size_t state_bytes;
  const char *name;
  /// The CPUs that there is code for, best first, separated by commas.
  const char *cpu;
  const latebind_entry_info *entries;
  const latebind_variable_info *variables;
  const latebind_api *api;
  /// Private to the library.
  const struct latebind_program *program;
};

#ifdef __cplusplus
}
#endif

#elif LATEBIND_ABI_VERSION != 1
#error "These models need different versions of Latebind; compile them again."
#endif
