// The loops of convolutions and pools, which the Java interface WindowKernels describes.
#include "binding.h"
#include "lanes.h"

// The filters whose weights are interleaved, as in the Java class FilterBank.
#define BUNDLE 4

// The vectors in a bundle's widest tile, and in that of a single filter.
#define WIDEST (REGISTERS == 16 ? 3 : 4)
#define SINGLE 8

// The taps in a band. What a tile reads of them stays in the first-level cache for the next bundle.
#define BAND (20 * 1024 / (WIDEST * LANES * 4 + 64))

// Consecutive filters of one group, which give rows of n results.
struct group {
  const int *offsets;
  int taps, n, filters;
  const float *w, *bias, *x;
  ptrdiff_t bundle_length;
  float *y;
};

// Adds a band of taps to the sums of `rows` filters by `vectors`, both constants where this is
// inlined. Filters beyond the last share its row, and store there before it does.
INLINE void tile(const struct group *g, int filter, int position, int tap, int end, int rows,
                 int vectors) {
  const int last = lesser(rows, g->filters - filter) - 1;
  const ptrdiff_t n = g->n;
  float *y = g->y + filter * n + position;
  vec sums[BUNDLE][SINGLE];
  UNROLLED
  for (int f = 0; f < rows; f++) {
    const int row = lesser(f, last);
    UNROLLED
    for (int v = 0; v < vectors; v++) {
      sums[f][v] = tap == 0 ? splat(g->bias[filter + row]) : load(y + row * n + v * LANES);
    }
  }

  const float *x = g->x + position, *w = g->w + filter / BUNDLE * g->bundle_length + tap * rows;
  const int *offset = g->offsets + tap, *stop = g->offsets + end;
#pragma GCC unroll 2
  for (; offset != stop; offset++, w += rows) {
    const float *from = x + *offset;
    __asm__("" : "+r"(from));  // Makes GCC load every vector from this one base address.
    vec inputs[SINGLE];
    UNROLLED
    for (int v = 0; v < vectors; v++) inputs[v] = load(from + v * LANES);
    UNROLLED
    for (int f = 0; f < rows; f++) {
      const vec weight = splat(w[f]);
      UNROLLED
      for (int v = 0; v < vectors; v++) sums[f][v] = fused(weight, inputs[v], sums[f][v]);
    }
  }

  UNROLLED
  for (int f = rows - 1; f >= 0; f--) {
    UNROLLED
    for (int v = 0; v < vectors; v++) store(y + lesser(f, last) * n + v * LANES, sums[f][v]);
  }
}

// Takes all bundles through some vectors of positions, a band of taps at a time.
INLINE void strip(const struct group *g, int position, int vectors) {
  int tap = 0;
  do {
    const int end = g->taps - tap < BAND + BAND / 4 ? g->taps : tap + BAND;
    for (int f = 0; f < g->filters; f += BUNDLE) tile(g, f, position, tap, end, BUNDLE, vectors);
    tap = end;
  } while (tap < g->taps);
}

static void bundles(const struct group *g) {
  for (int i = 0, vectors; i < g->n; i += vectors * LANES) {
    // A tile of one vector is slow, since each multiply-add waits for the one before. So the last
    // vectors are split such that no single one is left over.
    const int left = (g->n - i) / LANES;
    vectors = left == WIDEST + 1 ? WIDEST - 1 : lesser(left, WIDEST);
    if (vectors == WIDEST) {
      strip(g, i, WIDEST);
    } else if (vectors == 3) {
      strip(g, i, 3);
    } else if (vectors == 2) {
      strip(g, i, 2);
    } else {
      strip(g, i, 1);
    }
  }
}

INLINE void single(const struct group *g) {
  int i = 0;
  UNROLLED
  for (int vectors = SINGLE; vectors > 0; vectors /= 2) {
    for (; g->n - i >= vectors * LANES; i += vectors * LANES) tile(g, 0, i, 0, g->taps, 1, vectors);
  }
}

NATIVE(void, NativeWindowKernels, correlate, jarray offsets, jint taps, jint group_size, jint n,
       jint groups, jint filters, jint depth, jint skipped, jint first, jint count, jarray w,
       jarray bias, jarray x, jint x_at, jarray y, jint y_at) {
  struct pins pins = no_pins(env);
  const int width = filters == 1 ? 1 : BUNDLE, group_bundles = (filters - 1) / BUNDLE + 1;
  struct group g = {.offsets = pin(&pins, offsets), .taps = taps, .n = n};
  const float *weights = pin(&pins, w), *biases = pin(&pins, bias);
  g.bundle_length = (ptrdiff_t)depth * width;
  g.x = (const float *)pin(&pins, x) + x_at;
  g.y = (float *)pin(&pins, y) + y_at;
  for (int group = first / filters % groups, f = first % filters; count > 0 && !pins.failed;
       f = 0) {
    g.filters = lesser(count, filters - f);
    g.w = weights + (group * group_bundles + f / BUNDLE) * g.bundle_length + skipped * width;
    g.bias = biases + group * filters + f;
    filters == 1 ? single(&g) : bundles(&g);
    count -= g.filters;
    g.x += group_size;
    g.y += (ptrdiff_t)g.filters * n;
    group = group + 1 == groups ? 0 : group + 1;
  }
  unpin(&pins);
}

