// Cuts a product into strips of columns, and those into tiles whose sums stay in registers.
#include "product.h"

#include "binding.h"

#define TALLEST 6
#define WIDEST 8
#define CACHE_LINE 64

// A tile of 512-bit vectors reads B faster than the last-level cache supplies it. With narrower
// ones the processor's own prefetching keeps up, and the instruction costs a tenth of the speed.
#define PREFETCHES (LANES >= 16)

// Where a tile lies in C, and what it fetches into the cache for a later one: a line per step.
struct place {
  int row, column;
  const char *ahead;
};

// Returns a vector of a strip's row. Only the narrowest strip can pass the last column.
INLINE vec load_sums(const float *row, int v, int vectors, int columns) {
  return vectors > 2 ? load(row + v * LANES) : load_upto(row + v * LANES, columns - v * LANES);
}

INLINE void store_sums(float *row, int v, int vectors, int columns, vec sums) {
  store_upto(row + v * LANES, sums, vectors > 2 ? LANES : columns - v * LANES);
}

// Computes `rows` by `vectors` of C. Those two and `halves` are constants wherever this is inlined.
INLINE void tile(const struct product *p, struct place at, int rows, int vectors, bool halves) {
  const int columns = p->columns - at.column;
  vec sums[TALLEST][WIDEST];
  UNROLLED
  for (int i = 0; i < rows; i++) {
    const float *start = p->start == NULL ? NULL : p->start + (at.row + i) * p->start_row;
    if (start == NULL || p->start_by_row) {
      UNROLLED
      for (int v = 0; v < vectors; v++) sums[i][v] = splat(start == NULL ? 0 : *start);
    } else {
      UNROLLED
      for (int v = 0; v < vectors; v++)
        sums[i][v] = load_sums(start + at.column, v, vectors, columns);
    }
  }

  const ptrdiff_t a_row = p->a_row, a_depth = p->a_depth, next = p->b.length;
  const ptrdiff_t size = halves ? sizeof(half) : sizeof(float);
  const float *a = p->a + at.row * a_row;
  const char *b = (const char *)p->b.first + at.column / PANEL * next * size;
  const char *end = b + (ptrdiff_t)p->depth * PANEL * size;
#pragma GCC unroll 2
  for (; b != end; b += PANEL * size, a += a_depth, at.ahead += CACHE_LINE) {
    if (PREFETCHES && rows > 2) __builtin_prefetch(at.ahead, 0, 2);
    vec weights[WIDEST];
    UNROLLED
    for (int v = 0; v < vectors; v++) {
      const void *from = b + (v / 2 * next + v % 2 * LANES) * size;
      weights[v] = halves ? load_halves(from) : load(from);
    }
    UNROLLED
    for (int i = 0; i < rows; i++) {
      vec x = splat(a[i * a_row]);
      UNROLLED
      for (int v = 0; v < vectors; v++) sums[i][v] = fused(x, weights[v], sums[i][v]);
    }
  }

  float *c = p->c + at.row * p->c_row + at.column;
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

TILES(2)
TILES(4)
TILES(8)

// By vectors / 4, and by rows - 1.
static void (*const tiles[][TALLEST])(const struct product *, struct place) = {NAMES(2), NAMES(4),
                                                                               NAMES(8)};

static void rectify_strip(const struct product *p, int column, int end) {
  const struct rectifier f = *p->rectifier;
  for (int i = 0; i < p->rows; i++) {
    float *c = p->c + i * p->c_row;
    for (int j = column; j < end; j += LANES) {
      store_upto(c + j, rectify(load_upto(c + j, end - j), f), end - j);
    }
  }
}

// Takes all rows down one strip, in tiles of nearly equal height. Between them they may fetch the
// next strip, so that the first tile there doesn't wait for memory.
static void strip(const struct product *p, int column, int vectors, int count) {
  const ptrdiff_t size = p->b.halves ? sizeof(half) : sizeof(float);
  const ptrdiff_t bytes = vectors / 2 * p->b.length * size;
  const char *next = (const char *)p->b.first + column / PANEL * p->b.length * size + bytes;
  const int height = count == 1 ? p->rows : p->rows / count, taller = p->rows - height * count;
  ptrdiff_t fetched = 0;
  for (int t = 0, row = 0; t < count; t++, fetched += (ptrdiff_t)p->depth * CACHE_LINE) {
    int rows = height + (t < taller);
    struct place at = {row, column, fetched < bytes ? next + fetched : next};
    tiles[vectors / 4][rows - 1](p, at);
    row += rows;
  }
  if (p->rectifier != NULL) rectify_strip(p, column, lesser(p->columns, column + vectors * LANES));
}

void multiply(const struct product *p) {
  const int count = (p->rows + TALLEST - 1) / TALLEST, height = lesser(p->rows, TALLEST);
  // The fewer the rows, the more vectors it takes to fill the registers.
  const int widest = fits(height, 8) ? 8 : fits(height, 4) ? 4 : 2;
  const int width = widest * LANES, wide = p->columns & -width;
  for (int done = 0; done < wide; done += width) {
    strip(p, p->right_to_left ? wide - width - done : done, widest, count);
  }
  for (int column = wide, vectors; column < p->columns; column += vectors * LANES) {
    vectors = p->columns - column >= 4 * LANES ? 4 : 2;
    strip(p, column, vectors, count);
  }
}

// A null `a` or `start` stands for `c`, which saves pinning it again. A negative `start_at` stands
// for zeros.
NATIVE(void, NativeMultiplier, multiply, jint rows, jint depth, jint columns, jarray a, jint a_at,
       jint a_row, jint a_depth, jarray b, jint b_origin, jint b_index, jint panel_length,
       jboolean halves, jarray start, jint start_at, jint start_row, jboolean start_by_row,
       jarray c, jint c_at, jint c_row, jboolean rectifies, jfloat slope, jfloat low, jfloat high) {
  struct pins pins = no_pins(env);
  float *result = pin(&pins, c);
  const float *left = a == NULL ? result : pin(&pins, a);
  const float *first = start == NULL ? result : pin(&pins, start);
  const float *right = pin(&pins, b);
  if (!pins.failed) {
    multiply(&(struct product){
        .rows = rows,
        .depth = depth,
        .columns = columns,
        .a = left + a_at,
        .a_row = a_row,
        .a_depth = a_depth,
        .b = panels_at(right + b_origin, b_index, panel_length, halves),
        .start = start_at < 0 ? NULL : first + start_at,
        .start_row = start_row,
        .start_by_row = start_by_row,
        .c = result + c_at,
        .c_row = c_row,
        .rectifier = rectifies ? &(struct rectifier){slope, low, high} : NULL,
    });
  }
  unpin(&pins);
}
