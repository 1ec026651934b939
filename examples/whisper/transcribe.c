// Prints the English words in a WAV file.

#include "decoder.h"
#include "encoder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  Rate = 16000,
  Samples = 30 * Rate,
  EndOfText = 50257,
  CacheLength = 448
};

/// Start of a transcript, English, transcribe, and no timestamps.
static const int64_t prompt[] = {50258, 50259, 50359, 50363};

static float samples[Samples], sound[8 * 6 * 1500 * 64];
static char words[EndOfText][256];

static void require(bool holds, const char *problem) {
  if (holds)
    return;
  fprintf(stderr, "%s\n", problem);
  exit(1);
}

static void readVocabulary(const char *path) {
  FILE *file = fopen(path, "rb");
  require(file, "cannot open the vocabulary");
  for (int token = 0; token < EndOfText; ++token) {
    int length = fgetc(file);
    require(length >= 0 &&
                fread(words[token], 1, length, file) == (size_t)length,
            "the vocabulary is cut short");
  }
  fclose(file);
}

/// Moves to the start of the samples, and returns how many there are.
static size_t findSamples(FILE *file) {
  struct {
    char name[4];
    uint32_t bytes;
  } chunk;
  struct {
    uint16_t kind, channels;
    uint32_t rate, byteRate;
    uint16_t stride, bits;
  } format = {0};
  char start[12];
  require(fread(start, sizeof start, 1, file) && !memcmp(start + 8, "WAVE", 4),
          "this is not a WAV file");
  for (;;) {
    require(fread(&chunk, sizeof chunk, 1, file), "the file has no samples");
    if (!memcmp(chunk.name, "data", 4))
      break;
    long rest = (long)chunk.bytes + chunk.bytes % 2;
    if (!memcmp(chunk.name, "fmt ", 4) && chunk.bytes >= sizeof format)
      rest -= (long)fread(&format, 1, sizeof format, file);
    require(!fseek(file, rest, SEEK_CUR), "the file is cut short");
  }
  require(format.channels == 1 && format.rate == Rate && format.bits == 16,
          "the sound must be mono, with 16 bits at 16 kHz");
  return chunk.bytes / sizeof(int16_t);
}

/// Reads up to 30 seconds, and fills the rest with silence.
static size_t readSamples(FILE *file, size_t left) {
  static int16_t raw[Samples];
  size_t count = fread(raw, sizeof *raw, left < Samples ? left : Samples, file);
  for (size_t i = 0; i < Samples; ++i)
    samples[i] = i < count ? (float)raw[i] / 32768 : 0;
  return count;
}

/// The decoder keeps what it has seen, so each call takes only the new tokens.
static void printWords(decoder_instance *decoder) {
  const int64_t *tokens = prompt;
  int64_t count = sizeof prompt / sizeof *prompt, last, next;
  require(!decoder_reset_state(decoder), "cannot reset the decoder");
  for (int64_t known = count; known < CacheLength; ++known) {
    latebind_status status = decoder_main(decoder, tokens, count, sound, &next);
    require(!status, decoder_last_error(decoder));
    if (next >= EndOfText)
      return;
    fputs(words[next], stdout);
    last = next;
    tokens = &last;
    count = 1;
  }
}

int main(int argc, char **argv) {
  require(argc == 3, "usage: transcribe vocabulary.bin SOUND.wav");
  readVocabulary(argv[1]);
  FILE *file = fopen(argv[2], "rb");
  require(file, "cannot open the sound");

  encoder_instance *encoder;
  decoder_instance *decoder;
  require(!encoder_create(&encoder, NULL) && !decoder_create(&decoder, NULL),
          "cannot create the models");
  for (size_t left = findSamples(file), count;
       (count = readSamples(file, left)); left -= count) {
    latebind_status status = encoder_main(encoder, samples, sound);
    require(!status, encoder_last_error(encoder));
    printWords(decoder);
  }
  putchar('\n');
  decoder_destroy(decoder);
  encoder_destroy(encoder);
  fclose(file);
  return 0;
}
