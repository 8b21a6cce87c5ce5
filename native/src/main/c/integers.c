// The quantised product. The Java classes ByteMatrix and ByteMultiplier define layout and result.
#include "binding.h"
#include "bytes.h"

#define QUAD 4
#define PANEL (2 * LANES)

// A tile has twice as many sums as rows, which leaves half the registers for operands.
#define TILE_ROWS (REGISTERS / 4)
#define MOST_VECTORS 8

// Adding this rounds a small float half to even, and leaves the integer in the lowest bits.
#define ROUNDER 0x1.8p23f

// A: bytes that XOR with `flip` makes unsigned or, if those are NULL, floats to quantise.
struct left {
  const uint8_t *bytes;
  const float *floats;
  ptrdiff_t stride;
  int depth, flip, zero;
  float scale;
};

// The rows of a tile, each as WORDS runs of words, with each row's sum less its zero points, and
// what dot adds for its pairs.
struct staged {
  uint8_t *first;
  ptrdiff_t run;
  int quads;
  uint32_t sums[TILE_ROWS], pairs[TILE_ROWS];
};

// B from the first column of the call on, and the terms of its columns.
struct right {
  const uint8_t *panels;
  const int32_t *sums, *pairs, *biases;
  const float *zeros, *scales;
  int columns;
};

// C: the sums as longs or, if those are NULL, floats that are scaled and added to a start.
struct result {
  int64_t *longs;
  float *floats;
  const float *start;
  ptrdiff_t stride, start_stride;
  float factor;
};

// Writes a row of A as unsigned bytes, with zeros after it up to the end of the run.
INLINE void write_bytes(const struct left *a, int row, uint8_t *to, ptrdiff_t run) {
  store_words(to + run - sizeof(uvec), (uvec){0});
  int k = 0;
  if (a->bytes != NULL) {
    const uint8_t *from = a->bytes + row * a->stride;
    for (; k + (int)sizeof(uvec) <= a->depth; k += sizeof(uvec)) {
      store_words(to + k, load_words(from + k) ^ (a->flip * 0x01010101u));
    }
    for (; k < a->depth; k++) to[k] = from[k] ^ a->flip;
    return;
  }
  const float *from = a->floats + row * a->stride;
  for (; k < a->depth; k += LANES) {
    vec x = load_upto(from + k, a->depth - k) / a->scale;
    x = at_most(at_least(x, -a->zero), 255 - a->zero) + ROUNDER;
    *(narrow_vec *)(to + k) = __builtin_convertvector((uvec)x + a->zero, narrow_vec);
  }
  for (int i = a->depth; i < k; i++) to[i] = 0;
}

INLINE uint32_t total(uvec v) {
  uint32_t sum = 0;
  for (int lane = 0; lane < LANES; lane++) sum += v[lane];
  return sum;
}

