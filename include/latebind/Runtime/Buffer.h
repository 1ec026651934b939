//===- Buffer.h - What an instance takes of a caller's buffer -----*- C -*-===//
//
// The compiler adds these up for the header. The runtime asserts that they are
// enough on every target.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_RUNTIME_BUFFER_H
#define LATEBIND_RUNTIME_BUFFER_H

/// The largest tensor or block on a 32-bit target. A kernel's index, which is
/// an int32_t there, may step a little past the end.
#define LATEBIND_MAX_NARROW_BYTES 0x7F000000

enum {
  /// An instance, and what it has besides unless it was compiled with --small.
  LATEBIND_INSTANCE_BYTES = 256,
  LATEBIND_MESSAGE_BYTES = 2048,
  /// The records of an output, of a variable, and of a block of the arena.
  LATEBIND_OUTPUT_BYTES = 192,
  LATEBIND_SLOT_BYTES = 56,
  LATEBIND_BLOCK_BYTES = 16,
  /// How much of a variable is backed up at a time. Each such chunk has a flag.
  LATEBIND_CHUNK_BYTES = 1024
};

#endif // LATEBIND_RUNTIME_BUFFER_H