// Picks every second float from two vectors, of which the second starts with the first one's last.
INLINE ivec evens(void) { return 2 * lane_numbers() - (lane_numbers() >= LANES / 2); }

// Loads a vector of floats that are 1 or 2 apart, and touches nothing beyond the last of them.
INLINE vec load_spaced(const float *from, int step) {
  return step == 1 ? load(from) : pick(load(from), load(from + LANES - 1), evens());
}

// The last vector of a run overlaps the one before it.
INLINE void copy_run(const float *from, int step, float *to, int count) {
  if (step <= 2 && count >= LANES) {
    const ptrdiff_t last = count - LANES;
    for (ptrdiff_t i = 0; i < last; i += LANES) store(to + i, load_spaced(from + i * step, step));
    store(to + last, load_spaced(from + last * step, step));
  } else if (step == 1) {
    store_part(to, load_part(from, count), count);
  } else {
    for (ptrdiff_t i = 0; i < count; i++) to[i] = from[i * step];
  }
}

// A run, as in the table of the Java class Segments.
struct run {
  int from, to, count;
};

INLINE void copy_plane(const struct run *runs, int count, int step, const float *x, float *y) {
  for (int r = 0; r < count; r++) copy_run(x + runs[r].from, step, y + runs[r].to, runs[r].count);
}

NATIVE(void, NativeWindowKernels, copy, jarray table, jint count, jint step, jint planes, jarray x,
       jint x_at, jint x_plane, jarray y, jint y_at, jint y_plane) {
  struct pins pins = no_pins(env);
  const struct run *runs = pin(&pins, table);
  const float *from = (const float *)pin(&pins, x) + x_at;
  float *to = (float *)pin(&pins, y) + y_at;
  for (int plane = 0; plane < planes && !pins.failed; plane++, from += x_plane, to += y_plane) {
    if (step == 1) {
      copy_plane(runs, count, 1, from, to);
    } else if (step == 2) {
      copy_plane(runs, count, 2, from, to);
    } else {
      copy_plane(runs, count, step, from, to);
    }
  }
  unpin(&pins);
}

// Returns the largest taps of `count` positions, up to a vector of them, that are 1 or 2 apart. The
// second load starts an element early, as in load_spaced. All bits set are a NaN.
INLINE vec largest_taps(const int *offsets, int taps, const float *x, int step, int count) {
  const int length = (count - 1) * step + 1;
  vec low = splat(-__builtin_inff()), high = low;
  ivec low_invalid = {0}, high_invalid = {0};
#pragma GCC unroll 4
  for (int k = 0; k < taps; k++) {
    const vec first = load_upto(x + offsets[k], length);
    low = raised(low, first);
    low_invalid |= first != first;
    if (step == 2) {
      const vec second = load_upto(x + offsets[k] + LANES - 1, length - (LANES - 1));
      high = raised(high, second);
      high_invalid |= second != second;
    }
  }
  low = (vec)((ivec)low | low_invalid);
  return step == 1 ? low : pick(low, (vec)((ivec)high | high_invalid), evens());
}

INLINE void largest_run(const int *offsets, int taps, const float *x, int step, float *y,
                        int count) {
  if (step > 2) {
    for (int i = 0; i < count; i++, x += step) {
      float best = x[offsets[0]];
      for (int k = 1; k < taps; k++) {
        const float tap = x[offsets[k]];
        best = __builtin_expect(tap != tap, 0) ? tap : tap > best ? tap : best;
      }
      y[i] = best;
    }
  } else if (count < LANES) {
    store_part(y, largest_taps(offsets, taps, x, step, count), count);
  } else {
    for (int i = 0; i < count; i += LANES) {
      const ptrdiff_t at = lesser(i, count - LANES);
      store(y + at, largest_taps(offsets, taps, x + at * step, step, LANES));
    }
  }
}

NATIVE(void, NativeWindowKernels, largest, jarray table, jint count, jint step, jarray offsets,
       jint taps, jint planes, jarray x, jint x_at, jint x_plane, jarray y, jint y_at,
       jint y_plane) {
  struct pins pins = no_pins(env);
  const struct run *runs = pin(&pins, table);
  const int *offset = pin(&pins, offsets);
  const float *from = (const float *)pin(&pins, x) + x_at;
  float *to = (float *)pin(&pins, y) + y_at;
  for (int plane = 0; plane < planes && !pins.failed; plane++, from += x_plane, to += y_plane) {
    for (const struct run *run = runs; run < runs + count; run++) {
      // Each common case gets loops of its own, with its numbers as constants.
      if (step == 1) {
        largest_run(offset, taps, from + run->from, 1, to + run->to, run->count);
      } else if (step == 2 && taps == 4) {
        largest_run(offset, 4, from + run->from, 2, to + run->to, run->count);
      } else if (step == 2) {
        largest_run(offset, taps, from + run->from, 2, to + run->to, run->count);
      } else {
        largest_run(offset, taps, from + run->from, step, to + run->to, run->count);
      }
    }
  }
  unpin(&pins);
}
