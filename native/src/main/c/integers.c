// The quantised product. The Java classes ByteMatrix and ByteMultiplier define layout and result.
#include "bytes.h"
#include "commands.h"
#include "lanes.h"

#define QUAD 4
#define PANEL (2 * LANES)

// A tile has twice as many sums as rows, which leaves half the registers for operands.
#define TILE_ROWS (REGISTERS / 4)
#define MOST_VECTORS 8

// Adding this rounds a small float half to even, and leaves the integer in the lowest bits.
#define ROUNDER 0x1.8p23f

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

// The rows of a tile, each as WORDS runs of words, with each row's zero point and scale, its sum
// less its zero points, and what dot adds for its pairs.
struct staged {
  uint8_t *first;
  ptrdiff_t run;
  int quads;
  uint32_t zeros[TILE_ROWS], sums[TILE_ROWS], pairs[TILE_ROWS];
  float scales[TILE_ROWS];
};

// B from the first column of the call on, and the terms of its columns.
struct right {
  const uint8_t *panels;
  const int32_t *sums, *pairs, *biases;
  const float *zeros, *scales;
  int columns;
};

// C: the sums themselves, or floats that are scaled and added to a start.
struct result {
  float *first;
  const float *start;
  ptrdiff_t stride, start_stride;
  bool integers;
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
    *(narrow_vec *)(to + k) = __builtin_convertvector((uvec)x + a->zero, narrow_vec);
  }
  for (int i = a->depth; i < k; i++) to[i] = 0;
}

INLINE uint32_t total(uvec v) {
  UNROLLED
  for (int half = LANES / 2; half > 0; half /= 2) v += (uvec)rotated((vec)v, half);
  return v[0];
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
    to->zeros[i] = a->zero;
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

// Writes the elements of C from (i, j) on, given their sums less the zero points and biases.
INLINE void write_sums(ivec sums, int i, int j, int count, vec scales, const struct result *c) {
  const vec start = c->start ? load_upto(c->start + i * c->start_stride + j, count) : (vec){0};
  store_upto(c->first + i * c->stride + j,
             c->integers ? (vec)sums : __builtin_convertvector(sums, vec) * scales + start, count);
}

// One product, and the rows of it that are staged.
struct work {
  struct left a;
  struct right b;
  struct result c;
  struct staged staged;
  int top;
};

// Takes the zero points out of a tile's sums, and writes it. It is the same code for every tile.
static void finish(const struct work *p, int first, int rows, int column, int vectors,
                   const uvec *sums) {
  const struct result c = p->c;
  for (int v = 0; v < vectors && column + v * LANES < p->b.columns; v++) {
    const int j = column + v * LANES;
    const uvec zeros = (uvec) __builtin_convertvector(load(p->b.zeros + j), ivec);
    const vec scales = load(p->b.scales + j);
    const uvec column_sums = load_words(p->b.sums + j);
    uvec shared = {0};
    if (PAIRS) shared -= load_words(p->b.pairs + j);
    if (p->b.biases != NULL) shared += load_words(p->b.biases + j);
    for (int i = first; i < first + rows; i++) {
      const uvec whole = sums[(i - first) * vectors + v] + shared +
                         column_sums * (SHIFT - p->staged.zeros[i]) - p->staged.pairs[i] -
                         zeros * p->staged.sums[i];
      write_sums((ivec)whole, p->top + i, j, p->b.columns - j, p->staged.scales[i] * scales, &c);
    }
  }
}

// Multiplies some staged rows by some vectors of columns. Both counts are constants.
INLINE void tile(const struct work *p, int first, int rows, int column, int vectors) {
  const ptrdiff_t run = p->staged.run, next = (ptrdiff_t)p->staged.quads * QUAD * PANEL;
  const uint8_t *a = p->staged.first + first * WORDS * run;
  const uint8_t *b = p->b.panels + column / PANEL * next;
  uvec sums[2 * TILE_ROWS] = {0};
  for (int q = 0; q < p->staged.quads; q++, a += QUAD, b += QUAD * PANEL) {
    struct form columns[MOST_VECTORS];
    UNROLLED
    for (int i = 0; i < rows; i++) {
      struct form row;
      UNROLLED
      for (int w = 0; w < WORDS; w++) {
        row.words[w] = (uvec){0} + *(const unaligned_word *)(a + (i * WORDS + w) * run);
      }
      UNROLLED
      for (int v = 0; v < vectors; v++) {
        if (i == 0) columns[v] = right_form(load_words(b + v / 2 * next + v % 2 * sizeof(uvec)));
        sums[i * vectors + v] = dot(sums[i * vectors + v], columns[v], row);
        IN_REGISTER(sums[i * vectors + v]);
      }
    }
  }
  uvec kept[2 * TILE_ROWS];
  UNROLLED
  for (int s = 0; s < rows * vectors; s++) kept[s] = sums[s];
  finish(p, first, rows, column, vectors, kept);
}

// Takes so many staged rows across all the columns: the fewer they are, the wider their tiles.
INLINE void sweep(const struct work *p, int first, int rows) {
  const int vectors = rows == 1 ? MOST_VECTORS : 4 * rows <= TILE_ROWS * 2 / WORDS ? 4 : 2;
  int j = 0;
  for (; j + (vectors - 2) * LANES < p->b.columns; j += vectors * LANES) {
    tile(p, first, rows, j, vectors);
  }
  for (; vectors > 2 && j < p->b.columns; j += PANEL) tile(p, first, rows, j, 2);
}

static void multiply(struct work *p, int rows) {
  for (p->top = 0; p->top < rows; p->top += TILE_ROWS) {
    const int height = lesser(TILE_ROWS, rows - p->top);
    stage(&p->a, p->top, height, &p->staged);
    if (TILE_ROWS == 8 && height == 8) sweep(p, 0, TILE_ROWS);
    if (height & 4) sweep(p, 0, 4);
    if (height & 2) sweep(p, height & 4, 2);
    if (height & 1) sweep(p, height & 6, 1);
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
  int padded, biased;
  const float *start;
  int start_row;
  float *c;
  int c_row, integers;
  float factor;
} PACKED;

void run_bytes(const struct bytes *c) {
  const int32_t *biases = c->biased ? (const int32_t *)c->terms + 2 * (ptrdiff_t)c->padded : NULL;
  struct work p;
  p.a = (struct left){c->a, c->a_row, c->ranges, c->depth, c->flip, c->zero, c->factor};
  p.b = (struct right){
      c->panels, c->sums, c->sums + c->padded, biases, c->terms, c->terms + c->padded, c->columns};
  p.c = (struct result){c->c, c->start, c->c_row, c->start_row, c->integers};
  p.staged.first = c->staging;
  p.staged.run = (ptrdiff_t)c->run * QUAD;
  p.staged.quads = (c->depth + QUAD - 1) / QUAD;
  multiply(&p, c->rows);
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
