// Trains the classifier on MNIST, and saves its weights. See README.md.

#include "latebind/SaveVariables.h"
#include "mnist.h"

#include <stdio.h>
#include <stdlib.h>

enum { Pixels = 784, Classes = 10, Batch = 100, Epochs = 5 };

typedef struct Digits {
  int count;
  unsigned char *pixels, *labels;
} Digits;

static void fail(const char *subject, const char *problem) {
  fprintf(stderr, "%s: %s\n", subject, problem);
  exit(1);
}

/// Reads a file in MNIST's format, whose header has `rank` sizes.
static unsigned char *readItems(const char *folder, const char *name, int rank,
                                size_t itemSize, int *count) {
  char path[FILENAME_MAX];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "rb");
  unsigned char header[16];
  if (!file || !fread(header, 4 + 4 * (size_t)rank, 1, file) ||
      header[3] != rank || header[4])
    fail(path, "cannot read this as one of MNIST's files, unzipped");
  *count = header[5] << 16 | header[6] << 8 | header[7];
  unsigned char *items = malloc(itemSize * *count);
  if (!items || !fread(items, itemSize * *count, 1, file))
    fail(path, "cannot read its items");
  fclose(file);
  return items;
}

static Digits readDigits(const char *folder, const char *images,
                         const char *labels) {
  Digits digits;
  int labelCount;
  digits.pixels = readItems(folder, images, 3, Pixels, &digits.count);
  digits.labels = readItems(folder, labels, 1, 1, &labelCount);
  if (labelCount != digits.count)
    fail(labels, "it does not have a label for each image");
  return digits;
}

/// Copies the batch that starts at `first`, and returns its size.
static int getBatch(Digits digits, int first, float *x, int32_t *y) {
  int size = digits.count - first < Batch ? digits.count - first : Batch;
  for (int i = 0; i < size * Pixels; ++i)
    x[i] = (float)digits.pixels[(size_t)first * Pixels + i] / 255;
  for (int i = 0; i < size; ++i)
    y[i] = digits.labels[first + i];
  return size;
}

/// Takes a step on each batch, and returns the mean loss.
static double trainOnce(mnist_instance *model, Digits digits) {
  static float x[Batch * Pixels];
  int32_t y[Batch];
  double sum = 0;
  for (int first = 0; first < digits.count; first += Batch) {
    int size = getBatch(digits, first, x, y);
    float loss;
    if (mnist_train(model, x, size, y, &loss))
      fail("train", mnist_last_error(model));
    sum += (double)loss * size;
  }
  return sum / digits.count;
}

static int countRight(mnist_instance *model, Digits digits) {
  static float x[Batch * Pixels];
  int32_t y[Batch];
  int right = 0;
  for (int first = 0; first < digits.count; first += Batch) {
    int size = getBatch(digits, first, x, y);
    float logits[Batch][Classes];
    if (mnist_predict(model, x, size, logits[0]))
      fail("predict", mnist_last_error(model));
    for (int i = 0; i < size; ++i) {
      int best = 0;
      for (int digit = 1; digit < Classes; ++digit)
        best = logits[i][digit] > logits[i][best] ? digit : best;
      right += best == y[i];
    }
  }
  return right;
}

int main(int argc, char **argv) {
  if (argc != 3)
    fail("usage", "train FOLDER TRAINED.safetensors");
  Digits training =
      readDigits(argv[1], "train-images-idx3-ubyte", "train-labels-idx1-ubyte");
  Digits test =
      readDigits(argv[1], "t10k-images-idx3-ubyte", "t10k-labels-idx1-ubyte");

  mnist_instance *model;
  if (mnist_create(&model, NULL))
    fail("create", mnist_last_error(model));
  for (int epoch = 1; epoch <= Epochs; ++epoch) {
    double loss = trainOnce(model, training);
    printf("epoch %d: the loss is %.4f, and %d of %d test digits are right\n",
           epoch, loss, countRight(model, test), test.count);
  }
  if (latebind_save_variables(mnist_describe(), model, argv[2]))
    fail(argv[2], strerror(errno));

  mnist_destroy(model);
  free(training.pixels), free(training.labels);
  free(test.pixels), free(test.labels);
  return 0;
}
