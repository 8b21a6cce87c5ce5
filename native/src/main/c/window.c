// The loops of convolutions and pools, which the Java interface WindowKernels describes.
#include "commands.h"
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
  ptrdiff_t y_row;
};

// Adds a band of taps to the sums of `rows` filters by `vectors`, both constants where this is
// inlined. Filters beyond the last share its row, and store there before it does.
INLINE void tile(const struct group *g, int filter, int position, int tap, int end, int rows,
                 int vectors) {
  const int last = lesser(rows, g->filters - filter) - 1;
  const ptrdiff_t n = g->y_row;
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

struct correlate {
  int taps, group_size, n, groups, filters, depth, skipped, first, count;
  const float *w, *bias, *x;
  float *y;
  int y_row;
} PACKED;  // The offsets of the taps follow.

void run_correlate(const struct correlate *c) {
  const int filters = c->filters, width = filters == 1 ? 1 : BUNDLE,
            group_bundles = (filters - 1) / BUNDLE + 1;
  struct group g = {(const int *)(c + 1),        c->taps, c->n,    0, NULL, NULL, c->x,
                    (ptrdiff_t)c->depth * width, c->y,    c->y_row};
  for (int count = c->count, group = c->first / filters % c->groups, f = c->first % filters;
       count > 0; f = 0) {
    g.filters = lesser(count, filters - f);
    g.w = c->w + (group * group_bundles + f / BUNDLE) * g.bundle_length + c->skipped * width;
    g.bias = c->bias + group * filters + f;
    filters == 1 ? single(&g) : bundles(&g);
    count -= g.filters;
    g.x += c->group_size;
    g.y += (ptrdiff_t)g.filters * g.y_row;
    group = group + 1 == c->groups ? 0 : group + 1;
  }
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

// A run, as in the table of the Java class Segments.
struct run {
  int from, to, count;
};

struct segments {
  int planes, count, step, taps;
  const float *x;
  int x_plane;
  float *y;
  int y_plane;
} PACKED;  // The offsets of the taps follow, and then the runs.

// Runs a statement for each run of each plane, which it reads at x and writes at y.
#define EACH_RUN(statement)                                           \
  for (ptrdiff_t plane = 0; plane < s.planes; plane++) {              \
    for (const struct run *run = runs; run < runs + s.count; run++) { \
      const float *x = s.x + plane * s.x_plane + run->from;           \
      float *y = s.y + plane * s.y_plane + run->to;                   \
      statement;                                                      \
    }                                                                 \
  }

// Each common case gets loops of its own, with its numbers as constants. One tap is a copy.
void run_segments(const struct segments *command) {
  const struct segments s = *command;
  const int *offsets = (const int *)(command + 1), first = offsets[0];
  const struct run *runs = (const struct run *)(offsets + s.taps);
  if (s.taps == 1 && s.step == 1) {
    EACH_RUN(copy_run(x + first, 1, y, run->count))
  } else if (s.taps == 1 && s.step == 2) {
    EACH_RUN(copy_run(x + first, 2, y, run->count))
  } else if (s.taps == 1) {
    EACH_RUN(copy_run(x + first, s.step, y, run->count))
  } else if (s.step == 1) {
    EACH_RUN(largest_run(offsets, s.taps, x, 1, y, run->count))
  } else if (s.step == 2 && s.taps == 4) {
    EACH_RUN(largest_run(offsets, 4, x, 2, y, run->count))
  } else if (s.step == 2) {
    EACH_RUN(largest_run(offsets, s.taps, x, 2, y, run->count))
  } else {
    EACH_RUN(largest_run(offsets, s.taps, x, s.step, y, run->count))
  }
}
