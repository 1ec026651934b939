/* Measures a compiled function of one float against libm's for doubles, in
   blocks of consecutive floats. */

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { kBlock = 256, kBlocksPerCall = 16 };

typedef int (*Entry)(void *instance, const float *x, int64_t size, float *y);
typedef double (*Reference)(double x);

/* The references that libm lacks. */
double sigmoidReference(double x) { return 1 / (1 + exp(-x)); }
double softplusReference(double x) { return fmax(x, 0) + log1p(exp(-fabs(x))); }
double eluReference(double x) { return x < 0 ? expm1(x) : x; }
double rsqrtReference(double x) { return 1 / sqrt(x); }
double roundReference(double x) { return nearbyint(x); }

/* A huge angle goes to libm's function for floats, which is much quicker than
   the one for doubles. */
static int isHuge(double x) { return fabs(x) > 0x1p20; }
double sinReference(double x) { return isHuge(x) ? sinf((float)x) : sin(x); }
double cosReference(double x) { return isHuge(x) ? cosf((float)x) : cos(x); }
double tanReference(double x) { return isHuge(x) ? tanf((float)x) : tan(x); }

static double getUlp(double exact) {
  return ldexp(1, fabs(exact) < 0x1p-126 ? -149 : ilogb(exact) - 23);
}

static double getError(float actual, double exact) {
  float rounded = (float)exact;
  if (isnan(rounded) || isnan(actual))
    return isnan(rounded) && isnan(actual) ? 0 : INFINITY;
  if (!signbit(actual) != !signbit(exact))
    return INFINITY;
  if (actual == exact || (isinf(rounded) && actual == rounded))
    return 0;
  return isinf(rounded) || exact == 0 ? INFINITY
                                      : fabs(actual - exact) / getUlp(exact);
}

/* Nearly every block lies on a parabola, to a hundredth of an ULP, so that four
   calls of the reference show that its errors are within `limit`. */
static int isSurelyWithin(double limit, Reference reference, const float *x,
                          const float *actual) {
  enum { kLast = kBlock - 1, kMiddle = kBlock / 2, kProbe = kBlock / 5 };
  double first = reference(x[0]), last = reference(x[kLast]);
  double middle = reference(x[kMiddle]), probe = reference(x[kProbe]);
  int isOff = 0;
  if (!isfinite((float)first)) {
    for (int i = 0; i < kBlock; ++i)
      isOff |= isnan(first) ? !isnan(actual[i]) : actual[i] != (float)first;
    return !isOff && getError(actual[kLast], last) == 0;
  }

  double slope = (middle - first) / kMiddle;
  double bend = ((last - first) / kLast - slope) / (kLast - kMiddle);
  double ulp = getUlp(fmin(fabs(first), fabs(last)));
  double predicted = first + kProbe * (slope + (kProbe - kMiddle) * bend);
  if (!(fabs(predicted - probe) <= ulp / 100))
    return 0;
  for (int i = 0; i < kBlock; ++i) {
    predicted = first + i * (slope + (i - kMiddle) * bend);
    isOff |= !(fabs(actual[i] - predicted) <= limit * ulp);
    isOff |= !signbit(actual[i]) != !signbit(first);
  }
  return !isOff;
}

/* Returns the largest error in ULPs, and sets `where`. `starts` has the bits of
   the first float of each block. */
double sweep(Entry entry, void *instance, Reference reference,
             const uint32_t *starts, int64_t count, float *where) {
  uint32_t bits[kBlocksPerCall * kBlock];
  float x[kBlocksPerCall * kBlock], actual[kBlocksPerCall * kBlock];
  double worst = 0;
  for (; count > 0; count -= kBlocksPerCall, starts += kBlocksPerCall) {
    int size = kBlock * (count < kBlocksPerCall ? (int)count : kBlocksPerCall);
    for (int block = 0; block < size; block += kBlock)
      for (int i = 0; i < kBlock; ++i)
        bits[block + i] = starts[block / kBlock] + i;
    memcpy(x, bits, size * sizeof(float));
    if (entry(instance, x, size, actual) != 0)
      return INFINITY;

    for (int block = 0; block < size; block += kBlock) {
      if (isSurelyWithin(worst, reference, x + block, actual + block))
        continue;
      for (int i = block; i < block + kBlock; ++i) {
        double error = getError(actual[i], reference(x[i]));
        if (error > worst) {
          worst = error;
          *where = x[i];
        }
      }
    }
  }
  return worst;
}
