// The transforms of Winograd's F(2x2, 3x3), which the Java interface WinogradKernels describes.
#include "commands.h"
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

struct spread {
  int n, channels;
  const float *x;
  int plane;
  float *y;
  int y_stride;
} PACKED;  // The offsets of a tile's taps follow.

void run_spread(const struct spread *command) {
  const int *taps = (const int *)(command + 1);
  struct spread s = *command;
  for (int c = 0; c < s.channels; c++, s.x += s.plane, s.y += s.y_stride) {
    for (int i = 0; i < s.n; i += LANES) spread_tiles(taps, s.x + i, s.y + i, s.n);
  }
}

struct gather {
  int n, filters;
  const float *x;
  int x_stride;
  const float *bias;
  float *y;
} PACKED;

void run_gather(const struct gather *command) {
  struct gather g = *command;
  for (int f = 0; f < g.filters; f++, g.x += g.n, g.y += 4 * g.n) {
    for (int i = 0; i < g.n; i += LANES)
      gather_tiles(g.x + i, g.x_stride, g.bias[f], g.y + 2 * i, g.n);
  }
}
