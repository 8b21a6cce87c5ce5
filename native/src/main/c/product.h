// The matrix product C = start + A * B. Every element is summed by fused multiply-adds in the order
// of the depth, so the tile that computes it changes no bit.
#pragma once

#include "simd.h"

// B is packed as the Java class Panels says, in panels of this many columns.
#define PANEL (2 * LANES)

struct panels {
  const void *first;  // Floats, or float16 values if `halves` is set.
  ptrdiff_t length;   // The elements from one panel to the next.
  bool halves;
};

struct product {
  int rows, depth, columns;
  const float *a;
  ptrdiff_t a_row, a_depth;
  struct panels b;
  bool distant;        // Whether B is worth fetching ahead, from beyond the core's own caches.
  const float *start;  // NULL for zeros. It may be C.
  ptrdiff_t start_row;
  float *c;
  ptrdiff_t c_row;
  const struct rectifier *rectifier;  // NULL for none.
  bool right_to_left;                 // The order in which the panels are read.
};

// Returns the panels that start `index` elements after an origin.
INLINE struct panels panels_at(const float *origin, int index, int length, bool halves) {
  const void *first = halves ? (const void *)((const half *)origin + index) : origin + index;
  return (struct panels){first, length, halves};
}

void multiply(const struct product *p);
