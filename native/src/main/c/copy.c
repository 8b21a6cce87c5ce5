// Strided copies, which are what Transpose, Slice, Concat, Pad and Expand come down to.
#include "commands.h"
#include "lanes.h"

typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));

#ifdef __clang__
#define SHUFFLE __builtin_shufflevector
#else
#define SHUFFLE(a, b, ...) \
  __builtin_shuffle(a, b, (int __attribute__((vector_size(16)))){__VA_ARGS__})
#endif

// Moves bands of 16 rows, so that each line of y is written whole. The last quads overlap.
static void transpose(int rows, int columns, const float *x, ptrdiff_t x_row, float *y,
                      ptrdiff_t y_row) {
  for (int band = 0; band < rows; band += 16) {
    for (int column = 0; column < columns; column += 4) {
      const int j = lesser(column, columns - 4);
      for (int row = band; row < lesser(band + 16, rows); row += 4) {
        const int i = lesser(row, rows - 4);
        quad q[4];
        UNROLLED
        for (int k = 0; k < 4; k++) q[k] = *(const quad *)(x + (i + k) * x_row + j);
        const quad low01 = SHUFFLE(q[0], q[1], 0, 4, 1, 5), low23 = SHUFFLE(q[2], q[3], 0, 4, 1, 5);
        const quad high01 = SHUFFLE(q[0], q[1], 2, 6, 3, 7),
                   high23 = SHUFFLE(q[2], q[3], 2, 6, 3, 7);
        float *to = y + j * y_row + i;
        *(quad *)to = SHUFFLE(low01, low23, 0, 1, 4, 5);
        *(quad *)(to + y_row) = SHUFFLE(low01, low23, 2, 3, 6, 7);
        *(quad *)(to + 2 * y_row) = SHUFFLE(high01, high23, 0, 1, 4, 5);
        *(quad *)(to + 3 * y_row) = SHUFFLE(high01, high23, 2, 3, 6, 7);
      }
    }
  }
}

// Transposes squares of whole vectors. Each round zips the first half of the rows with the second.
static void transpose_wide(int rows, int columns, const float *x, ptrdiff_t x_row, float *y,
                           ptrdiff_t y_row) {
  const ivec order = (lane_numbers() >> 1) + (lane_numbers() & 1) * LANES;
  for (int row = 0; row < rows; row += LANES) {
    for (int column = 0; column < columns; column += LANES) {
      const int i = lesser(row, rows - LANES), j = lesser(column, columns - LANES);
      vec v[LANES], zipped[LANES];
      UNROLLED
      for (int k = 0; k < LANES; k++) v[k] = load(x + (i + k) * x_row + j);
      UNROLLED
      for (int round = 1; round < LANES; round *= 2) {
        UNROLLED
        for (int k = 0; k < LANES; k++)
          zipped[k] = pick(v[k / 2], v[k / 2 + LANES / 2], order + k % 2 * LANES / 2);
        UNROLLED
        for (int k = 0; k < LANES; k++) v[k] = zipped[k];
      }
      UNROLLED
      for (int k = 0; k < LANES; k++) store(y + (j + k) * y_row + i, v[k]);
    }
  }
}

// Lays two rows side by side, as the parts of complex numbers are.
static void zip(int n, const float *first, const float *second, float *y) {
  const ivec order = (lane_numbers() >> 1) + (lane_numbers() & 1) * LANES;
  for (int i = 0; i < n; i += LANES) {
    const vec a = load_upto(first + i, n - i), b = load_upto(second + i, n - i);
    store_upto(y + 2 * i, pick(a, b, order), 2 * (n - i));
    store_upto(y + 2 * i + LANES, pick(a, b, order + LANES / 2), 2 * (n - i) - LANES);
  }
}

struct copy {
  int planes, rows, columns;
  const float *x;
  int x_plane, x_row, x_column;
  float *y;
  int y_plane, y_row, y_column;
} PACKED;

// Runs a statement for each row of a plane, which it reads at x and writes at y.
#define EACH_ROW(statement)                                         \
  for (int row = 0; row < c->rows; row++, x += x_row, y += y_row) { \
    statement;                                                      \
  }

INLINE void copy_plane(const struct copy *c, const float *x, float *y) {
  const int n = c->columns;
  const ptrdiff_t x_row = c->x_row, y_row = c->y_row, x_column = c->x_column,
                  y_column = c->y_column;
  const bool square = c->rows >= 4 && n >= 4, wide = c->rows >= LANES && n >= LANES;
  if (x_column == 1 && y_column == 1) {
    EACH_ROW(copy_run(x, 1, y, n))
  } else if (x_column == 0 && y_column == 1) {
    EACH_ROW(for (int j = 0; j < n; j += LANES) store_upto(y + j, splat(*x), n - j))
  } else if (square && x_row == 1 && y_column == 1) {
    (wide ? transpose_wide : transpose)(n, c->rows, x, x_column, y, y_row);
  } else if (square && x_column == 1 && y_row == 1) {
    (wide ? transpose_wide : transpose)(c->rows, n, x, x_row, y, y_column);
  } else if (x_column == 2 && y_column == 1) {
    EACH_ROW(copy_run(x, 2, y, n))
  } else if (c->rows == 2 && x_column == 1 && y_row == 1 && y_column == 2) {
    zip(n, x, x + x_row, y);
  } else {
    EACH_ROW(_Pragma("GCC unroll 4") for (ptrdiff_t j = 0; j < n; j++) y[j * y_column] =
                 x[j * x_column])
  }
}

void run_copy(const struct copy *command) {
  const struct copy c = *command;
  for (ptrdiff_t k = 0; k < c.planes; k++) copy_plane(&c, c.x + k * c.x_plane, c.y + k * c.y_plane);
}
