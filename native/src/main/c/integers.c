// The quantised product. The Java classes ByteMatrix and ByteMultiplier define layout and result.
#include "dots.h"
#include "product.h"

#define QUAD 4

// The rows that are staged together, as the Java class NativeByteMultiplier allows for.
#define STAGED_ROWS 24

// The Java class DynamicRanges, from a row on.
struct row_ranges {
  float *ends;
  int count, rows_each, first_row;
} PACKED;

INLINE float *range_of(struct row_ranges r, int row) {
  return r.count == 1 ? r.ends
                      : r.ends + 2 * (((unsigned)r.first_row + row) / r.rows_each % r.count);
}

// A: floats to quantise by their ranges or, if there are none, bytes that XOR with `flip` makes
// unsigned. The stride counts words.
struct left {
  const float *first;
  ptrdiff_t stride;
  struct row_ranges ranges;
  int depth, flip, zero;
  float scale;
};

// Some rows of A, each as WORDS runs of words. Each has SHIFT less its zero point, its sum less its
// zero points, what dot adds for its pairs, and its scale.
struct staged {
  uint8_t *first;
  ptrdiff_t run;
  uint32_t shifts[STAGED_ROWS], sums[STAGED_ROWS], pairs[STAGED_ROWS];
  float scales[STAGED_ROWS];
};

// Writes a row of A as unsigned bytes, with zeros after it up to the end of the run.
INLINE void write_bytes(const struct left *a, int row, uint8_t *to, ptrdiff_t run) {
  store_words(to + run - sizeof(uvec), (uvec){0});
  int k = 0;
  if (a->ranges.ends == NULL) {
    const uint8_t *from = (const uint8_t *)(a->first + row * a->stride);
    for (; k + (int)sizeof(uvec) <= a->depth; k += sizeof(uvec)) {
      store_words(to + k, load_words(from + k) ^ (a->flip * 0x01010101u));
    }
    for (; k < a->depth; k++) to[k] = from[k] ^ a->flip;
    return;
  }
  const float *from = a->first + row * a->stride;
  for (; k < a->depth; k += LANES) {
    vec x = load_upto(from + k, a->depth - k) / a->scale;
    x = at_most(at_least(x, -a->zero), 255 - a->zero) + ROUNDER;
    store_lowest(to + k, (uvec)x + a->zero, 1);
  }
  for (int i = a->depth; i < k; i++) to[i] = 0;
}

// Takes on the scale and the zero point of a row, if it has a range.
INLINE void enter(struct left *a, int row) {
  if (a->ranges.ends == NULL) return;
  const float *ends = range_of(a->ranges, row), scale = (ends[1] - ends[0]) / 255;
  a->scale = scale == 0 ? 1 : scale;
  const float zero = -ends[0] / a->scale + ROUNDER - ROUNDER;
  a->zero = zero > 255 ? 255 : zero >= 0 ? (int)zero : 0;
}

static void stage(struct left *a, int top, int rows, struct staged *to) {
  for (int i = 0; i < rows; i++) {
    uint8_t *row = to->first + i * WORDS * to->run;
    enter(a, top + i);
    to->shifts[i] = SHIFT - a->zero;
    to->scales[i] = a->scale;
    write_bytes(a, top + i, row, to->run);
    uvec sums = {0}, pairs = {0};
    for (ptrdiff_t k = 0; k < to->run; k += sizeof(uvec)) {
      const uvec quads = load_words(row + k);
      const uvec halves = (quads & 0x00FF00FFu) + (quads >> 8 & 0x00FF00FFu);
      const struct form form = left_form(quads);
      sums += (halves & 0xFFFF) + (halves >> 16);
      if (PAIRS) pairs = dot(pairs, right_form((uvec){0}), form);
      UNROLLED
      for (int w = 0; w < WORDS; w++) store_words(row + w * to->run + k, form.words[w]);
    }
    to->sums[i] = total(sums) - (uint32_t)a->zero * a->depth;
    to->pairs[i] = total(pairs);
  }
}

struct bytes {
  int rows, depth, columns;
  const float *a;
  int a_row;
  struct row_ranges ranges;
  int flip, zero;
  uint8_t *staging;
  int run;  // In words.
  const uint8_t *panels;
  const int32_t *sums;  // Those of the pairs follow, `padded` columns on.
  const float *terms;   // The zero points, then the scales and the biases, likewise.
  int padded;
  const float *start;
  int start_row;
  float *c;
  int c_row, integers;
  float factor;
} PACKED;

