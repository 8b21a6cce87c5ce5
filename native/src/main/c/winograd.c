// The transforms of Winograd's F(2x2, 3x3), which the Java interface WinogradKernels describes.
#include "binding.h"
#include "lanes.h"

// Transforms four vectors that are a step apart, in place.
INLINE void spread(vec *v, int step) {
  const vec a = v[0], b = v[step], c = v[2 * step], d = v[3 * step];
  v[0] = a - c;
  v[step] = b + c;
  v[2 * step] = c - b;
  v[3 * step] = b - d;
}

// Transforms four vectors in place, and leaves the two results in the first two.
INLINE void gather(vec *v, int step) {
  const vec a = v[0], b = v[step], c = v[2 * step], d = v[3 * step];
  v[0] = a + b + c;
  v[step] = b - c - d;
}

INLINE void spread_tiles(const int *taps, const float *x, float *y, ptrdiff_t n) {
  vec tile[16];
  UNROLLED
  for (int column = 0; column < 4; column++) {
    UNROLLED
    for (int t = column; t < 16; t += 4) tile[t] = load(x + taps[t]);
    spread(tile + column, 4);
  }
  UNROLLED
  for (int row = 0; row < 16; row += 4) {
    spread(tile + row, 1);
    UNROLLED
    for (int t = row; t < row + 4; t++, y += n) store(y, tile[t]);
  }
}

INLINE void gather_tiles(const float *x, ptrdiff_t stride, float bias, float *y, ptrdiff_t n) {
  const ivec zip = (lane_numbers() >> 1) + (lane_numbers() & 1) * LANES;
  vec tile[16];
  UNROLLED
  for (int column = 0; column < 4; column++) {
    UNROLLED
    for (int t = column; t < 16; t += 4) tile[t] = load(x + t * stride);
    gather(tile + column, 4);
  }
  UNROLLED
  for (int row = 0; row < 8; row += 4, y += 2 * n) {
    gather(tile + row, 1);
    const vec left = tile[row] + bias, right = tile[row + 1] + bias;
    store(y, pick(left, right, zip));
    store(y + LANES, pick(left, right, zip + LANES / 2));
  }
}

NATIVE(void, NativeWinogradKernels, spread, jarray offsets, jint plane, jint n, jint channels,
       jarray x, jint x_at, jarray y, jint y_at, jint y_stride) {
  struct pins pins = no_pins(env);
  const int *taps = pin(&pins, offsets);
  const float *from = (const float *)pin(&pins, x) + x_at;
  float *to = (float *)pin(&pins, y) + y_at;
  for (int c = 0; c < channels && !pins.failed; c++, from += plane, to += y_stride) {
    for (int i = 0; i < n; i += LANES) spread_tiles(taps, from + i, to + i, n);
  }
  unpin(&pins);
}

NATIVE(void, NativeWinogradKernels, sum, jint n, jint filters, jarray x, jint x_at, jint x_stride,
       jarray bias, jint bias_at, jarray y, jint y_at) {
  struct pins pins = no_pins(env);
  const float *from = (const float *)pin(&pins, x) + x_at;
  const float *biases = (const float *)pin(&pins, bias) + bias_at;
  float *to = (float *)pin(&pins, y) + y_at;
  for (int f = 0; f < filters && !pins.failed; f++, from += n, to += 4 * n) {
    for (int i = 0; i < n; i += LANES) gather_tiles(from + i, x_stride, biases[f], to + 2 * i, n);
  }
  unpin(&pins);
}
