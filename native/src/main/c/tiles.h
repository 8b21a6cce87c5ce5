// Cuts a product into strips of columns, and those into tiles whose sums stay in registers. Every
// kind of product uses these loops. For integers, an element of A or B is a word of several, and
// the depth counts words.
//
// A kind comes in a wide and a narrow width. Its file defines these, and then includes this one:
//   INTEGERS                       whether the sums are integers, which start from zero
//   sum_vec                        the type of a vector of sums, and of one of B
//   OPERANDS(vectors, narrow)      the registers that a tile needs besides its sums
//   WIDEST                         the most vectors in a tile, if fewer than 8
//   is_narrow(p)                   the width of a product
//   weight_size(narrow)            the bytes of an element of B
//   load_weights(from, narrow)     a vector of B
//   add_product(sum, a, a_row, weights, narrow)
//                                  the sums plus an element of A times a vector of B
//   finish(p, sum, i, j, narrow)   the floats that sums from (i, j) on stand for
#pragma once

#include "product.h"

#define TALLEST 6
#ifndef WIDEST
#define WIDEST 8
#endif
#define CACHE_LINE 64

// A tile of 512-bit vectors reads B faster than any outer cache supplies it, so each of its steps
// fetches a line of the next strip. Narrower tiles would lose a tenth of their speed that way. They
// prefetch only if B is too large for the core's own caches, and then BURST_LINES lines once in
// BURST_STEPS steps.
#define FETCHES_EACH_STEP (LANES >= 16)
#define BURST_LINES 8
#define BURST_STEPS 32

// Where a tile lies in C, and the part of the next strip that it fetches.
struct place {
  int row, column;
  const char *ahead;
};

// Returns a vector of a strip's row. Only a strip of one panel can pass the last column.
INLINE vec load_sums(const float *row, int v, int vectors, int columns) {
  return vectors > 2 ? load(row + v * LANES) : load_upto(row + v * LANES, columns - v * LANES);
}

INLINE void store_sums(float *row, int v, int vectors, int columns, vec sums) {
  store_upto(row + v * LANES, sums, vectors > 2 ? LANES : columns - v * LANES);
}

// Asks for a line to be brought into the second-level cache, and moves on. No address can fault.
INLINE void fetch(const char **line) {
  __builtin_prefetch(*line, 0, 2);
  *line += CACHE_LINE;
}

// A column of A and a row of B, with their strides.
struct cursor {
  const float *a;
  ptrdiff_t a_row, a_depth;
  const char *b;
  ptrdiff_t panel;
};

// Adds the outer product of the cursor's column and row to the sums, and moves it on.
INLINE void step(sum_vec sums[][WIDEST], struct cursor *at, int rows, int vectors, bool narrow) {
  const ptrdiff_t size = weight_size(narrow);
  sum_vec weights[WIDEST];
  UNROLLED
  for (int v = 0; v < vectors; v++) {
    weights[v] = load_weights(at->b + (v / 2 * at->panel + v % 2 * LANES) * size, narrow);
  }
  UNROLLED
  for (int i = 0; i < rows; i++) {
    UNROLLED
    for (int v = 0; v < vectors; v++) {
      sums[i][v] = add_product(sums[i][v], at->a + i * at->a_row, at->a_row, weights[v], narrow);
    }
  }
  at->a += at->a_depth;
  at->b += PANEL * size;
}

// Takes the start into a tile's sums: in place of floats, or added to finished integers.
INLINE void take_start(const struct product *p, struct place at, vec sums[][WIDEST], int rows,
                       int vectors) {
  const float *start = p->start + (ptrdiff_t)at.row * p->start_row + at.column;
  UNROLLED
  for (int i = 0; i < rows; i++, start += p->start_row) {
    UNROLLED
    for (int v = 0; v < vectors; v++) {
      const vec first = load_sums(start, v, vectors, p->columns - at.column);
      sums[i][v] = INTEGERS ? sums[i][v] + first : first;
      // The rows of C are too far apart for the hardware prefetcher to predict the next strip's.
      if (rows > 2 && (v + 1) * sizeof(vec) % CACHE_LINE == 0) {
        __builtin_prefetch(start + (vectors + v + 1) * LANES - 1);
      }
    }
  }
}

// Runs a statement for each vector v of each row i of a tile.
#define EACH_SUM(statement)                      \
  UNROLLED                                       \
  for (int i = 0; i < rows; i++) {               \
    UNROLLED                                     \
    for (int v = 0; v < vectors; v++) statement; \
  }

