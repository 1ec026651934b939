//===- Buffer.c - An instance whose memory is the caller's buffer ---------===//
//
// The pieces in use form a list, in the order of their addresses. A new one
// takes the first gap that is large enough. Export/BufferSize.cpp counts on it.
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

#ifdef LATEBIND_SMALL
_Static_assert(sizeof(latebind_instance) <= LATEBIND_INSTANCE_BYTES, "");
#else
_Static_assert(sizeof(latebind_instance) <=
                   LATEBIND_INSTANCE_BYTES + LATEBIND_MESSAGE_BYTES,
               "");
#endif
_Static_assert(sizeof(latebind_output) <= LATEBIND_OUTPUT_BYTES, "");
_Static_assert(sizeof(latebind_slot) <= LATEBIND_SLOT_BYTES, "");
_Static_assert(sizeof(latebind_buffer) <= LATEBIND_BLOCK_BYTES, "");

/// Comes just before the memory that it describes.
typedef struct piece {
  struct piece *next;
  char *end;
} piece;

/// Comes at the start of the buffer.
typedef struct region {
  piece first;
  char *end;
} region;

static size_t count_padding(const char *address, size_t alignment) {
  return -(uintptr_t)address & (alignment - 1);
}

static void *take(void *context, size_t bytes, size_t alignment) {
  region *all = context;
  for (piece *last = &all->first; last; last = last->next) {
    size_t gap = (last->next ? (char *)last->next : all->end) - last->end;
    size_t skip = count_padding(last->end, alignment);
    if (skip < sizeof(piece))
      skip += alignment;
    if (skip > gap || bytes > gap - skip)
      continue;
    char *memory = last->end + skip;
    piece *taken = (piece *)memory - 1;
    *taken = (piece){last->next, memory + bytes};
    last->next = taken;
    return memory;
  }
  return NULL;
}

static void give_back(void *context, void *memory) {
  piece *last = &((region *)context)->first;
  while (last->next + 1 != memory)
    last = last->next;
  last->next = last->next->next;
}

latebind_status latebind_rt_create_in(const latebind_model *model,
                                      latebind_instance **instance,
                                      void *buffer, size_t bytes) {
  if (instance)
    *instance = NULL;
  if (!instance || !buffer)
    return LATEBIND_INVALID_ARGUMENT;
  size_t skip = count_padding(buffer, _Alignof(region));
  if (bytes < skip + sizeof(region))
    return LATEBIND_OUT_OF_MEMORY;
  region *all = (region *)((char *)buffer + skip);
  *all = (region){{NULL, (char *)(all + 1)}, (char *)buffer + bytes};
  latebind_options options = {take, give_back, all, /*threads=*/1};
  return latebind_rt_create(model, instance, &options);
}

bool latebind_rt_is_in_buffer(const latebind_instance *instance) {
  return instance->options.allocate == take;
}
