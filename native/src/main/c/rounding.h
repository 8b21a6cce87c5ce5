// How the inputs of a product become 16-bit or, if narrow, 8-bit integers. The Java class
// RoundedPanels gives the method, and the bounds that keep a sum within 32 bits.
//
// A line is one row of A, or one patch of a convolution, within one band of the depth. Each line
// has a scale of its own. rounded_rows.c runs its vectors along a line, and rounded_patches.c
// across lines. Both do the same arithmetic in the same order, and so give the same bits.
#pragma once

#include "dots.h"
#include "product.h"

// The depth is cut into bands of at most this many words. Each adds its share to C in turn.
#define BAND_WORDS 128

// What a line's Euclidean length becomes in 16 bits, and what its largest element becomes in 8.
#define LENGTH 32700.0f
#define LARGEST 127.0f

// A line whose measure is outside these bounds has its product taken in float, unless it is zeros.
#define LEAST_MEASURE 0x1p-100f
#define MOST_MEASURE 0x1p100f

typedef uvec sum_vec;

#define INTEGERS true
#define OPERANDS(vectors, narrow) (vectors + (PAIRS ? 2 : 1))

// NEON has no dot product of 16 bits. Without VNNI, x86 is no quicker in 8 bits than in 16.
#if defined(__aarch64__)
#define IS_NARROW(format) true
#define dot_pairs dot_quads
#elif defined(VNNI)
#define IS_NARROW(format) ((format) == INT8)
#else
#define IS_NARROW(format) false
#define dot_quads dot_pairs
#endif

INLINE bool is_narrow(const struct product *p UNUSED) { return IS_NARROW(p->b.format); }

INLINE ptrdiff_t weight_size(bool narrow UNUSED) { return sizeof(uint32_t); }

INLINE uvec load_weights(const void *from, bool narrow UNUSED) { return load_words(from); }

INLINE int per_word(bool narrow) { return narrow ? 4 : 2; }

INLINE uvec dot_signed(uvec sum, uvec weights, uvec inputs, bool narrow) {
  return kept(narrow ? dot_quads(sum, weights, inputs) : dot_pairs(sum, weights, inputs));
}

// Whether the weights have SHIFT added, so that each sum has an excess to take off.
INLINE bool is_shifted(bool narrow) { return narrow && SHIFT != 0; }

INLINE uvec add_excess(uvec excess, uvec inputs) {
  return dot_quads(excess, (uvec){0} + SHIFT * 0x01010101u, inputs);
}

// Takes elements into the measure of their lines: the sum of squares, or the largest magnitude.
INLINE vec measure(vec so_far, vec x, bool narrow) {
  return narrow ? larger_magnitude(so_far, magnitude(x)) : fused(x, x, so_far);
}

INLINE vec join_measures(vec a, vec b, bool narrow) {
  return narrow ? larger_magnitude(a, b) : a + b;
}

INLINE ivec is_ordinary(vec measures) {
  return (measures >= LEAST_MEASURE) & (measures <= MOST_MEASURE);
}

// Returns what an integer of 1 stands for. Halving a float's exponent gives at least its square
// root, and at most 7% more.
INLINE vec scales_of(vec measures, bool narrow) {
  return narrow ? measures * (1 / LARGEST)
                : (vec)(((uvec)measures >> 1) + 0x1FC00000u) * (1 / LENGTH);
}

// Returns words whose lowest bits are the integers.
INLINE uvec round_by(vec x, vec inverse) { return (uvec)fused(x, inverse, splat(ROUNDER)); }

INLINE vec unscale(uvec sum, vec input_scales, vec weight_scales) {
  return __builtin_convertvector((ivec)kept(sum), vec) * input_scales * weight_scales;
}

// The rows of B in one band, and the words that hold them. The first word may hold `lead` more.
struct band {
  int first, depth, lead, words;
  const uint32_t *weights;
  const float *scales, *gains;
};

// Returns the band that starts so many rows below the first of b, and ends within a depth.
INLINE struct band band_at(const struct panels *b, int first, int depth, bool narrow) {
  const unsigned row = b->skipped + first, each = per_word(narrow);
  const unsigned number = row < (unsigned)b->band ? 0 : row / b->band;
  const int rows = lesser(depth - first, (number + 1) * b->band - row), lead = row % each;
  return (struct band){first,
                       rows,
                       lead,
                       (lead + rows + each - 1) / each,
                       b->words + (ptrdiff_t)(row / each) * PANEL,
                       b->scales + (ptrdiff_t)number * b->scales_length,
                       b->gains + row};
}

// Adds to a run of C the float product of one line with the columns of b.
static inline void add_in_float(const struct panels *b, struct band band, const float *line,
                                int columns, float *c) {
  run_product(&(struct product){
      .rows = 1,
      .depth = band.depth,
      .columns = columns,
      .a = line,
      .a_depth = 1,
      .b = {.first = (const float *)b->first + (ptrdiff_t)band.first * PANEL, .length = b->length},
      .start = c,
      .c = c,
  });
}
