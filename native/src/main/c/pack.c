// Packs the right-hand side of a product into panels.
#include "product.h"

// The depth to transpose at a time, so that the part of the panel being written stays cached.
#define BAND 32

typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));

// B, whose element (k, j) is first[k * depth_stride + j * column_stride].
struct source {
  const float *first;
  ptrdiff_t depth_stride, column_stride;
};

// Transposes four by four floats into a band.
INLINE void transpose(const float *from, ptrdiff_t stride, float *to) {
  quad x[4];
  UNROLLED
  for (int j = 0; j < 4; j++) x[j] = *(const quad *)(from + j * stride);
  UNROLLED
  for (int k = 0; k < 4; k++)
    *(quad *)(to + k * PANEL) = (quad){x[0][k], x[1][k], x[2][k], x[3][k]};
}

// Writes so many rows of a panel, of which `count` columns come from B and the rest are zeros.
static void gather(struct source b, int depth, int count, float *to) {
  if (b.column_stride == 1) {
    for (int k = 0; k < depth; k++, to += PANEL) {
      store(to, load_upto(b.first + k * b.depth_stride, count));
      store(to + LANES, load_upto(b.first + k * b.depth_stride + LANES, count - LANES));
    }
    return;
  }
  int j = 0;
  for (; b.depth_stride == 1 && depth % 4 == 0 && j + 4 <= count; j += 4) {
    for (int k = 0; k < depth; k += 4) {
      transpose(b.first + j * b.column_stride + k, b.column_stride, to + k * PANEL + j);
    }
  }
  for (; j < PANEL; j++) {
    for (int k = 0; k < depth; k++) {
      to[k * PANEL + j] = j < count ? b.first[k * b.depth_stride + j * b.column_stride] : 0;
    }
  }
}

static void pack(struct source b, int depth, int columns, struct panels to) {
  const bool halves = to.format == FLOAT16;
  for (int k = 0; k < depth; k += BAND) {
    for (int j = 0; j < columns; j += PANEL) {
      const int rows = lesser(BAND, depth - k), count = lesser(PANEL, columns - j);
      const ptrdiff_t index = (ptrdiff_t)j / PANEL * to.length + (ptrdiff_t)k * PANEL;
      struct source part = b;
      part.first += k * b.depth_stride + j * b.column_stride;
      float band[BAND * PANEL];
      gather(part, rows, count, halves ? band : (float *)to.first + index);
      for (int i = 0; halves && i < rows * PANEL; i += LANES) {
        store_halves((half *)to.first + index + i, load(band + i));
      }
    }
  }
}

struct pack {
  int depth, columns;
  const float *source;
  int depth_stride, column_stride;
  struct panels to;
} PACKED;

void run_pack(const struct pack *p) {
  pack((struct source){p->source, p->depth_stride, p->column_stride}, p->depth, p->columns, p->to);
}
