// The matrix product C = start + A * B. Every element is summed by fused multiply-adds in the order
// of the depth, so the tile that computes it changes no bit.
#pragma once

#include "commands.h"
#include "simd.h"

// B is packed as the Java class PackedMatrix says, in panels of this many columns.
#define PANEL (2 * LANES)

struct panels {
  const void *first;  // Floats, or float16 values if `halves` is set.
  int length;         // The elements from one panel to the next.
  int halves;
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