// Computes `rows` by `vectors` of C. Those two and `narrow` are constants wherever this is inlined.
INLINE void tile(const struct product *p, struct place at, int rows, int vectors, bool narrow) {
  vec floats[TALLEST][WIDEST];
  sum_vec sums[TALLEST][WIDEST];
  EACH_SUM(floats[i][v] = splat(0))
  if (!INTEGERS && p->start != NULL) take_start(p, at, floats, rows, vectors);
  EACH_SUM(sums[i][v] = (sum_vec)floats[i][v])

  const ptrdiff_t size = weight_size(narrow);
  struct cursor cursor = {p->a + (ptrdiff_t)at.row * p->a_row, p->a_row, p->a_depth,
                          (const char *)p->b.first + at.column / PANEL * p->b.length * size,
                          p->b.length};
  int left = p->depth;
  for (; !FETCHES_EACH_STEP && rows > 2 && p->distant && left >= BURST_STEPS; left -= BURST_STEPS) {
    UNROLLED
    for (int line = 0; line < BURST_LINES; line++) fetch(&at.ahead);
#pragma GCC unroll 2
    for (int k = 0; k < BURST_STEPS; k++) step(sums, &cursor, rows, vectors, narrow);
  }
#pragma GCC unroll 2
  for (const char *end = cursor.b + size * PANEL * left; cursor.b != end;) {
    if (FETCHES_EACH_STEP && rows > 2) fetch(&at.ahead);
    step(sums, &cursor, rows, vectors, narrow);
  }

  EACH_SUM(floats[i][v] = finish(p, sums[i][v], at.row + i, at.column + v * LANES, narrow))
  if (INTEGERS && p->start != NULL) take_start(p, at, floats, rows, vectors);
  float *c = p->c + (ptrdiff_t)at.row * p->c_row + at.column;
  const ptrdiff_t c_row = p->c_row;
  const int columns = p->columns - at.column;
  EACH_SUM(store_sums(c + i * c_row, v, vectors, columns, floats[i][v]))
}

// Returns whether a tile's sums and operands fit the registers.
INLINE bool fits(int rows, int vectors, bool narrow UNUSED) {
  return vectors <= WIDEST &&
         (rows == 1 || rows * vectors + OPERANDS(vectors, narrow) <= REGISTERS);
}

// Makes each tile that fits a function of its own.
#define TILE(width, rows, vectors)                                                      \
  static void width##_##rows##_by_##vectors(const struct product *p, struct place at) { \
    if (fits(rows, vectors, width)) tile(p, at, rows, vectors, width);                  \
  }
#define NAME(width, rows, vectors) width##_##rows##_by_##vectors,
#define HEIGHTS(each, width, v)                                                             \
  each(width, 1, v) each(width, 2, v) each(width, 3, v) each(width, 4, v) each(width, 5, v) \
      each(width, 6, v)
#define SIZES(each, width) \
  HEIGHTS(each, width, 1) HEIGHTS(each, width, 2) HEIGHTS(each, width, 4) HEIGHTS(each, width, 8)

enum { WIDE, NARROW };

SIZES(TILE, WIDE)
SIZES(TILE, NARROW)

// A tile's index is TALLEST times the logarithm of its vectors, plus its rows less 1.
typedef void (*tile_function)(const struct product *, struct place);
static const tile_function wide_tiles[] = {SIZES(NAME, WIDE)},
                           narrow_tiles[] = {SIZES(NAME, NARROW)};

// Takes all rows down one strip, in tiles of nearly equal height. Between them they may fetch the
// next strip, so that the first tile there doesn't wait for memory.
static void strip(const struct product *p, int column, int vectors, int count) {
  const ptrdiff_t size = weight_size(is_narrow(p));
  const ptrdiff_t bytes = vectors / 2 * p->b.length * size;
  const char *next = (const char *)p->b.first + column / PANEL * p->b.length * size + bytes;
  const int height = count == 1 ? p->rows : p->rows / count, taller = p->rows - height * count;
  const ptrdiff_t share = (ptrdiff_t)p->depth *
                          (FETCHES_EACH_STEP ? CACHE_LINE : CACHE_LINE * BURST_LINES / BURST_STEPS);
  const tile_function *tiles =
      (is_narrow(p) ? narrow_tiles : wide_tiles) + __builtin_ctz(vectors) * TALLEST;
  ptrdiff_t fetched = 0;
  for (int t = 0, row = 0; t < count; t++, fetched += share) {
    int rows = height + (t < taller);
    struct place at = {row, column, fetched < bytes ? next + fetched : next - bytes};
    tiles[rows - 1](p, at);
    row += rows;
  }
}

// Computes a product.
static void multiply(const struct product *p) {
  const bool narrow = is_narrow(p);
  const int tallest = fits(TALLEST, 2, narrow) ? TALLEST : 4;
  const int count = (p->rows + tallest - 1) / tallest, height = lesser(p->rows, tallest);
  if (p->rows <= 0) return;
  // The fewer the rows, the more vectors it takes to fill the registers.
  const int widest = fits(height, 8, narrow) ? 8 : fits(height, 4, narrow) ? 4 : 2;
  const int width = widest * LANES, wide = p->columns & -width;
  for (int done = 0; done < wide; done += width) {
    strip(p, p->right_to_left ? wide - width - done : done, widest, count);
  }
  for (int column = wide, vectors; column < p->columns; column += vectors * LANES) {
    vectors = p->columns - column >= 4 * LANES ? 4 : p->columns - column > LANES ? 2 : 1;
    strip(p, column, vectors, count);
  }
}
