// The matrix product C = start + A * B. In float, every element is summed by fused multiply-adds in
// the order of the depth. Integer sums are exact. So the tile that computes an element changes no
// bit of it.
#pragma once

#include "commands.h"
#include "simd.h"

// B is packed as the Java class PackedMatrix says, in panels of this many columns.
#define PANEL (2 * LANES)

// In the order of the Java enum WeightFormat.
enum format { FLOAT32, FLOAT16, INT16, INT8 };

// B, from some row and column on. The Java class RoundedPanels describes the integer formats.
struct panels {
  const void *first;  // Float16 values in that format, and otherwise floats.
  int length;         // The elements from one panel to the next.
  int format;
  // Only the integer formats have the rest.
  int skipped;  // The rows of B above `first`.
  int band;     // The rows that share scales.
  const uint32_t *words;
  int words_length;
  const float *scales;
  int scales_length;  // From one band to the next.
  const float *gains;
} PACKED;

struct product {
  int rows, depth, columns;
  const float *a;
  int a_row, a_depth;
  struct panels b;
  const float *start;  // NULL for zeros. It may be C.
  int start_row;
  float *c;
  int c_row;
  int distant;        // Whether B is worth fetching ahead, from beyond the core's own caches.
  int right_to_left;  // The order in which the panels are read.
} PACKED;

// A file may put a product at the start of a larger structure, to give its tiles more to go by.
INLINE const void *work_of(const void *product) { return product; }

// Computes a product in an integer format.
void multiply_rounded(const struct product *p);
