// Continues a text of token ids with the likeliest ones, and prints them.

#include "smollm2.h"

#include <stdio.h>
#include <stdlib.h>

enum { EndOfTurn = 2 };

static void require(bool holds, const char *problem) {
  if (holds)
    return;
  fprintf(stderr, "%s\n", problem);
  exit(1);
}

static int32_t readNumber(const char *text) {
  char *end;
  long long number = strtoll(text, &end, 10);
  require(end != text && !*end && number >= 0 && number <= INT32_MAX,
          "each argument must be a whole number that is not negative");
  return (int32_t)number;
}

static int32_t findLikeliest(const float *logits, int64_t words) {
  int32_t best = 0;
  for (int32_t word = 1; word < words; ++word)
    if (logits[word] > logits[best])
      best = word;
  return best;
}

int main(int argc, char **argv) {
  require(argc > 2, "usage: decode MAX_TOKENS ID...");
  int32_t limit = readNumber(argv[1]), length = argc - 2;

  smollm2_instance *model;
  require(!smollm2_create(&model, NULL), "cannot create the model");
  int64_t shape[2];
  latebind_status status = smollm2_predict_shapes(model, length, 1, shape);
  require(!status, smollm2_last_error(model));
  float *logits = malloc(shape[1] * sizeof *logits);
  int32_t *ids = malloc(length * sizeof *ids);
  require(logits && ids, "out of memory");
  for (int32_t i = 0; i < length; ++i)
    ids[i] = readNumber(argv[i + 2]);

  // The cache keeps what the model has read, so later calls take one token.
  for (int32_t step = 0, start = 0; step < limit; ++step) {
    int32_t last = length - 1;
    status = smollm2_predict(model, ids, length, &start, &last, 1, logits);
    require(!status, smollm2_last_error(model));
    start += length;
    length = 1;
    ids[0] = findLikeliest(logits, shape[1]);
    if (ids[0] == EndOfTurn)
      break;
    printf("%s%d", step ? " " : "", (int)ids[0]);
  }
  putchar('\n');
  free(ids);
  free(logits);
  smollm2_destroy(model);
  return 0;
}