// The product of the staged rows.
struct work {
  struct product product;
  const struct bytes *command;
  struct staged staged;
};

typedef uvec sum_vec;

#define INTEGERS true
#define OPERANDS(vectors, narrow) (WORDS * (vectors + 1) + (PAIRS ? 2 : 0))

INLINE bool is_narrow(const struct product *p UNUSED) { return true; }

INLINE ptrdiff_t weight_size(bool narrow UNUSED) { return QUAD; }

INLINE uvec load_weights(const void *from, bool narrow UNUSED) { return load_words(from); }

INLINE uvec add_product(uvec sum, const float *a, ptrdiff_t a_row, uvec weights,
                        bool narrow UNUSED) {
  struct form row;
  UNROLLED
  for (int w = 0; w < WORDS; w++) row.words[w] = splat_word(a + w * (a_row / WORDS));
  return kept(dot(sum, right_form(weights), row));
}

// Takes the zero points out of the sums, and scales them unless the sums themselves are wanted.
INLINE vec finish(const struct product *p, uvec sum, int i, int j, bool narrow UNUSED) {
  const struct work *w = work_of(p);
  const struct bytes *c = w->command;
  const struct staged *row = &w->staged;
  const ptrdiff_t padded = c->padded;
  const uvec zeros = (uvec) __builtin_convertvector(load(c->terms + j), ivec);
  uvec whole = kept(sum) + load_words(c->terms + 2 * padded + j) +
               load_words(c->sums + j) * row->shifts[i] - zeros * row->sums[i];
  if (PAIRS) whole -= load_words(c->sums + padded + j) + row->pairs[i];
  const vec scales = row->scales[i] * load(c->terms + padded + j);
  return c->integers ? (vec)whole : __builtin_convertvector((ivec)whole, vec) * scales;
}

#include "tiles.h"

void run_bytes(const struct bytes *c) {
  const int quads = (c->depth + QUAD - 1) / QUAD;
  struct left a = {c->a, c->a_row, c->ranges, c->depth, c->flip, c->zero, c->factor};
  struct work w;
  w.command = c;
  w.staged.first = c->staging;
  w.staged.run = (ptrdiff_t)c->run * QUAD;
  for (ptrdiff_t top = 0; top < c->rows; top += STAGED_ROWS) {
    w.product = (struct product){
        .rows = lesser(STAGED_ROWS, c->rows - top),
        .depth = quads,
        .columns = c->columns,
        .a = (const float *)c->staging,
        .a_row = WORDS * c->run,
        .a_depth = 1,
        .b = {.first = c->panels, .length = quads * PANEL},
        .start = c->start == NULL ? NULL : c->start + top * c->start_row,
        .start_row = c->start_row,
        .c = c->c + top * c->c_row,
        .c_row = c->c_row,
    };
    stage(&a, top, w.product.rows, &w.staged);
    multiply(&w.product);
  }
}

struct ranges {
  int rows, n;
  const float *x;
  int x_row;
  struct row_ranges ranges;
} PACKED;

// Widens each row's range. A NaN, which has all its bits set here, stays in both ends.
void run_ranges(const struct ranges *command) {
  const struct ranges r = *command;
  for (int row = 0; row < r.rows;) {
    float *ends = range_of(r.ranges, row);
    vec low = splat(-ends[0]), high = splat(ends[1]);
    ivec invalid = high != high;
    for (; row < r.rows && range_of(r.ranges, row) == ends; row++) {
      for (int i = 0; i < r.n; i += LANES) {
        const vec v = load_upto(r.x + (ptrdiff_t)row * r.x_row + i, r.n - i);
        low = raised(low, -v);
        high = raised(high, v);
        invalid |= v != v;
      }
    }
    UNROLLED
    for (int half = LANES / 2; half > 0; half /= 2) {
      low = raised(low, rotated(low, half));
      high = raised(high, rotated(high, half));
      invalid |= (ivec)rotated((vec)invalid, half);
    }
    ends[0] = ((vec)((ivec)-low | invalid))[0];
    ends[1] = ((vec)((ivec)high | invalid))[0];
  }
}