static void stage(const struct left *a, int top, int rows, struct staged *to) {
  for (int i = 0; i < rows; i++) {
    uint8_t *row = to->first + i * WORDS * to->run;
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
  if (c->longs != NULL) {
    for (int lane = 0; lane < lesser(count, LANES); lane++) {
      c->longs[i * c->stride + j + lane] = sums[lane];
    }
    return;
  }
  const vec start = c->start ? load_upto(c->start + i * c->start_stride + j, count) : (vec){0};
  store_upto(c->floats + i * c->stride + j, __builtin_convertvector(sums, vec) * scales + start,
             count);
}

// One product, and the rows of it that are staged.
struct product {
  struct left a;
  struct right b;
  struct result c;
  struct staged staged;
  int top;
};

// Takes the zero points out of a tile's sums, and writes it. It is the same code for every tile.
static void finish(const struct product *p, int first, int rows, int column, int vectors,
                   const uvec *sums) {
  const struct result c = p->c;
  for (int v = 0; v < vectors && column + v * LANES < p->b.columns; v++) {
    const int j = column + v * LANES;
    const uvec zeros = (uvec) __builtin_convertvector(load(p->b.zeros + j), ivec);
    const vec scales = c.factor * load(p->b.scales + j);
    uvec shared = load_words(p->b.sums + j) * (uint32_t)(SHIFT - p->a.zero);
    if (PAIRS) shared -= load_words(p->b.pairs + j);
    if (p->b.biases != NULL) shared += load_words(p->b.biases + j);
    for (int i = first; i < first + rows; i++) {
      const uvec whole =
          sums[(i - first) * vectors + v] + shared - p->staged.pairs[i] - zeros * p->staged.sums[i];
      write_sums((ivec)whole, p->top + i, j, p->b.columns - j, scales, &c);
    }
  }
}

// Multiplies some staged rows by some vectors of columns. Both counts are constants.
INLINE void tile(const struct product *p, int first, int rows, int column, int vectors) {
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
INLINE void sweep(const struct product *p, int first, int rows) {
  const int vectors = rows == 1 ? MOST_VECTORS : 4 * rows <= TILE_ROWS * 2 / WORDS ? 4 : 2;
  int j = 0;
  for (; j + (vectors - 2) * LANES < p->b.columns; j += vectors * LANES) {
    tile(p, first, rows, j, vectors);
  }
  for (; vectors > 2 && j < p->b.columns; j += PANEL) tile(p, first, rows, j, 2);
}

static void multiply(struct product *p, int rows) {
  for (p->top = 0; p->top < rows; p->top += TILE_ROWS) {
    const int height = lesser(TILE_ROWS, rows - p->top);
    stage(&p->a, p->top, height, &p->staged);
    if (TILE_ROWS == 8 && height == 8) sweep(p, 0, TILE_ROWS);
    if (height & 4) sweep(p, 0, 4);
    if (height & 2) sweep(p, height & 4, 2);
    if (height & 1) sweep(p, height & 6, 1);
  }
}

NATIVE(void, NativeByteMultiplier, multiply, jint rows, jint depth, jint first_column, jint columns,
       jarray a, jboolean a_is_bytes, jint a_at, jint a_stride, jint flip, jint zero, jfloat scale,
       jarray staging, jint run, jarray b, jint b_at, jarray sums, jarray terms, jint scales_at,
       jarray biases, jarray start, jint start_at, jint start_stride, jarray c, jboolean c_is_longs,
       jint c_at, jint c_stride, jfloat factor) {
  struct pins pins = no_pins(env);
  const void *x = pin(&pins, a);
  uint8_t *room = pin(&pins, staging);
  const uint8_t *panels = pin(&pins, b);
  const int32_t *column_sums = pin(&pins, sums), *column_biases = pin(&pins, biases);
  const float *zeros = pin(&pins, terms), *from = pin(&pins, start);
  void *y = pin(&pins, c);
  if (!pins.failed) {
    // No array for the start means that it is C, or that there is none if its place is negative.
    if (from == NULL && start_at >= 0) from = y;
    struct product p;
    p.a = (struct left){a_is_bytes ? (const uint8_t *)x + a_at : NULL,
                        a_is_bytes ? NULL : (const float *)x + a_at,
                        a_stride,
                        depth,
                        flip,
                        zero,
                        scale};
    p.b = (struct right){panels + b_at,
                         column_sums + first_column,
                         column_sums + scales_at + first_column,
                         column_biases ? column_biases + first_column : NULL,
                         zeros + first_column,
                         zeros + scales_at + first_column,
                         columns};
    p.c = (struct result){c_is_longs ? (int64_t *)y + c_at : NULL,
                          c_is_longs ? NULL : (float *)y + c_at,
                          from ? from + start_at : NULL,
                          c_stride,
                          start_stride,
                          factor};
    p.staged.first = room;
    p.staged.run = run;
    p.staged.quads = (depth + QUAD - 1) / QUAD;
    multiply(&p, rows);
  }
  unpin(&pins);
}

// Returns the bits of the lowest and the highest of zero and n floats; both NaN if any is.
NATIVE(jlong, NativeIntegerKernels, range, jarray array, jint at, jint n) {
  struct pins pins = no_pins(env);
  const float *x = pin(&pins, array);
  vec low = {0}, high = {0};
  ivec unordered = {0};
  for (int i = 0; !pins.failed && i < n; i += LANES) {
    const vec v = load_upto(x + at + i, n - i);
    low = choose(v < low, v, low);
    high = choose(v > high, v, high);
    unordered |= v != v;
  }
  unpin(&pins);
  union {
    float ends[2];
    jlong bits;
  } range = {{0, 0}};
  for (int lane = 0; lane < LANES; lane++) {
    if (unordered[lane]) return -1;
    if (low[lane] < range.ends[0]) range.ends[0] = low[lane];
    if (high[lane] > range.ends[1]) range.ends[1] = high[lane];
  }
  return range.bits;
}
