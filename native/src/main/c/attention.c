// One head of linear attention, which the Java interface AttentionKernel describes.
#include "commands.h"
#include "simd.h"

// The most vectors in a tile.
enum { TILE = 4 };

struct attention {
  int steps, keys, values, queries, decay_row;
  float scale;
  int q_step, k_step, v_step, decay_step, rate_step, y_step;
  const float *q, *k, *v, *decay, *rate;
  float *y;
  const float *before;
  float *after, *work;
} PACKED;

static const float one = 1, guard = 0x1p-76f;  // See AttentionKernel.GUARD.

// Sums the rows of a tile of n columns, each times its element of x and its decay.
INLINE void weigh(vec *sums, int vectors, int n, int rows, const float *s, size_t s_row,
                  const float *x, const float *decay, int decay_row) {
  UNROLLED
  for (int j = 0; j < vectors; j++) sums[j] = (vec){0};
  for (int i = 0; i < rows; i++, s += s_row, decay += decay_row) {
    const vec weight = splat(x[i] * *decay);
    UNROLLED
    for (int j = 0; j < vectors; j++) {
      sums[j] = fused(weight, load_upto(s + j * LANES, n - j * LANES), sums[j]);
    }
  }
}

// Takes n columns through all the steps. Between steps they lie in the work area, with no gaps
// between their rows, which would make them compete for the same places in the cache.
INLINE void tile(const struct attention *command, int first, int vectors, int n) {
  const struct attention c = *command;
  for (size_t t = 0; t < (size_t)c.steps; t++) {
    const bool starts = t == 0, ends = t + 1 == (size_t)c.steps;
    const float *from = starts ? c.before + first : c.work;
    float *to = ends ? c.after + first : c.work;
    const size_t from_row = starts ? c.values : vectors * LANES;
    const size_t to_row = ends ? c.values : vectors * LANES;
    const float *q = c.q + t * c.q_step, *k = c.k + t * c.k_step, *v = c.v + t * c.v_step + first;
    const float *decay = c.decay == NULL ? &one : c.decay + t * c.decay_step;
    const int decay_row = c.decay == NULL ? 0 : c.decay_row;
    float *y = c.y + t * c.y_step + first;

    vec u[TILE], sums[TILE];
    UNROLLED
    for (int j = 0; j < vectors; j++) u[j] = load_upto(v + j * LANES, n - j * LANES);
    if (c.rate != NULL) {
      weigh(sums, vectors, n, c.keys, from, from_row, k, decay, decay_row);
      UNROLLED
      for (int j = 0; j < vectors; j++) u[j] = c.rate[t * c.rate_step] * (u[j] - sums[j]);
    }
    UNROLLED
    for (int j = 0; j < vectors; j++) sums[j] = (vec){0};
    for (int i = 0; i < c.keys; i++) {
      const vec kept = splat(decay[i * decay_row]), key = splat(k[i]), query = splat(q[i]);
      UNROLLED
      for (int j = 0; j < vectors; j++) {
        const vec old = load_upto(from + i * from_row + j * LANES, n - j * LANES);
        const vec s = fused(key, u[j], fused(kept, old, splat(guard))) - guard;
        store_upto(to + i * to_row + j * LANES, s, n - j * LANES);
        sums[j] = fused(query, s, sums[j]);
      }
    }
    for (int query = 0; query < c.queries; query++, q += c.keys, y += c.values) {
      if (query > 0) weigh(sums, vectors, n, c.keys, to, to_row, q, &one, 0);
      UNROLLED
      for (int j = 0; j < vectors; j++) {
        store_upto(y + j * LANES, c.scale * sums[j], n - j * LANES);
      }
    }
  }
}

void run_attention(const struct attention *c) {
  int first = 0;
  for (; c->values - first >= TILE * LANES; first += TILE * LANES) {
    tile(c, first, TILE, TILE * LANES);
  }
  for (; c->values - first >= 2 * LANES; first += 2 * LANES) tile(c, first, 2, 2 * LANES);
  for (; first < c->values; first += LANES) tile(c, first, 1, lesser(c->values - first, LANES));
}
