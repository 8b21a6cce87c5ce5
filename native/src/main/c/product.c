// Cuts a product into strips of columns, and those into tiles whose sums stay in registers.
#include "product.h"

#define TALLEST 6
#define WIDEST 8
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
INLINE void step(vec sums[][WIDEST], struct cursor *at, int rows, int vectors, bool halves) {
  const ptrdiff_t size = halves ? sizeof(half) : sizeof(float);
  vec weights[WIDEST];
  UNROLLED
  for (int v = 0; v < vectors; v++) {
    const void *from = at->b + (v / 2 * at->panel + v % 2 * LANES) * size;
    weights[v] = halves ? load_halves(from) : load(from);
  }
  UNROLLED
  for (int i = 0; i < rows; i++) {
    vec x = splat(at->a[i * at->a_row]);
    UNROLLED
    for (int v = 0; v < vectors; v++) sums[i][v] = fused(x, weights[v], sums[i][v]);
  }
  at->a += at->a_depth;
  at->b += PANEL * size;
}

// Computes `rows` by `vectors` of C. Those two and `halves` are constants wherever this is inlined.
INLINE void tile(const struct product *p, struct place at, int rows, int vectors, bool halves) {
  const int columns = p->columns - at.column;
  vec sums[TALLEST][WIDEST];
  UNROLLED
  for (int i = 0; i < rows; i++) {
    if (p->start == NULL) {
      UNROLLED
      for (int v = 0; v < vectors; v++) sums[i][v] = splat(0);
    } else {
      const float *start = p->start + (ptrdiff_t)(at.row + i) * p->start_row + at.column;
      UNROLLED
      for (int v = 0; v < vectors; v++) {
        sums[i][v] = load_sums(start, v, vectors, columns);
        // The rows of C are too far apart for the hardware prefetcher to predict the next strip's.
        if (rows > 2 && (v + 1) * sizeof(vec) % CACHE_LINE == 0) {
          __builtin_prefetch(start + (vectors + v + 1) * LANES - 1);
        }
      }
    }
  }

  const ptrdiff_t size = halves ? sizeof(half) : sizeof(float);
  struct cursor cursor = {p->a + (ptrdiff_t)at.row * p->a_row, p->a_row, p->a_depth,
                          (const char *)p->b.first + at.column / PANEL * p->b.length * size,
                          p->b.length};
  int left = p->depth;
  for (; !FETCHES_EACH_STEP && rows > 2 && p->distant && left >= BURST_STEPS; left -= BURST_STEPS) {
    UNROLLED
    for (int line = 0; line < BURST_LINES; line++) fetch(&at.ahead);
#pragma GCC unroll 2
    for (int k = 0; k < BURST_STEPS; k++) step(sums, &cursor, rows, vectors, halves);
  }
#pragma GCC unroll 2
  for (const char *end = cursor.b + size * PANEL * left; cursor.b != end;) {
    if (FETCHES_EACH_STEP && rows > 2) fetch(&at.ahead);
    step(sums, &cursor, rows, vectors, halves);
  }

  float *c = p->c + (ptrdiff_t)at.row * p->c_row + at.column;
  const ptrdiff_t c_row = p->c_row;
  UNROLLED
  for (int i = 0; i < rows; i++) {
    UNROLLED
    for (int v = 0; v < vectors; v++) store_sums(c + i * c_row, v, vectors, columns, sums[i][v]);
  }
}

// Returns whether a tile's sums, a row of B and an element of A fit the registers.
INLINE bool fits(int rows, int vectors) {
  return rows == 1 || (rows + 1) * vectors + 1 <= REGISTERS;
}

// Makes each tile that fits a function of its own, for floats and for float16 values.
#define TILE(rows, vectors)                                                             \
  static void tile_##rows##_by_##vectors(const struct product *p, struct place at) {    \
    if (!fits(rows, vectors)) return;                                                   \
    p->b.halves ? tile(p, at, rows, vectors, true) : tile(p, at, rows, vectors, false); \
  }
#define TILES(v) TILE(1, v) TILE(2, v) TILE(3, v) TILE(4, v) TILE(5, v) TILE(6, v)
#define NAMES(v) \
  { tile_1_by_##v, tile_2_by_##v, tile_3_by_##v, tile_4_by_##v, tile_5_by_##v, tile_6_by_##v }

TILES(1)
TILES(2)
TILES(4)
TILES(8)

// The table of tiles is indexed by the logarithm of the vectors, and then by rows - 1.
static void (*const tiles[][TALLEST])(const struct product *, struct place) = {NAMES(1), NAMES(2),
                                                                               NAMES(4), NAMES(8)};

// Takes all rows down one strip, in tiles of nearly equal height. Between them they may fetch the
// next strip, so that the first tile there doesn't wait for memory.
static void strip(const struct product *p, int column, int vectors, int count) {
  const ptrdiff_t size = p->b.halves ? sizeof(half) : sizeof(float);
  const ptrdiff_t bytes = vectors / 2 * p->b.length * size;
  const char *next = (const char *)p->b.first + column / PANEL * p->b.length * size + bytes;
  const int height = count == 1 ? p->rows : p->rows / count, taller = p->rows - height * count;
  const ptrdiff_t share = (ptrdiff_t)p->depth *
                          (FETCHES_EACH_STEP ? CACHE_LINE : CACHE_LINE * BURST_LINES / BURST_STEPS);
  ptrdiff_t fetched = 0;
  for (int t = 0, row = 0; t < count; t++, fetched += share) {
    int rows = height + (t < taller);
    struct place at = {row, column, fetched < bytes ? next + fetched : next - bytes};
    tiles[__builtin_ctz(vectors)][rows - 1](p, at);
    row += rows;
  }
}

void run_product(const struct product *p) {
  const int count = (p->rows + TALLEST - 1) / TALLEST, height = lesser(p->rows, TALLEST);
  // The fewer the rows, the more vectors it takes to fill the registers.
  const int widest = fits(height, 8) ? 8 : fits(height, 4) ? 4 : 2;
  const int width = widest * LANES, wide = p->columns & -width;
  for (int done = 0; done < wide; done += width) {
    strip(p, p->right_to_left ? wide - width - done : done, widest, count);
  }
  for (int column = wide, vectors; column < p->columns; column += vectors * LANES) {
    vectors = p->columns - column >= 4 * LANES ? 4 : p->columns - column > LANES ? 2 : 1;
    strip(p, column, vectors, count);
  }
}
